"""The Compare view."""

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QWidget

from studio.analysis.comparison import ReplayDiff
from studio.engine.request import ReplayRequest
from studio.hosts.registry import counter_of, wanted_tokenizer
from studio.lore.book import Book
from studio.tokens.catalog import display_name, is_estimate
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.compare.baseline_bar import BaselineBar
from studio.ui.simulate.compare.comparer import Comparer, Obstacle
from studio.ui.simulate.compare.differences import Differences, signed
from studio.ui.simulate.report.waiting import Waiting
from studio.ui.widgets.basics import Handler, button, column, frame, stacked
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import Figure, figure_row
from studio.workflows.simulate.baselines import PROPOSALS, Baseline
from studio.workflows.wording import token_figure

_PROGRESS_MS = 200


class CompareView(QWidget):
    def __init__(self, session: Session, engine: LiveResults, edit_profile: Handler) -> None:
        super().__init__()
        self._session, self._replays = session, engine.replays
        self._shown: ReplayDiff | None = None
        self.comparer = comparer = Comparer(self, session, engine)
        self.bar = BaselineBar(session, comparer, edit_profile)
        self.waiting = Waiting(session, engine)
        self.invitation = EmptyState(
            "git-diff",
            "See what a change does to the whole chat",
            "Take a snapshot of a book before you edit it, try other settings, or pick a baseline above.",
            *self.bar.makers(),
        )
        self._take_in = button("Use the book in this replay", self._take_book_in, primary=True)
        self._download = button("Download it", comparer.fetch_tokenizer, primary=True)
        self._cancel = button("Cancel", comparer.cancel_download)
        self.hindrance = EmptyState("warning-circle", "", "", self._take_in, self._download, self._cancel)
        self.tokens, self.firings, self.overflows = Figure(), Figure(), Figure()
        self.differences = Differences(session)
        self.no_difference = EmptyState("equals", "", "")
        self._progress = QTimer(self, interval=_PROGRESS_MS)
        self._lay_out()

        self._progress.timeout.connect(self._refresh)
        comparer.changed.connect(self._refresh)
        comparer.explained.connect(self.differences.reasons.show_reasons)
        self.differences.case_picked.connect(comparer.explain)
        self._refresh()

    def _lay_out(self) -> None:
        body = column(self.differences, self.no_difference, spacing=0)
        self._page = frame(column(figure_row(self.tokens, self.firings, self.overflows), body, grow=body))
        self.pages = stacked(self.waiting, self.invitation, self.hindrance, self._page)
        self.setLayout(column(self.bar, self.pages, spacing=10, margins=(12, 10, 12, 8), grow=self.pages))

    def _refresh(self) -> None:
        comparer, baseline = self.comparer, self.comparer.baseline
        page: QWidget = self.waiting
        if self._replays.overview.turns and baseline is None:
            page = self.invitation
        elif baseline and comparer.obstacle:
            page = self.hindrance
            self._show_obstacle(baseline)
        elif baseline and comparer.comparison:
            page = self._page
            if comparer.sides and comparer.comparison is not self._shown:
                self._show_comparison(comparer.comparison, baseline, *comparer.sides)
        else:
            self.waiting.explain()
        self.pages.setCurrentWidget(page)
        if comparer.download:
            self._progress.start()
        else:
            self._progress.stop()

    def _show_obstacle(self, baseline: Baseline) -> None:
        obstacle, problem, download = self.comparer.obstacle, self.comparer.problem, self.comparer.download
        tokenizer = display_name(wanted_tokenizer(baseline.profile))
        if obstacle is Obstacle.BOOK_IS_OUT and baseline.snapshot:
            book = self._session.library.get(Book, baseline.snapshot.book_id)
            advice = f"The snapshot is of “{book.name}”, which is not among the books of this chat."
            self.hindrance.say("books", "That book is not used in this replay", advice)
        elif download:
            _, done, total = download.state
            size = f"{done / 1e6:.1f}" + (f" of {total / 1e6:.1f}" if total else "")
            self.hindrance.say("download-simple", f"Downloading {tokenizer}", f"{size} MB")
        elif obstacle is Obstacle.NO_TOKENIZER:
            advice = (
                problem or f"“{baseline.name}” counts tokens with it, and no other would give its results."
            )
            self.hindrance.say("download-simple", f"The tokenizer {tokenizer} is not downloaded", advice)
        else:
            self.hindrance.say("warning-circle", "These two cannot be compared", problem)
        self._take_in.setVisible(obstacle is Obstacle.BOOK_IS_OUT)
        self._download.setVisible(obstacle is Obstacle.NO_TOKENIZER and not download)
        self._cancel.setVisible(download is not None)

    def _show_comparison(
        self, comparison: ReplayDiff, baseline: Baseline, before: ReplayRequest, after: ReplayRequest
    ) -> None:
        self._shown = comparison
        counters = [counter_of(side.profile) for side in (before, after)]
        self._show_totals(comparison, [is_estimate(name) for name in counters])
        rulers = ""
        if counters[0] != counters[1]:
            rulers = (
                f"Tokens are counted with {display_name(counters[0])} there, {display_name(counters[1])} now."
            )
        names, note = (baseline.name, "Now"), f"Gained and lost: going from “{baseline.name}” to now."
        advice = (
            "Edit the book, and see here what that changes in the chat."
            if baseline.snapshot
            else "Change the profile’s settings, and see here what that changes in the chat."
        )
        if baseline.id == PROPOSALS:
            names, note = ("Now", baseline.name), "Gained and lost if you apply the ticked proposals."
            advice = "The ticked proposals change nothing in this chat. They may help in another."
        self.differences.note.setText(rulers or note)
        for name, text in zip(self.differences.reasons.names, names, strict=True):
            name.setText(text)
        self.differences.show_comparison(comparison)
        self.differences.setVisible(bool(comparison.turns))
        self.no_difference.setVisible(not comparison.turns)
        self.no_difference.say("equals", "The same entries fire on every turn", rulers or advice)

    def _show_totals(self, comparison: ReplayDiff, estimated: list[bool]) -> None:
        before, after = comparison.before, comparison.after
        old, new = (
            token_figure(side.tokens, estimated=flag)
            for side, flag in zip((before, after), estimated, strict=True)
        )
        self.tokens.say("Tokens over the chat", f"{old} → {new}", _change(before.tokens, after.tokens))
        gained = sum(entry.gained for entry in comparison.entries)
        lost = sum(entry.lost for entry in comparison.entries)
        self.firings.say(
            "Times that an entry fires",
            f"{before.firings:,} → {after.firings:,}",
            f"{gained:,} gained, {lost:,} lost",
        )
        self.overflows.say(
            "Turns that overflow",
            f"{before.overflows:,} → {after.overflows:,}",
            f"Of {comparison.turn_count:,}",
        )

    def _take_book_in(self) -> None:
        baseline = self.comparer.baseline
        if baseline and baseline.snapshot:
            self._session.choose(books={**self._session.setup.books, baseline.snapshot.book_id: True})


def _change(before: int, after: int) -> str:
    if before == after:
        return "No change"
    share = f" ({(after - before) / before:+.1%})".replace("-", "−") if before else ""
    return f"{signed(after - before)}{share}"
