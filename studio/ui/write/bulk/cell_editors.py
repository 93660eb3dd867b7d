"""Editing a cell of the entry table in place."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel
from PySide6.QtWidgets import QLineEdit, QStyledItemDelegate, QStyleOptionViewItem, QWidget

from studio.lore.field import Field, Kind
from studio.lore.keys import split_keys
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.field_editors import options_for
from studio.ui.widgets.indexes import Index
from studio.ui.write.bulk.columns import NUMERIC_KINDS
from studio.ui.write.bulk.table_model import EntryTableModel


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
