"""The window's left side: a search box, the tree, and the tree's actions."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QAction, QGuiApplication, QKeySequence
from PySide6.QtWidgets import QAbstractItemView, QMenu, QWidget

from studio.common.english import counted
from studio.lore.book import Book, Folder, Node
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.theme.icons import icon
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import TreeSection, entries_in
from studio.ui.tree.search import KEY_PREFIX, Filter, Search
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
from studio.ui.widgets.text import search_box
from studio.workflows.tree import arranging, clipboard

SEARCH_PAUSE_MS = 180
_KEY = QKeySequence.StandardKey


class TreePanel(QWidget):
    name_wanted = Signal()  # a new record is selected, and waits for its name

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self.tree = LoreTree(session, engine)
        self.commands = TreeCommands(session, self.tree)
        self.extra_actions: list[QAction | None] = []  # for the context menu
        self.search_box = search_box("Search lore")
        self.search_box.installEventFilter(self)
        self.found = label(look="help", wrap=True)
        self.found.setContentsMargins(14, 0, 10, 6)
        self.found.hide()
        self._search_timer = delay(self, SEARCH_PAUSE_MS, self.search_now)
        self._make_actions()
        self._problems = engine.problems
        self.filter_menu = self._make_filter_menu()
        self.filter_button = tool_button("funnel", "Filter", self.filter_menu)
        self.add_button = tool_button("plus", "Add", fill_menu(QMenu(self), *self.new_actions))
        top = row(self.search_box, 2, self.filter_button, self.add_button, spacing=2, margins=(10, 8, 8, 8))
        self.setLayout(column(top, self.found, row(self.tree, margins=(6, 0, 0, 0)), spacing=0))
        self.setMinimumWidth(220)

        self.tree.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.tree.customContextMenuRequested.connect(self._show_context_menu)
        self.search_box.textChanged.connect(lambda: self._search_timer.start())
        self.tree.picked.connect(self._update_actions)
        self.tree.lore.modelReset.connect(self._count_found)
        self.commands.made.connect(self._show_made)
        engine.problems.changed.connect(self._note_problems)
        session.changed.connect(self._update_actions)
        QGuiApplication.clipboard().dataChanged.connect(self._update_paste)
        self._update_actions()
        self._update_paste()

    def reveal(self, record_ids: Sequence[str]) -> None:
        """Selects records, in the book that is already showing if they appear twice."""
        lore = self.tree.lore
        if lore.search and not all(map(lore.items_of, record_ids)):
            self.clear_search()
        shown = {item.binding for item in self.tree.selected_items()}
        rows = [lore.items_of(record_id) for record_id in record_ids]
        items = [next((item for item in each if item.binding in shown), each[0]) for each in rows if each]
        if items:
            self.tree.select(lore.in_tree_order(items))

    def serve_table(self, table: QAbstractItemView) -> None:
        """Gives a table of the selection's entries the tree's keys and menu, for the rows picked in it."""
        for_rows = [self.cut, self.copy, self.delete]

        def follow_rows() -> None:
            # With no row picked, Delete would take the whole book that is selected in the tree.
            for each in for_rows:
                table.removeAction(each)
            table.addActions(for_rows if table.selectionModel().hasSelection() else [])
            self._update_actions()

        def show_menu(point: QPoint) -> None:
            rows = (self.cut, self.copy, self.paste, self.duplicate, None, self.delete)
            actions = rows if table.selectionModel().hasSelection() else (self.new_entry, self.paste)
            fill_menu(popup_menu(self), *actions).popup(table.viewport().mapToGlobal(point))

        table.addAction(self.paste)
        table.selectionModel().selectionChanged.connect(follow_rows)
        table.model().modelReset.connect(follow_rows)
        table.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        table.customContextMenuRequested.connect(show_menu)

    def focus_search(self) -> None:
        self.show()
        self.search_box.setFocus()
        self.search_box.selectAll()

    def clear_search(self) -> None:
        self.search_box.clear()
        for each in self.filters.values():
            each.setChecked(False)
        self.search_now()

    def search_now(self) -> None:
        self._search_timer.stop()
        self.tree.lore.set_search(
            Search.parse(self.search_box.text(), self._chosen_filters(), self._problems.by_entry)
        )

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if key_pressed(event) == Qt.Key.Key_Escape:
            self.clear_search()
        elif key_pressed(event) in (Qt.Key.Key_Down, Qt.Key.Key_Return, Qt.Key.Key_Enter):
            self.search_now()
            self.tree.select(
                [each for each in self.tree.lore.root.walk() if isinstance(each.subject, Entry)][:1]
            )
            self.tree.setFocus()
        else:
            return False
        return True

    def _make_filter_menu(self) -> QMenu:
        self.filters = {each: action(self, each.value, self.search_now) for each in Filter}
        for each in self.filters.values():
            each.setCheckable(True)
        by_key = action(self, "With a certain key…", self._start_key_search)
        show_all = action(self, "Show everything", self.clear_search)
        return fill_menu(QMenu("F&ilter the tree", self), *self.filters.values(), by_key, None, show_all)

    def _chosen_filters(self) -> frozenset[Filter]:
        return frozenset(each for each, item in self.filters.items() if item.isChecked())

    def _start_key_search(self) -> None:
        self.focus_search()
        self.search_box.setText(KEY_PREFIX)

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
        self.delete = action(self, "&Delete", commands.delete, ("Del", "Ctrl+Backspace"), "trash")
        self.rename = action(self, "Re&name", self._start_renaming, "F2", "pencil-simple")
        self.duplicate = action(self, "D&uplicate", commands.duplicate, "Ctrl+D", "copy-simple")
        self.toggle = action(self, "&Switch off", commands.toggle, "Ctrl+T", "power")
        # These keys mean something else in a text box or a table, so the tree must have the focus.
        for each in (self.cut, self.copy, self.paste, self.delete, self.rename):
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
        has_rows = bool(self.tree.ids_picked_elsewhere())
        for each in (self.cut, self.copy):
            each.setEnabled(has_rows or any(isinstance(subject, Node) for subject in subjects))
        self.toggle.setEnabled(bool(switchable))
        for each in (self.duplicate, self.delete):
            each.setEnabled(has_rows or any(not isinstance(subject, TreeSection) for subject in subjects))
        self.rename.setEnabled(len(subjects) == 1 and not isinstance(subjects[0], TreeSection))
        self.toggle.setText("&Switch off" if all(map(arranging.is_switched_on, switchable)) else "&Switch on")

    def _note_problems(self) -> None:
        if Filter.PROBLEMS in self.tree.lore.search.filters:
            self.search_now()

    def _update_paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        self.paste.setEnabled(data is not None and data.hasFormat(clipboard.MIME_TYPE))

    def _start_renaming(self) -> None:
        if items := self.tree.selected_items():
            self.show()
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
        search = self.tree.lore.search
        self.found.setVisible(bool(search))
        self.filter_button.setIcon(icon("funnel-fill", "accent") if search.filters else icon("funnel"))
        if search:
            found = counted(len(entries_in(self.tree.lore.root.children)), "entry", "entries")
            self.found.setText(
                " · ".join([found, *(each.value.lower() for each in Filter if each in search.filters)])
            )

    def _show_context_menu(self, point: QPoint) -> None:
        actions = (*self.new_actions[:3], None, *self.edit_actions, None, *self.extra_actions)
        fill_menu(popup_menu(self), *actions).popup(self.tree.viewport().mapToGlobal(point))
