"""The window's left side: a search box, the tree, and the tree's actions."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QLineEdit, QMenu, QWidget

from studio.lore.book import Book, Folder, Node
from studio.lore.entry import Entry
from studio.ui.engine.engine import Engine
from studio.ui.look.icons import icon
from studio.ui.session import Session
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import Search, Shelf
from studio.ui.tree.view import LoreTree
from studio.ui.widgets.basics import (
    action,
    column,
    delay,
    fill_menu,
    key_pressed,
    label,
    popup_menu,
    row,
    tool_button,
)
from studio.workflows import arranging, clipboard
from studio.workflows.wording import counted

SEARCH_PAUSE_MS = 180
_KEY = QKeySequence.StandardKey


class TreePanel(QWidget):
    name_wanted = Signal()  # a new record is selected, and waits for its name

    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__()
        self.tree = LoreTree(session, engine)
        self.commands = TreeCommands(session, self.tree)
        self.extra_actions: list[QAction] = []  # for the context menu
        self.search_box = QLineEdit(placeholderText="Search lore", clearButtonEnabled=True)
        self.search_box.setAcceptDrops(False)
        self.search_box.setAccessibleName("Search lore")
        self.search_box.addAction(icon("magnifying-glass"), QLineEdit.ActionPosition.LeadingPosition)
        self.search_box.installEventFilter(self)
        self.found = label(look="help", wrap=True)
        self.found.setContentsMargins(14, 0, 10, 6)
        self.found.hide()
        self._search_timer = delay(self, SEARCH_PAUSE_MS, self.search_now)
        self._make_actions()
        self.add_button = tool_button("plus", "Add", fill_menu(QMenu(self), *self.new_actions))
        top = row(self.search_box, self.add_button, spacing=6, margins=(10, 8, 8, 8))
        self.setLayout(column(top, self.found, row(self.tree, margins=(6, 0, 0, 0)), spacing=0))
        self.setMinimumWidth(220)

        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)
        self.search_box.textChanged.connect(lambda: self._search_timer.start())
        self.tree.picked.connect(self._update_actions)
        self.tree.lore.modelReset.connect(self._count_found)
        self.commands.made.connect(self._show_made)
        session.changed.connect(self._update_actions)
        QGuiApplication.clipboard().dataChanged.connect(self._update_paste)
        self._update_actions()
        self._update_paste()

    def reveal(self, record_ids: Sequence[str]) -> None:
        """Selects records, in the book that is already showing if they appear twice."""
        lore = self.tree.lore
        if lore.search and not all(map(lore.items_of, record_ids)):
            self.search_box.clear()
            self.search_now()
        shown = {item.binding for item in self.tree.selected_items()}
        rows = [lore.items_of(record_id) for record_id in record_ids]
        items = [next((item for item in each if item.binding in shown), each[0]) for each in rows if each]
        if items:
            self.tree.select(lore.in_tree_order(items))

    def focus_search(self) -> None:
        self.search_box.setFocus()
        self.search_box.selectAll()

    def search_now(self) -> None:
        self._search_timer.stop()
        self.tree.lore.set_search(Search(tuple(self.search_box.text().casefold().split())))

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if key_pressed(event) == Qt.Key.Key_Escape:
            self.search_box.clear()
        elif key_pressed(event) in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.search_now()
            self.tree.select(
                [each for each in self.tree.lore.root.walk() if isinstance(each.subject, Entry)][:1]
            )
            self.tree.setFocus()
        else:
            return False
        return True

    def _make_actions(self) -> None:
        commands = self.commands
        self.new_entry = action(self, "New &entry", commands.new_entry, _KEY.New, "file-plus")
        self.new_folder = action(
            self, "New &folder", commands.new_folder, "Ctrl+Shift+N", "folder-simple-plus"
        )
        self.new_book = action(self, "New &book", commands.new_book, icon_name="book")
        self.new_card = action(self, "New &card", commands.new_card, icon_name="identification-card")
        self.new_persona = action(self, "New &persona", commands.new_persona, icon_name="user")
        self.new_actions = [
            self.new_entry,
            self.new_folder,
            self.new_book,
            None,
            self.new_card,
            self.new_persona,
        ]
        self.cut = action(self, "Cu&t", commands.cut, _KEY.Cut, "scissors")
        self.copy = action(self, "&Copy", commands.copy, _KEY.Copy, "copy")
        self.paste = action(self, "&Paste", commands.paste, _KEY.Paste, "clipboard")
        self.delete = action(self, "&Delete", commands.delete, _KEY.Delete, "trash")
        self.delete.setShortcuts([QKeySequence("Del"), QKeySequence("Ctrl+Backspace")])
        self.rename = action(self, "Re&name", self._start_renaming, "F2", "pencil-simple")
        self.duplicate = action(self, "D&uplicate", commands.duplicate, "Ctrl+D", "copy-simple")
        self.toggle = action(self, "&Switch off", commands.toggle, "Ctrl+T", "power")
        # These keys mean something else in a text box, so they reach the tree only while it has the focus.
        for each in (self.cut, self.copy, self.paste, self.delete):
            each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.tree.addAction(each)
        self.edit_actions = [
            self.cut,
            self.copy,
            self.paste,
            self.duplicate,
            None,
            self.rename,
            self.toggle,
            self.delete,
        ]

    def _update_actions(self) -> None:
        subjects = [item.subject for item in self.tree.selected_items()]
        switchable = [each for each in subjects if isinstance(each, Book | Node)]
        for each in (self.cut, self.copy):
            each.setEnabled(any(isinstance(subject, Node) for subject in subjects))
        for each in (self.duplicate, self.toggle):
            each.setEnabled(bool(switchable))
        self.delete.setEnabled(any(not isinstance(subject, Shelf) for subject in subjects))
        self.rename.setEnabled(len(subjects) == 1 and not isinstance(subjects[0], Shelf))
        self.toggle.setText("&Switch off" if all(map(arranging.is_switched_on, switchable)) else "&Switch on")

    def _update_paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        self.paste.setEnabled(data is not None and data.hasFormat(clipboard.MIME_TYPE))

    def _start_renaming(self) -> None:
        if items := self.tree.selected_items():
            self.tree.setFocus()
            self.tree.edit(self.tree.lore.index_of(items[0]))

    def _show_made(self, record_ids: list[str], wants_name: bool) -> None:
        self.reveal(record_ids)
        items = self.tree.selected_items()
        if wants_name and items and isinstance(items[0].subject, Folder):
            self._start_renaming()
        elif wants_name:
            self.name_wanted.emit()

    def _count_found(self) -> None:
        self.found.setVisible(bool(self.tree.lore.search))
        if self.tree.lore.search:
            found = {
                item.subject.id for item in self.tree.lore.root.walk() if isinstance(item.subject, Entry)
            }
            self.found.setText(
                counted(len(found), "entry", "entries") if found else "No entry has all these words."
            )

    def _show_context_menu(self, point: QPoint) -> None:
        actions = (*self.new_actions[:3], None, *self.edit_actions, None, *self.extra_actions)
        fill_menu(popup_menu(self), *actions).popup(self.tree.viewport().mapToGlobal(point))
