"""The window's left side: a search box and the tree."""

from collections.abc import Sequence

from PySide6.QtCore import QEvent, QObject, QPoint, Qt, Signal
from PySide6.QtGui import QGuiApplication
from PySide6.QtWidgets import QAbstractItemView, QWidget

from studio.common.english import counted
from studio.lore.book import Folder
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.theme.icons import icon
from studio.ui.tree.commands import TreeCommands
from studio.ui.tree.items import entries_in
from studio.ui.tree.search import KEY_PREFIX, Filter, Search
from studio.ui.tree.view import LoreTree
from studio.ui.widgets.basics import column, delay, key_pressed, label, row, tool_button
from studio.ui.widgets.menus import action, fill_menu, on_context_menu
from studio.ui.widgets.text import search_box
from studio.workflows.tree import clipboard

SEARCH_PAUSE_MS = 180


class TreePanel(QWidget):
    name_wanted = Signal()  # a new record is selected, and waits for its name

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self.tree = LoreTree(session, engine)
        self.commands = TreeCommands(session, self.tree)
        self._registry = registry = session.registry
        self.search_box = search_box("Search lore")
        self.search_box.installEventFilter(self)
        self.found = label(look="help", wrap=True)
        self.found.setContentsMargins(14, 0, 10, 6)
        self.found.hide()
        self._search_timer = delay(self, SEARCH_PAUSE_MS, self.search_now)
        self._problems = engine.problems
        self.filters = {each: action(self, each.value, self.search_now) for each in Filter}
        for each in self.filters.values():
            each.setCheckable(True)
        by_key = action(self, "With a certain key…", self._start_key_search)
        show_all = action(self, "Show everything", self.clear_search)
        self.filter_menu = fill_menu(
            registry.menu("tree.filter"), *self.filters.values(), by_key, None, show_all
        )
        self.filter_menu.setTitle("F&ilter the tree")
        self.filter_button = tool_button("funnel", "Filter", self.filter_menu)
        self.add_button = tool_button("plus", "Add", registry.menu("add"))
        top = row(self.search_box, 2, self.filter_button, self.add_button, spacing=2, margins=(10, 8, 8, 8))
        self.setLayout(column(top, self.found, row(self.tree, margins=(6, 0, 0, 0)), spacing=0))
        self.setMinimumWidth(220)

        on_context_menu(self.tree, registry.menu("context.tree").popup)
        self.search_box.textChanged.connect(lambda: self._search_timer.start())
        self.tree.picked.connect(registry.refresh)
        self.tree.lore.modelReset.connect(self._count_found)
        self.commands.made.connect(self._show_made)
        engine.problems.changed.connect(self._note_problems)
        QGuiApplication.clipboard().dataChanged.connect(self.update_paste)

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
        registry = self._registry
        for_rows = [registry.by_id[each] for each in ("tree.cut", "tree.copy", "tree.delete")]

        def follow_rows() -> None:
            # With no row picked, Delete would take the whole book that is selected in the tree.
            for each in for_rows:
                table.removeAction(each)
            table.addActions(for_rows if table.selectionModel().hasSelection() else [])
            registry.refresh()

        def show_menu(point: QPoint) -> None:
            registry.menu(
                "context.rows" if table.selectionModel().hasSelection() else "context.no-rows"
            ).popup(point)

        table.addAction(registry.by_id["tree.paste"])
        table.selectionModel().selectionChanged.connect(follow_rows)
        table.model().modelReset.connect(follow_rows)
        on_context_menu(table, show_menu)

    def focus_tree(self) -> None:
        self.show()
        self.tree.setFocus()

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

    def _chosen_filters(self) -> frozenset[Filter]:
        return frozenset(each for each, item in self.filters.items() if item.isChecked())

    def _start_key_search(self) -> None:
        self.focus_search()
        self.search_box.setText(KEY_PREFIX)

    def _note_problems(self) -> None:
        if Filter.PROBLEMS in self.tree.lore.search.filters:
            self.search_now()

    def update_paste(self) -> None:
        data = QGuiApplication.clipboard().mimeData()
        self._registry.by_id["tree.paste"].setEnabled(
            data is not None and data.hasFormat(clipboard.MIME_TYPE)
        )

    def start_renaming(self) -> None:
        if items := self.tree.selected_items():
            self.focus_tree()
            self.tree.edit(self.tree.lore.index_of(items[0]))

    def _show_made(self, record_ids: list[str], wants_name: bool) -> None:
        self.reveal(record_ids)
        items = self.tree.selected_items()
        if wants_name and items and isinstance(items[0].subject, Folder):
            self.start_renaming()
        elif wants_name:
            self.name_wanted.emit()

    def _count_found(self) -> None:
        search = self.tree.lore.search
        self.found.setVisible(bool(search))
        self.filter_button.setIcon(icon("funnel-fill", "accent") if search.filters else icon("funnel"))
        if search:
            found = counted(len(entries_in(self.tree.lore.root.children)), "entry")
            self.found.setText(
                " · ".join([found, *(each.value.lower() for each in Filter if each in search.filters)])
            )
