"""What a feature's `install` is given: the inside of the window, while a project is open."""

from functools import partial
from typing import Any, TypeVar

from PySide6.QtCore import Signal
from PySide6.QtWidgets import QStackedWidget, QTabBar, QWidget

from studio.project.project import Project
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.widgets.banner import Banner
from studio.ui.widgets.basics import STRETCH, column, frame, row, rule, splitter
from studio.ui.widgets.tab_order import follow_layouts

T = TypeVar("T")
_LEAST_HEIGHT = 440  # less than a workspace asks for, or a bar would push the window off a small screen


class Shell(QWidget):
    opened = Signal()  # every feature is installed
    closing = Signal(bool)  # whether a backup may be made; the project is still open

    def __init__(self, project: Project, window: QWidget) -> None:
        super().__init__(window)
        self.session = Session(project, self)
        self.engine = LiveResults(self.session)
        self.registry = self.session.registry
        self.workspaces: dict[str, QWidget] = {}
        self.tabs = QTabBar(expanding=False)
        self.tabs.setAccessibleName("Workspaces")
        self._parts: dict[type, Any] = {}
        self._tools: dict[str, QWidget] = {}
        self._resting_focus: QWidget = self.tabs
        self._stack = QStackedWidget()
        self._stack.setMinimumHeight(_LEAST_HEIGHT)
        self._top = row(self.tabs, STRETCH, margins=(10, 4, 10, 0))
        self._right = column(frame(self._top, "bar"), self._stack, spacing=0, grow=self._stack)
        right = frame(self._right)
        self.banner = Banner(right)
        self._top.addWidget(self.banner.reminder)
        self._top.addStretch(1)
        self._body = splitter("workbench", (right, 980, 1))
        self._whole = column(self._body, rule(), spacing=0, grow=self._body)
        self.setLayout(self._whole)
        self.session.news.connect(self.banner.announce)

    def provide(self, part: T) -> T:
        """Keeps the part, and offers it to the features that are installed later."""
        self._parts[type(part)] = part
        return part

    def part(self, kind: type[T]) -> T:
        part: T = self._parts[kind]
        return part

    def add_workspace(self, name: str, title: str, page: QWidget, tools: QWidget | None = None) -> None:
        """Adds a tab and the action `workspace.<name>`. The tools stand beside the tabs while it is shown."""
        self.workspaces[name] = self.provide(page)
        self.tabs.addTab(title)
        self._stack.addWidget(page)
        show = partial(self.show_workspace, name)
        self.registry.add(f"workspace.{name}", title, show, keys=f"Ctrl+{len(self.workspaces)}")
        if tools:
            self._tools[name] = tools
            self._top.addWidget(tools)

    def add_side_panel(self, panel: QWidget, resting_focus: QWidget) -> None:
        self._resting_focus = resting_focus
        self._body.insertWidget(0, self.provide(panel))
        self._body.setSizes([300, 980])

    def add_bar(self, bar: QWidget, *, at_foot: bool = False) -> None:
        """Adds a strip above the workspace, or across the foot of the window."""
        layout, place = (self._whole, -1) if at_foot else (self._right, 1)
        layout.insertWidget(place, self.provide(bar))

    @property
    def workspace_name(self) -> str:
        return list(self.workspaces)[self.tabs.currentIndex()]

    def show_workspace(self, name: str) -> None:
        self.tabs.setCurrentIndex(list(self.workspaces).index(name))

    def set_title(self, name: str, title: str) -> None:
        self.tabs.setTabText(list(self.workspaces).index(name), title)

    def rest_focus(self) -> None:
        """Moves the focus out of the workspace. An open editor makes its edit as it loses the focus."""
        (self._resting_focus if self._resting_focus.isVisibleTo(self) else self.tabs).setFocus()

    def open(self) -> None:
        settings.restore_splitters(self)
        self.tabs.currentChanged.connect(self._follow_tabs)
        self._follow_tabs()
        self.opened.emit()
        # Connected last, so that every feature has seen a change before its actions are asked about it.
        for signal in (self.session.changed, self.session.setup_changed):
            signal.connect(self.registry.refresh)
        self.registry.refresh()

    def shut_down(self, *, back_up: bool) -> None:
        self.rest_focus()
        self.session.finish_writing()
        settings.save_splitters(self)
        self.closing.emit(back_up)
        self.session.close()
        self.engine.close()

    def focusNextPrevChild(self, forward: bool) -> bool:
        follow_layouts(self)
        return super().focusNextPrevChild(forward)

    def _follow_tabs(self) -> None:
        if (focused := self.focusWidget()) and self._stack.isAncestorOf(focused):
            self.rest_focus()  # or Qt would pass it to the first text box
        self._stack.setCurrentIndex(self.tabs.currentIndex())
        for name, tools in self._tools.items():
            tools.setVisible(name == self.workspace_name)
