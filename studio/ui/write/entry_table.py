"""The entries of a book, a folder or a selection, at a glance."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractTableModel, QModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView, QTableView

from studio.lore import fields
from studio.lore.entry import Entry
from studio.ui.engine.engine import Engine
from studio.ui.look.icons import icon
from studio.ui.look.symbols import entry_symbol
from studio.ui.session import Session
from studio.ui.tree.model import NO_INDEX, Index
from studio.workflows.wording import one_line, trigger_of

_HEADINGS = ("Entry", "Fires on", "Order", "Tokens")
_DISPLAY, _ICON = Qt.ItemDataRole.DisplayRole, Qt.ItemDataRole.DecorationRole
_ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole
_LEFT, _RIGHT = (
    side | Qt.AlignmentFlag.AlignVCenter for side in (Qt.AlignmentFlag.AlignLeft, Qt.AlignmentFlag.AlignRight)
)


class EntryTableModel(QAbstractTableModel):
    def __init__(self, engine: Engine, parent: QTableView) -> None:
        super().__init__(parent)
        self.entries: Sequence[Entry] = ()
        self._tokens = engine.tokens

    def rowCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.entries)

    def columnCount(self, parent: Index = NO_INDEX) -> int:
        return 0 if parent.isValid() else len(_HEADINGS)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if orientation is Qt.Orientation.Horizontal and role == _DISPLAY:
            return _HEADINGS[section]
        return (_RIGHT if section > 1 else _LEFT) if role == _ALIGNMENT else None

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        entry, column = self.entries[index.row()], index.column()
        if role == _DISPLAY:
            cells = (
                entry.label,
                trigger_of(entry),
                str(entry.get(fields.ORDER)),
                self._tokens.figure([entry]),
            )
            return one_line(cells[column])
        if role == _ICON and column == 0:
            return icon(*entry_symbol(entry)[:2])
        return (_RIGHT if column > 1 else _LEFT) if role == _ALIGNMENT else None


class EntryTable(QTableView):
    def __init__(self, session: Session, engine: Engine) -> None:
        super().__init__(showGrid=False, wordWrap=False)
        self.setTabKeyNavigation(False)
        self.rows = EntryTableModel(engine, self)
        self._session = session
        self.setAccessibleName("Entries")
        self.setModel(self.rows)
        self.setSelectionBehavior(QAbstractItemView.SelectionBehavior.SelectRows)
        self.setSelectionMode(QAbstractItemView.SelectionMode.SingleSelection)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        for column in (0, 1):
            self.horizontalHeader().setSectionResizeMode(column, QHeaderView.ResizeMode.Stretch)
        self.activated.connect(self._open)
        engine.tokens.changed.connect(self.viewport().update)

    def show_entries(self, entries: Sequence[Entry]) -> None:
        self.rows.beginResetModel()
        self.rows.entries = entries
        self.rows.endResetModel()

    def _open(self, index: QModelIndex) -> None:
        self._session.reveal_requested.emit(self.rows.entries[index.row()].id)
