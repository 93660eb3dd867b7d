"""The entries of any part of the tree, with chosen columns, sorting, and editing in place."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import Qt, QTimer
from PySide6.QtGui import QKeyEvent, QResizeEvent
from PySide6.QtWidgets import QAbstractItemView, QMenu, QTableView, QWidget

from studio.common.english import counted
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, column, row
from studio.ui.widgets.item_views import set_up_table
from studio.ui.widgets.menus import add_action, live_menu, on_context_menu
from studio.ui.write.bulk.columns import USUAL, all_columns
from studio.ui.write.bulk.table_model import CellDelegate, EntryTableModel
from studio.workflows.write import bulk

_COLUMNS = ViewState[list[str]]("table-columns", list(USUAL))
_NARROW, _SORT_ARROW = 140, 14
_TRIGGER = QAbstractItemView.EditTrigger


class EntryGrid(QTableView):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self.rows = EntryTableModel(self)
        self._session = session
        self._is_resetting = False
        set_up_table(self, "Entries", self.rows, whole_rows=False)
        self.setItemDelegate(CellDelegate(self.rows))
        self.setEditTriggers(_TRIGGER.DoubleClicked | _TRIGGER.EditKeyPressed | _TRIGGER.AnyKeyPressed)
        self.setHorizontalScrollMode(QAbstractItemView.ScrollMode.ScrollPerPixel)
        header = self.horizontalHeader()
        header.setSortIndicatorClearable(True)  # a third click brings back the tree's order
        header.setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.setSortingEnabled(True)
        self.rows.edit_requested.connect(self._edit)
        self.rows.modelAboutToBeReset.connect(self._keep_typing)

    def selected_entries(self) -> list[Entry]:
        spans = self.selectionModel().selection().toList()
        rows = {row for span in spans for row in range(span.top(), span.bottom() + 1)}
        return [self.rows.entries[row] for row in sorted(rows)]

    def open_selected(self) -> None:
        if entries := self.selected_entries() or self.rows.entries:
            self._session.navigator.to_selection.emit([entry.id for entry in entries])

    def fit_columns(self) -> None:
        """Columns of text give way, or grow, so that the table fills its width."""
        header, columns = self.horizontalHeader(), self.rows.columns
        least = [header.sectionSizeHint(index) - _SORT_ARROW for index in range(len(columns))]
        wanted = [max(each.width, heading) for each, heading in zip(columns, least, strict=True)]
        flexible = sum(width for width in wanted if width > _NARROW)
        scale = max((self.viewport().width() - sum(wanted) + flexible) / max(flexible, 1), 0.5)
        for index, width in enumerate(wanted):
            self.setColumnWidth(index, int(width * scale) if width > _NARROW else width)

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self.fit_columns()

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in (Qt.Key.Key_Return, Qt.Key.Key_Enter) and self.state() != self.State.EditingState:
            self.open_selected()
        else:
            super().keyPressEvent(event)

    def _edit(self, row: int, field: Field[Any], value: object) -> None:
        """As in a spreadsheet, a value goes to every selected row. Titles and keys are each row's own."""
        entry, selected = self.rows.entries[row], self.selected_entries()
        is_own = field is fields.TITLE or field.kind is Kind.KEYS or entry not in selected
        write = partial(self._write, [entry] if is_own else selected, field, value)
        if self._is_resetting:  # another edit is still being announced
            QTimer.singleShot(0, self, write)
        else:
            write()

    def _write(self, entries: Sequence[Entry], field: Field[Any], value: object) -> None:
        present = [found for each in entries if (found := self._session.library.find(Entry, each.id))]
        self._session.apply(bulk.change_all(present, field, bulk.Operation.SET, value))

    def _keep_typing(self) -> None:
        """Qt would throw an open cell's text away when rows come or go."""
        if self.state() == self.State.EditingState and (editor := self.focusWidget()):
            self._is_resetting = True
            self.commitData(editor)
            self._is_resetting = False


class EntryTable(QWidget):
    def __init__(self, session: Session, engine: LiveResults, *, all_are_open: bool = False) -> None:
        super().__init__()
        self._all_are_open = all_are_open
        self._session, tokens = session, engine.tokens
        self._columns = all_columns(
            session.library, lambda: tokens.counts, lambda entry: tokens.figure([entry])
        )
        self.grid = EntryGrid(session)
        self.rows = self.grid.rows
        self.columns_menu = live_menu(self, self._fill_columns_menu)
        self.open_button = button("", self.grid.open_selected, "pencil-simple")
        hint = ElidedLabel("Double-click or type to edit a cell. Enter opens the selection.", "help")
        foot = row(hint, STRETCH, button("Columns", self.columns_menu, "columns"), self.open_button)
        self.setLayout(column(self.grid, foot, grow=self.grid))

        on_context_menu(self.grid.horizontalHeader(), self.columns_menu.popup)
        self.grid.selectionModel().selectionChanged.connect(self._name_button)
        self.rows.modelReset.connect(self._name_button)
        tokens.changed.connect(self.grid.viewport().update)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        self._show_columns()
        self.rows.show_entries(entries)

    def _chosen(self) -> list[str]:
        return [name for name in self._columns if name in self._session.recall(_COLUMNS)]

    def _show_columns(self) -> None:
        wanted = [self._columns[name] for name in self._chosen()]
        if wanted != self.rows.columns:
            self.grid.sortByColumn(-1, Qt.SortOrder.AscendingOrder)
            self.rows.show_columns(wanted)
            self.grid.fit_columns()

    def _fill_columns_menu(self, menu: QMenu) -> None:
        chosen = self._chosen()
        by_section: dict[str, QMenu] = {"": menu}
        for name, each in sorted(
            self._columns.items(), key=lambda item: bool(item[1].field and item[1].field.section)
        ):
            section = each.field.section if each.field else ""
            if section not in by_section:
                by_section[section] = menu.addMenu(section)
            item = add_action(
                by_section[section], each.heading, partial(self._toggle_column, name), checked=name in chosen
            )
            item.setEnabled(name != "title")

    def _toggle_column(self, name: str) -> None:
        self._session.remember(_COLUMNS, sorted({*self._chosen()} ^ {name}))
        self._show_columns()

    def _name_button(self) -> None:
        selected = len(self.grid.selected_entries())
        self.open_button.setVisible(not self._all_are_open or 0 < selected < len(self.rows.entries))
        many = f"Edit {counted(selected or len(self.rows.entries), 'entry')} together"
        self.open_button.setText("Open the entry" if (selected or len(self.rows.entries)) == 1 else many)
