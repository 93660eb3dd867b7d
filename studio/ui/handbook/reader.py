"""A window for reading the handbook beside one's work."""

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QDialog, QMainWindow, QTreeWidget, QTreeWidgetItem

from studio.lore import fields
from studio.lore.book import Book, Folder
from studio.lore.entry import Entry
from studio.ui.feature import Shell
from studio.ui.theme.theme import strong_font
from studio.ui.widgets.basics import ElidedLabel, button, column, frame, label, row, rule, splitter, stacked
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.menus import action
from studio.ui.widgets.text import search_box
from studio.ui.write.preview import Preview
from studio.workflows.samples.shipped_books import copy_handbook, read_handbook, search

_ID = Qt.ItemDataRole.UserRole
_STYLE = "p, li { line-height: 115% } li { margin-bottom: 4px } code { font-weight: 600 }"


def show_handbook(window: QMainWindow) -> None:
    reader = window.findChild(HandbookReader) or HandbookReader(window)
    reader.show()
    reader.raise_()
    reader.activateWindow()


class HandbookReader(QDialog):
    def __init__(self, window: QMainWindow) -> None:
        super().__init__(window)
        self._window = window
        self._handbook = read_handbook()
        self._entries = {entry.id: entry for entry in self._handbook.entries}
        self._items: dict[str, QTreeWidgetItem] = {}
        self.search = search_box("Search the handbook")
        self.tree = QTreeWidget()
        self.title = label(look="heading")
        self.keys = ElidedLabel(look="help")
        self.preview = Preview()
        self.status = ElidedLabel("The handbook is itself a lorebook. You can change a copy of it.", "muted")
        self.nothing = EmptyState("magnifying-glass", "Nothing found", "Try fewer words, or other ones.")
        self._lay_out()
        self._fill_tree()
        self.tree.currentItemChanged.connect(self._show_current)
        self.search.textChanged.connect(self._filter)
        self.search.returnPressed.connect(self.tree.setFocus)
        self.addAction(action(self, "Search", self.search.setFocus, QKeySequence.StandardKey.Find))
        self._filter("")

    def _lay_out(self) -> None:
        self.setWindowTitle("Handbook")
        self.resize(QSize(900, 660).boundedTo(self._window.size() * 0.92))
        self.tree.setAccessibleName("The handbook’s contents")
        self.tree.setHeaderHidden(True)
        self.tree.setIndentation(16)
        self.preview.setProperty("look", "bare")
        document = self.preview.document()
        document.setDefaultStyleSheet(document.defaultStyleSheet() + _STYLE)
        self.preview.setAccessibleName("The handbook’s page")
        heading = column(self.title, self.keys, spacing=2, margins=(10, 0, 10, 0))
        page = column(heading, self.preview, spacing=4, margins=(16, 16, 12, 4), grow=self.preview)
        self._pages = stacked(frame(page), self.nothing)
        contents = frame(column(self.search, self.tree, margins=10))
        body = splitter("", (contents, 270, 0), (frame(row(self._pages), "page"), 630, 1))
        copy = button("Copy into this project", self._copy, "copy-simple")
        foot = row(self.status, copy, button("Close", self.close), margins=(14, 8, 10, 8), grow=self.status)
        self.setLayout(column(body, rule(), foot, spacing=0, grow=body))

    def _fill_tree(self) -> None:
        for node in self._handbook.walk():
            item = self._items[node.id] = QTreeWidgetItem()
            item.setText(0, node.name if isinstance(node, Folder) else node.label)
            item.setData(0, _ID, node.id)
            if isinstance(node, Folder):
                item.setFont(0, strong_font())
            (self._items[node.folder_id] if node.folder_id else self.tree.invisibleRootItem()).addChild(item)
        self.tree.expandAll()

    def _filter(self, query: str) -> None:
        found = search(self._handbook, query)
        shown = {node.id for entry in found for node in (entry, *self._handbook.folder_path(entry))}
        for node_id, item in self._items.items():
            item.setHidden(node_id not in shown)
        self._pages.setCurrentIndex(0 if found else 1)
        if found and (query.strip() or self.tree.currentItem() is None):
            self.tree.setCurrentItem(self._items[found[0].id])
        self._show_current()

    def _show_current(self) -> None:
        """Shows the current page, or the first page of the current folder."""
        if (item := self.tree.currentItem()) is None:
            return
        node_id = item.data(0, _ID)
        inside = (node for node in self._handbook.walk(node_id) if isinstance(node, Entry))
        entry = self._entries.get(node_id) or next(inside)
        self.title.setText(entry.label)
        self.keys.setText(f"Keys: {', '.join(entry.get(fields.KEYS))}")
        self.preview.show_text(entry.get(fields.CONTENT), at_once=True)
        self.preview.verticalScrollBar().setValue(0)

    def _copy(self) -> None:
        if not isinstance(shell := self._window.centralWidget(), Shell):
            self.status.setText("Open a project first, or make one.")
            return
        edit = copy_handbook(shell.session.library)
        if shell.session.apply(edit):
            book = edit.first(Book)
            self.status.setText(f"Copied as “{book.name}”, under Unbound.")
            shell.session.navigator.to_record.emit(book.id)
            shell.session.announce(f"Copied “{book.name}”. No chat uses it until you bind it.")
