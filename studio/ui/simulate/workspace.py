"""The chat beside the turn that is being looked at."""

from PySide6.QtGui import QIcon, QShowEvent
from PySide6.QtWidgets import QFrame, QStackedWidget, QTabBar, QWidget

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
from studio.ui.simulate.turn_pane import TurnPane
from studio.ui.theme.icons import icon
from studio.ui.widgets.basics import Handler, column, splitter

_VIEW = ViewState("simulate-view", 0)


class SimulateWorkspace(QFrame):
    def __init__(self, session: Session, engine: LiveResults, import_files: Handler) -> None:
        super().__init__()
        self._replays, self._tests = engine.replays, engine.tests
        self.commands = ChatCommands(session, engine.replays, self)
        self.setup_bar = SetupBar(session, engine.vocabulary, self.commands, import_files)
        self.chat_pane = ChatPane(session, engine.replays, self.commands, import_files)
        self.turn_pane = TurnPane(session, engine)
        self.timeline = Timeline(session, engine)
        self.report_view = ReportView(session, engine)
        self.compare_view = CompareView(session, engine, self.setup_bar.edit_profile)
        self.tests_view = TestsView(session, engine)
        panes = splitter("simulate", (self.chat_pane, 500, 1), (self.turn_pane, 460, 1))
        self.turns_view = splitter("timeline", (panes, 420, 2), (self.timeline, 220, 1), vertical=True)
        self.turns_view.setCollapsible(1, True)
        self.view_tabs = QTabBar(expanding=False)  # the workbench shows it beside its own tabs
        self.view_tabs.setProperty("look", "segments")
        self.view_tabs.setAccessibleName("Views of the replay")
        self._views = QStackedWidget()
        self.view_tabs.currentChanged.connect(self._views.setCurrentIndex)
        self._add_view("Turns", self.turns_view)
        self._add_view("Report", self.report_view)
        self._add_view("Compare", self.compare_view)
        self._add_view("Tests", self.tests_view)
        self.setLayout(column(self.setup_bar, self._views, spacing=0, grow=self._views))
        self.view_tabs.setCurrentIndex(session.recall(_VIEW))
        session.closing.connect(lambda: session.remember(_VIEW, self.view_tabs.currentIndex()))
        engine.tests.changed.connect(self._show_test_results)
        session.navigator.to_turn.connect(self.show_turn)
        self.setProperty("look", "page")
        self.turn_pane.explained.connect(self._mark_keys)

    def show_view(self, view: QWidget) -> None:
        self.view_tabs.setCurrentIndex(self._views.indexOf(view))

    def show_turn(self, turn: int, entry_id: str | None) -> None:
        self.show_view(self.turns_view)
        self._replays.go_to(turn)
        if entry_id is not None:
            self.turn_pane.pick(entry_id)

    def showEvent(self, event: QShowEvent) -> None:
        super().showEvent(event)
        self.chat_pane.show_current_turn()

    def _add_view(self, title: str, view: QWidget) -> None:
        self._views.addWidget(view)
        self.view_tabs.addTab(title)

    def _show_test_results(self) -> None:
        index, failing = self._views.indexOf(self.tests_view), self._tests.failing
        symbol = icon("x-circle-fill", "danger") if failing else icon("check-circle-fill", "good")
        self.view_tabs.setTabIcon(index, symbol if self._tests.findings else QIcon())
        self.view_tabs.setTabText(index, f"Tests: {failing:,} failing" if failing else "Tests")

    def _mark_keys(self, focused: Explanation | None) -> None:
        explanations = self._replays.detail.explanations if self._replays.detail else ()
        view = self.chat_pane.view
        self.timeline.map.show_entry(self.turn_pane.entry_id)
        view.show_marks(
            [mark for each in explanations for mark in each.marks], focused.marks if focused else ()
        )
        if focused and focused.marks and self.turn_pane.list.hasFocus():
            view.scroll_to_mark(focused.marks[0])
