"""The chat beside the turn that is being looked at."""

from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame

from studio.engine.results import Explanation
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.ui.simulate.chat_commands import ChatCommands
from studio.ui.simulate.chat_pane import ChatPane
from studio.ui.simulate.compare.view import CompareView
from studio.ui.simulate.expectations.view import TestsView
from studio.ui.simulate.report.view import ReportView
from studio.ui.simulate.setup_bar import SetupBar
from studio.ui.simulate.timeline.panel import Timeline
from studio.ui.simulate.travel.view import TravelView
from studio.ui.simulate.tune.view import TuneView
from studio.ui.simulate.turn_pane import TurnPane
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import button, column, splitter, stacked
from studio.ui.widgets.figures import segments
from studio.workflows.simulate.baselines import PROPOSALS

_VIEW = ViewState("simulate-view", "turns")


class SimulateWorkspace(QFrame):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._replays, self._tests, self._tunings = engine.replays, engine.tests, engine.tunings
        self.commands = ChatCommands(session, engine.replays, self)
        self.setup_bar = SetupBar(session, engine, self.commands)
        self.chat_pane = ChatPane(session, engine.replays, self.commands)
        self.turn_pane = TurnPane(session, engine)
        self.timeline = Timeline(session, engine)
        self.report_view = ReportView(session, engine)
        fit = button("Make it fit", lambda: self.tune(make_it_fit=True), "magic-wand", primary=True)
        fit.setToolTip("The tuner searches for small changes that make room for what the chats name.")
        self.report_view.remedies.addWidget(fit)
        self.compare_view = CompareView(session, engine, self.setup_bar.edit_profile)
        self.travel_view = TravelView(session, engine)
        self.tests_view = TestsView(session, engine, lambda: self.tune(make_it_fit=False))
        self.tune_view = TuneView(session, engine, self._compare_proposals)
        # The timeline is under the chat alone, so that the turn's list and explanation have the full height.
        self.chat_side = splitter(
            "timeline", (self.chat_pane, 420, 2), (self.timeline, 220, 1), vertical=True
        )
        self.chat_side.setCollapsible(1, True)
        self.turns_view = splitter("simulate", (self.chat_side, 540, 4), (self.turn_pane, 440, 3))
        self._views = {
            "turns": ("Turns", self.turns_view),
            "report": ("Report", self.report_view),
            "compare": ("Compare", self.compare_view),
            "travel": ("Travel", self.travel_view),
            "tests": ("Tests", self.tests_view),
            "tune": ("Tune", self.tune_view),
        }
        self.view_tabs = segments("Views of the replay", (title for title, _ in self._views.values()))
        stack = stacked(*(view for _, view in self._views.values()))
        self.view_tabs.currentChanged.connect(stack.setCurrentIndex)
        self.setLayout(column(self.setup_bar, stack, spacing=0, grow=stack))
        self.show_view(session.recall(_VIEW))
        session.closing.connect(
            lambda: session.remember(_VIEW, list(self._views)[self.view_tabs.currentIndex()])
        )
        engine.tests.changed.connect(self._show_test_results)
        session.navigator.to_turn.connect(self.show_turn)
        self.setProperty("look", "page")
        self.turn_pane.explained.connect(self._mark_keys)

    def show_view(self, name: str) -> None:
        if name in self._views:
            self.view_tabs.setCurrentIndex(list(self._views).index(name))

    def show_turn(self, turn: int, entry_id: str | None) -> None:
        self.show_view("turns")
        self._replays.go_to(turn)
        if entry_id is not None:
            self.turn_pane.pick(entry_id)

    def tune(self, *, make_it_fit: bool) -> None:
        self.show_view("tune")
        if self._replays.overview.turns or self._tests.findings:
            self._tunings.start(make_it_fit=make_it_fit)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.chat_pane.show_current_turn()

    def _compare_proposals(self) -> None:
        self.compare_view.comparer.choose(PROPOSALS)
        self.show_view("compare")

    def _show_test_results(self) -> None:
        index, failing = list(self._views).index("tests"), self._tests.failing
        symbol = icon("x-circle-fill", "danger") if failing else icon("check-circle-fill", "good")
        self.view_tabs.setTabIcon(index, symbol if self._tests.findings else QIcon())
        self.view_tabs.setTabText(index, f"Tests: {failing:,} failing" if failing else "Tests")

    def _mark_keys(self, focused: Explanation | None) -> None:
        explanations = self._replays.detail.explanations if self._replays.detail else ()
        view, self.chat_pane.entry_id = self.chat_pane.view, self.turn_pane.entry_id
        self.timeline.map.show_entry(self.turn_pane.entry_id)
        marks = [mark for each in explanations for mark in each.marks]
        unfired = {*marks} - {mark for each in explanations if each.outcome.fired for mark in each.marks}
        if focused and not focused.outcome.fired:
            unfired.update(focused.marks)
        view.show_marks(marks, focused.marks if focused else (), unfired)
        if focused and focused.marks and self.turn_pane.list.hasFocus():
            view.scroll_to_mark(focused.marks[0])
