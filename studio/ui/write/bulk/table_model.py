"""Entries as the rows of a table. It sorts itself, as a proxy would ask for every cell many times over."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtCore import QAbstractItemModel, QObject, Qt, Signal
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.lore.keys import split_keys
from studio.ui.theme.icons import icon
from studio.ui.theme.symbols import entry_symbol
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.field_editors import options_for
from studio.ui.widgets.item_views import Index, TableModel
from studio.ui.write.bulk.columns import NUMERIC_KINDS, Column

_ROLE = Qt.ItemDataRole
_DISPLAY, _ICON, _ALIGNMENT, _CHECK = (
    _ROLE.DisplayRole,
    _ROLE.DecorationRole,
    _ROLE.TextAlignmentRole,
    _ROLE.CheckStateRole,
)
_LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
_RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_PLAIN = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable
_TICKABLE, _EDITABLE = _PLAIN | Qt.ItemFlag.ItemIsUserCheckable, _PLAIN | Qt.ItemFlag.ItemIsEditable
_TICKS = (Qt.CheckState.Unchecked, Qt.CheckState.Checked)
# These need more room than a cell has.
_NOT_IN_PLACE = (Kind.TEXT, Kind.CHOICES, Kind.CHARACTER_FILTER)


class EntryTableModel(TableModel):
    edit_requested = Signal(int, object, object)  # the row, the field, its new value

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.entries: list[Entry] = []
        self.columns: list[Column] = []
        self._given: Sequence[Entry] = ()
        self._sorting: tuple[Column, bool] | None = None

    def show_columns(self, columns: list[Column]) -> None:
        self.beginResetModel()
        self.columns = columns
        self.endResetModel()

    def show_entries(self, entries: Sequence[Entry]) -> None:
        """The same entries stay in their rows, so that an edited one does not jump away."""
        by_id = {entry.id: entry for entry in entries}
        is_same = list(by_id) == [entry.id for entry in self._given]
        self._given = entries
        if not is_same:
            self._rearrange()
        elif entries:
            self.entries = [by_id[entry.id] for entry in self.entries]
            self.dataChanged.emit(self.index(0, 0), self.index(len(entries) - 1, len(self.columns) - 1))

    def sort(self, column: int, order: Qt.SortOrder = Qt.SortOrder.AscendingOrder) -> None:
        is_sorted = 0 <= column < len(self.columns)
        self._sorting = (self.columns[column], order is Qt.SortOrder.DescendingOrder) if is_sorted else None
        self._rearrange()

    def shape(self) -> tuple[int, int]:
        return len(self.entries), len(self.columns)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _DISPLAY) -> Any:
        if (
            role not in (_DISPLAY, _ALIGNMENT)
            or orientation is Qt.Orientation.Vertical
            or section >= len(self.columns)
        ):
            return None
        column = self.columns[section]
        return column.heading if role == _DISPLAY else _RIGHT if column.is_numeric else _LEFT

    def flags(self, index: Index) -> Qt.ItemFlag:
        if not index.isValid():
            return Qt.ItemFlag.NoItemFlags
        column = self.columns[index.column()]
        if column.field is None or column.field.kind in _NOT_IN_PLACE:
            return _PLAIN
        return _TICKABLE if column.is_switch else _EDITABLE

    def data(self, index: Index, role: int = _DISPLAY) -> Any:
        if role not in (_DISPLAY, _ICON, _ALIGNMENT, _CHECK) or not index.isValid():
            return None
        entry, column = self.entries[index.row()], self.columns[index.column()]
        if role == _DISPLAY:
            return column.text(entry)
        if role == _CHECK:
            return _TICKS[column.is_ticked(entry)] if column.is_switch else None
        if role == _ICON:
            return icon(*entry_symbol(entry)[:2]) if column.field is fields.TITLE else None
        return _RIGHT if column.is_numeric else _LEFT

    def setData(self, index: Index, value: Any, role: int = _CHECK) -> bool:
        """Only ticks come this way; the delegate hands other values over without Qt converting them."""
        if role != _CHECK or not index.isValid() or (field := self.columns[index.column()].field) is None:
            return False
        self.edit_requested.emit(index.row(), field, not self.entries[index.row()].get(field))
        return True

    def _rearrange(self) -> None:
        self.beginResetModel()
        self.entries = list(self._given)
        if self._sorting:
            self.entries.sort(key=self._sorting[0].sort_key, reverse=self._sorting[1])
        self.endResetModel()


class CellDelegate(QStyledItemDelegate):
    def __init__(self, rows: EntryTableModel) -> None:
        super().__init__(rows)
        self._rows = rows

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        field, value = self._cell(index)
        editor: QWidget
        if field.kind in NUMERIC_KINDS:
            editor = NumberBox(
                field.label, field.limits, "None" if field.kind is Kind.OPTIONAL_NUMBER else ""
            )
            editor.show_number(value)
        elif field.kind in (Kind.CHOICE, Kind.OVERRIDE):
            chooser = editor = Chooser(field.label)
            chooser.offer(options_for(field, value), value)
            chooser.chosen.connect(lambda: self._finish(chooser))
        else:
            editor = QLineEdit(", ".join(value) if field.kind is Kind.KEYS else value)
            editor.setAccessibleName(field.label)
        editor.setParent(parent)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        """The editor was filled when it was made; a refresh of the table must not undo the typing."""

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        field, old = self._cell(index)
        new = old
        if isinstance(editor, NumberBox):
            editor.interpretText()
            new = editor.number()
        elif isinstance(editor, Chooser):
            new = editor.value()
        elif isinstance(editor, QLineEdit) and editor.isModified():
            new = _keys_in(editor.text(), old) if field.kind is Kind.KEYS else editor.text()
        if new != old:
            self._rows.edit_requested.emit(index.row(), field, new)

    def _cell(self, index: Index) -> tuple[Field[Any], Any]:
        field = self._rows.columns[index.column()].field
        assert field is not None
        return field, self._rows.entries[index.row()].get(field)

    def _finish(self, editor: QWidget) -> None:
        self.commitData.emit(editor)
        self.closeEditor.emit(editor)


def _keys_in(text: str, old: list[str]) -> list[str]:
    """A key that held a comma before stays one key."""
    stand_ins = {f"\0{number}\0": key for number, key in enumerate(old) if len(split_keys(key)) > 1}
    for stand_in, key in stand_ins.items():
        text = text.replace(key, stand_in)
    keys = split_keys(text)
    for stand_in, key in stand_ins.items():
        keys = [each.replace(stand_in, key) for each in keys]
    return keys
