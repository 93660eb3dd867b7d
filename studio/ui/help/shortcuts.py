"""The list of keys. It is read from the menus, so it cannot go out of date."""

from collections.abc import Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QHeaderView, QMainWindow, QMenu, QTreeWidget, QTreeWidgetItem

from studio.ui.theme.theme import strong_font
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.text import search_box


class ShortcutsDialog(Dialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window, "Keyboard shortcuts", 560)
        self._menus = {each.iconText(): list(_bound(each)) for each in window.menuBar().actions()}
        self.search = search_box("Search the shortcuts")
        self.list = QTreeWidget(columnCount=2)
        self.list.setAccessibleName("Shortcuts")
        self.list.setHeaderHidden(True)
        self.list.header().setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        self.add_accept("Close", cancel=False)
        self.fill(self.search, self.list, grow=self.list)
        self.resize(560, min(720, window.height() - 90))
        self.search.textChanged.connect(self._list)
        self.search.setFocus()
        self._list("")

    def _list(self, query: str) -> None:
        self.list.clear()
        words = query.casefold().split()
        for title, rows in self._menus.items():
            if found := [each for each in rows if all(word in " ".join(each).casefold() for word in words)]:
                menu = QTreeWidgetItem(self.list, [title])
                menu.setFont(0, strong_font())
                menu.addChildren([QTreeWidgetItem(each) for each in found])
        self.list.expandAll()


def _bound(action: QAction) -> Iterator[list[str]]:
    """Yields the name and the keys of each command below the action that has any."""
    if menu := QMenu.menuInAction(action):
        for each in menu.actions():
            yield from _bound(each)
    elif not action.shortcut().isEmpty():
        yield [action.iconText(), action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)]
