"""Lists the entries that fire differently on other hosts."""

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

_KINDS = ("Caused by the book", "Budget, depth or chance")


class TravelView(QWidget):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self._asked: Travel | None = None
        self._tried: Delivery | None = None  # the export that led here, until the view is left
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
        self.note = ElidedLabel(look="help")
        self.table: SortedTable[Difference] = SortedTable(
            "Entries that behave differently", lambda each: (each.entry_id, each.host)
        )
        self.table.show_columns(_columns())
        self.detail = DifferenceDetail(session, engine, self.job)
        self.no_difference = EmptyState("equals", "", "")
        self._lay_out()

        self.kinds.currentChanged.connect(self._list)
        self.host_filter.chosen.connect(self._list)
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
        self.kinds.setCurrentIndex(0)
        self.job.restart()

    def _lay_out(self) -> None:
        self._listing = frame(column(self.table, self.detail, spacing=6, grow=self.table))
        self._body = stacked(self._listing, self.no_difference)
        tools = row(self.kinds, self.host_filter, STRETCH, self.note)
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
        self._list()

    def _offer_hosts(self, chosen: object) -> None:
        others = {
            name: host.label for name, host in HOSTS.items() if name != self._session.resolved.profile.host
        }
        self.host_filter.offer([(None, "All hosts"), *others.items()], chosen if chosen in others else None)

    def _list(self) -> None:
        results = (each for each in self.results if self.host_filter.value() in (None, each.host))
        found = sorted(
            (each for result in results for each in result.differences),
            key=lambda each: (not each.is_missing, -len(each.turns), each.turn, each.title),
        )
        kinds = [
            [each for each in found if (each.cause is Cause.BOOK) is is_book] for is_book in (True, False)
        ]
        for tab, (title, differences) in enumerate(zip(_KINDS, kinds, strict=True)):
            self.kinds.setTabText(tab, f"{title}  {len(differences):,}")
        shown = kinds[self.kinds.currentIndex()]
        self.table.show_items(shown, or_first=True)
        self._body.setCurrentWidget(self._listing if shown else self.no_difference)
        title = "No difference of this kind" if found else "The same entries fire on every turn"
        self.no_difference.say(
            "equals", title, "Problems also checks the entries that this chat does not reach."
        )
        self._show_detail()

    def _show_detail(self) -> None:
        if (difference := self.table.current) and self._asked:
            away = next(each for each in self._asked.others if each.profile.host == difference.host)
            self.detail.show_difference(difference, self._asked.home, away)


def _show_figure(figure: Figure, result: HostResult) -> None:
    count = len(result.by_the_book)
    value = counted(count, "entry differs", "entries differ") if count else "The book works the same"
    rest = len(result.differences) - count
    note = f"Budget, depth or chance: {counted(rest, 'entry')}" if rest else "No other difference"
    figure.say(HOSTS[result.host].label, "The card is refused" if result.refusals else value, note)


def _columns() -> list[Column[Difference]]:
    def what(each: Difference) -> str:
        turns = counted(len(each.turns), "turn")
        return f"Missing on {turns}" if each.is_missing else f"Extra on {turns}"

    return [
        Column("Entry", lambda each: each.title, widest="A title of middling size"),
        Column("Host", lambda each: HOSTS[each.host].label, widest="SillyTavern"),
        Column(
            "On that host",
            what,
            help="Missing: it fires in your replay, but not on that host. Extra: the reverse.",
            widest="MM Missing on 00 turns",
            symbol=lambda each: (
                ("minus-circle-fill", "danger") if each.is_missing else ("plus-circle-fill", "warning")
            ),
            order=lambda each: -len(each.turns),
        ),
        Column("Turn", lambda each: f"{each.turn + 1:,}", order=lambda each: each.turn, widest=""),
        Column("Why", lambda each: each.sentence),
    ]
