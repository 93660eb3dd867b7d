"""Lists the entries that behave differently on other hosts."""

from collections.abc import Sequence
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.analysis.travel.differences import Cause, Difference
from studio.common.english import counted
from studio.hosts.registry import HOSTS, host_of
from studio.project.edit import Change
from studio.project.records import FileLink
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.simulate.report.waiting import Waiting
from studio.ui.simulate.travel.detail import DifferenceDetail, apply_fix
from studio.ui.simulate.travel.hosts_bar import HostsBar
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    check_box,
    clear_layout,
    column,
    frame,
    label,
    row,
    stacked,
)
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState, IconBadge
from studio.ui.widgets.figures import Figure, figure_row, segments
from studio.ui.widgets.menus import menu_text
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.travel.deliveries import Delivery
from studio.workflows.travel.jobs import HostResult, Travel
from studio.workflows.travel.requests import other_requests

_KINDS = ("Caused by the book", "Budget, depth or chance", "Place or text")
_LANDED = 2


class TravelView(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self._asked: Travel | None = None
        self._tried: Delivery | None = None  # the export that led here, until the view is left
        self._is_arriving = False
        self.results: Sequence[HostResult] = ()  # outdated ones stay until the next are in
        self.job = LatestJob(
            self,
            session,
            self._work,
            self._show,
            fail=self._fail,
            after=engine.replays.job,
            while_visible=self,
        )
        self.hosts_bar = HostsBar(session)
        self.waiting = Waiting(session, engine)
        self.figures = [Figure() for _ in range(len(HOSTS) - 1)]
        self.refusals = column(spacing=6)
        self.kinds = segments("Kinds of difference", _KINDS)
        self.host_filter = Chooser("Host")
        self.host_filter.setMinimumContentsLength(14)
        self.unfolded = check_box("List each entry", "Otherwise, entries with the same cause share a line.")
        self.note = ElidedLabel(look="help")
        self.table: SortedTable[Difference] = SortedTable(
            "Entries that behave differently", lambda each: (each.entry_id, each.host, each.cause)
        )
        self.table.show_columns(_columns())
        self.detail = DifferenceDetail(session, engine, self.job)
        self.no_difference = EmptyState("equals", "", "")
        self._lay_out()

        self.kinds.currentChanged.connect(self._list)
        self.host_filter.chosen.connect(self._list)
        self.unfolded.toggled.connect(self._list)
        self.table.picked.connect(self._show_detail)
        self.table.opened.connect(self.detail.reasons.go_to_turn)
        self.job.hidden.connect(self._forget_export)
        engine.replays.replayed.connect(self._wait)
        session.setup_changed.connect(self._fail)
        session.changed.connect(self._note_change)
        self._wait()

    def show_export(self, delivery: Delivery) -> None:
        self._tried = delivery
        self._offer_hosts(delivery.destination.host)
        self._is_arriving = True
        self.job.restart()

    def _lay_out(self) -> None:
        self._listing = frame(column(self.table, self.detail, spacing=6, grow=self.table))
        self._body = stacked(self._listing, self.no_difference)
        tools = row(self.kinds, self.host_filter, self.unfolded, STRETCH, self.note)
        self._page = frame(
            column(figure_row(*self.figures), self.refusals, tools, self._body, grow=self._body)
        )
        self.pages = stacked(self.waiting, self._page)
        self.setLayout(
            column(self.hosts_bar, self.pages, spacing=10, margins=(12, 10, 12, 8), grow=self.pages)
        )

    def _note_change(self, change: Change) -> None:
        if change.touches(FileLink):  # which brings no new replay
            self.job.restart()

    def _forget_export(self) -> None:
        self._tried = None

    def _wait(self) -> None:
        if not (self.results and self._engine.replays.overview.turns):
            self._fail()

    def _fail(self, problem: str = "") -> None:
        self.results = ()
        self.waiting.explain(problem)
        self.pages.setCurrentWidget(self.waiting)

    async def _work(self) -> tuple[Travel, Sequence[HostResult]] | None:
        home = self._engine.replays.request
        if home is None or not self._engine.replays.overview.turns:
            return None
        job = await self._engine.travels.prepare(
            home, other_requests(self._session.library, home, self._tried)
        )
        return job, await self._engine.background.run(job)

    def _show(self, answer: tuple[Travel, Sequence[HostResult]] | None) -> None:
        if answer is None:
            return
        self._asked, self.results = answer
        self.note.setText(f"Compared with {host_of(answer[0].home.profile).label}, on this chat")
        clear_layout(self.refusals)
        for figure, result in zip(self.figures, self.results, strict=True):
            _show_figure(figure, result)
            for problem in result.refusals[:1]:
                message = label(problem.message, wrap=True)
                fixes = (
                    button(menu_text(each.label), partial(apply_fix, self._session, each))
                    for each in problem.fixes[:1]
                )
                line = row(IconBadge("x-circle-fill", 16, "danger"), message, *fixes, margins=6, grow=message)
                self.refusals.addWidget(frame(line, "card"))
        self._offer_hosts(self.host_filter.value())
        self.pages.setCurrentWidget(self._page)
        if self._is_arriving:
            self._is_arriving = False
            self._open_first_kind()
        self._list()

    def _open_first_kind(self) -> None:
        """Opens the list that an export's line told of."""
        for each in (each for each in self.results if each.host == self.host_filter.value()):
            held = {0: each.by_the_book, _LANDED: each.landed_otherwise, 1: each.differences}
            self.kinds.setCurrentIndex(next((tab for tab, listed in held.items() if listed), 0))

    def _offer_hosts(self, chosen: object) -> None:
        others = {
            name: host.label for name, host in HOSTS.items() if name != self._session.resolved.profile.host
        }
        self.host_filter.offer([(None, "All hosts"), *others.items()], chosen if chosen in others else None)

    def _list(self) -> None:
        results = [each for each in self.results if self.host_filter.value() in (None, each.host)]
        found = sorted(
            (each for result in results for each in result.differences),
            key=lambda each: (not each.is_missing, -len(each.turns), each.turn, each.title),
        )
        kinds = [
            [each for each in found if (each.cause is Cause.BOOK) is is_book] for is_book in (True, False)
        ]
        landed = [each for result in results for each in result.landed_otherwise]
        landed.sort(key=lambda each: (each.cause, -len(each.turns), each.turn, each.title))
        kinds.append(landed if self.unfolded.isChecked() else _folded(landed))
        self.unfolded.setVisible(self.kinds.currentIndex() == _LANDED)
        # Entries are counted, as in the figures above, even where they share a line.
        counts = (*map(len, kinds[:_LANDED]), sum(each.landed_count for each in results))
        for tab, (title, count) in enumerate(zip(_KINDS, counts, strict=True)):
            self.kinds.setTabText(tab, f"{title}  {count:,}")
        shown = kinds[self.kinds.currentIndex()]
        self.table.show_items(shown, or_first=True)
        self._body.setCurrentWidget(self._listing if shown else self.no_difference)
        title = "No difference of this kind" if found or landed else "The same entries fire on every turn"
        title = title if any(each.reached for each in results) else "This chat fires no entry"
        self.no_difference.say(
            "equals", title, "Problems also checks the entries that this chat does not reach."
        )
        self._show_detail()

    def _show_detail(self) -> None:
        if (difference := self.table.current) and self._asked:
            away = next(each for each in self._asked.others if each.profile.host == difference.host)
            self.detail.show_difference(difference, self._asked.home, away)


def _folded(differences: Sequence[Difference]) -> list[Difference]:
    """The first entry with a cause stands for the others."""
    alike: dict[tuple[str, str], list[Difference]] = {}
    for each in differences:
        alike.setdefault((each.host, each.sentence), []).append(each)
    return [first._replace(others=len(rest)) for first, *rest in alike.values()]


def _show_figure(figure: Figure, result: HostResult) -> None:
    count = len(result.by_the_book)
    same = "Place or text differs" if result.landed_otherwise else "The book works the same"
    value = counted(count, "entry differs", "entries differ") if count else same
    rest = {_KINDS[1]: len(result.differences) - count, _KINDS[_LANDED]: result.landed_count}
    note = " · ".join(f"{kind}: {number:,}" for kind, number in rest.items() if number)
    if not result.reached:
        value, note = "No entry fires", "There is nothing to compare"
    value = "The card is refused" if result.refusals else value
    figure.say(HOSTS[result.host].label, value, note or "No other difference")


def _columns() -> list[Column[Difference]]:
    def name(each: Difference) -> str:
        return f"{counted(each.others + 1, 'entry')}, such as {each.title}" if each.others else each.title

    def what(each: Difference) -> str:
        if each.sides:
            return "Another text" if each.cause is Cause.TEXT else "Another place"
        turns = counted(len(each.turns), "turn")
        return f"Missing on {turns}" if each.is_missing else f"Extra on {turns}"

    def symbol(each: Difference) -> tuple[str, str]:
        if each.sides:
            return "arrows-out-line-vertical" if each.cause is Cause.PLACE else "warning-circle", "muted"
        return ("minus-circle-fill", "danger") if each.is_missing else ("plus-circle-fill", "warning")

    return [
        Column("Entry", name, widest="00 entries, such as a short title"),
        Column("Host", lambda each: HOSTS[each.host].label, widest="SillyTavern"),
        Column(
            "On that host",
            what,
            help="Missing: it fires in your replay, but not on that host. Extra: the reverse.",
            widest="MM Missing on 00 turns",
            symbol=symbol,
            order=lambda each: -len(each.turns),
        ),
        Column("Turn", lambda each: f"{each.turn + 1:,}", order=lambda each: each.turn, widest=""),
        Column("Why", lambda each: each.sentence),
    ]
