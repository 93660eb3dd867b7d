"""Actions and menus under stable ids, so that a menu can be a list of ids."""

from collections.abc import Callable, Coroutine

from PySide6.QtGui import QAction
from PySide6.QtWidgets import QMenu, QWidget

from studio.ui.core.tasks import Tasks
from studio.ui.theme.shortcuts import Keys
from studio.ui.widgets.basics import Handler
from studio.ui.widgets.menus import action, live_menu


class ActionRegistry:
    def __init__(self, owner: QWidget, tasks: Tasks) -> None:
        self.by_id: dict[str, QAction] = {}
        self._owner, self._tasks = owner, tasks
        self._menus: dict[str, QMenu] = {}
        self._updates: list[Handler] = []

    def add(
        self,
        action_id: str,
        text: str | Callable[[], str],
        run: Handler,
        icon_name: str = "",
        keys: Keys | tuple[Keys, ...] = (),
        when: Handler | None = None,
    ) -> QAction:
        """Adds an action, which is enabled while `when` holds. If `run` is async, it starts as a task."""

        def trigger() -> None:
            if isinstance(work := run(), Coroutine):
                self._tasks.start(work)

        assert action_id not in self.by_id, action_id
        made = self.by_id[action_id] = action(
            self._owner, "" if callable(text) else text, trigger, keys, icon_name
        )
        if callable(text):
            self._updates.append(lambda: made.setText(text()))
        if when:
            self._updates.append(lambda: made.setEnabled(bool(when())))
        return made

    def menu(self, menu_id: str) -> QMenu:
        """Returns the menu of that id, which stays empty until every feature is installed."""
        if menu_id not in self._menus:
            self._menus[menu_id] = QMenu(self._owner)
            self.by_id[menu_id] = self._menus[menu_id].menuAction()
        return self._menus[menu_id]

    def add_live_menu(self, menu_id: str, title: str, fill: Callable[[QMenu], None]) -> None:
        self.by_id[menu_id] = live_menu(self._owner, fill, title).menuAction()

    def refresh(self) -> None:
        for update in self._updates:
            update()
