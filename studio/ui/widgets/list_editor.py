"""An editor for a list of JSON objects: the list, and beside it a form for the chosen one."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtCore import QSignalBlocker, Qt, Signal
from PySide6.QtWidgets import QListWidget, QListWidgetItem, QWidget

from studio.common.english import one_line
from studio.formats.books.cleaning import as_text, is_number
from studio.formats.io.json_text import objects_in
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject
from studio.ui.widgets.basics import STRETCH, button, column, frame, row, stacked, tool_button, tooltip
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.field_editors import FieldEditor, editor_for

_LIST_WIDTH = 200


def item_field(key: str, kind: Kind, label: str, help: str, default: Any, **more: Any) -> Field[Any]:
    return Field(key, kind, label, help, default, default, world_info="", **more)


class ListEditor(QWidget):
    """A subclass says what its items are. Keys that the form does not show are kept."""

    edited = Signal(object, str)  # the whole list, and the name of the undo step, which is empty for typing

    noun = ""
    lines: Sequence[Sequence[Field[Any]]] = ()  # of the form
    has_order = True

    def __init__(self, empty: EmptyState, *below: QWidget) -> None:
        super().__init__()
        self.items: list[JsonObject] = []
        self.editors: dict[str, FieldEditor] = {}
        self.list = QListWidget()
        self.list.setAccessibleName(f"{self.noun.capitalize()}s")
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setSizeAdjustPolicy(QListWidget.SizeAdjustPolicy.AdjustIgnored)
        self.up = tool_button("arrow-up", f"Move the {self.noun} up", partial(self._move, -1))
        self.down = tool_button("arrow-down", f"Move the {self.noun} down", partial(self._move, 1))
        self.remove = tool_button("trash", f"Remove the {self.noun}", self._remove)
        tools = row(button("Add", self.add, "plus"), STRETCH, self.up, self.down, self.remove, spacing=2)
        listing = frame(column(frame(row(self.list, margins=4), "card"), tools))
        listing.setFixedWidth(_LIST_WIDTH)
        form = column(spacing=8)
        for fields in self.lines:
            line = row(spacing=14)
            for field in fields:
                share = 2 * (len(fields) - 1) if field is fields[0] else 1  # the first has two thirds
                line.addWidget(self._editor(field), share, self._alignment(field))
            form.addLayout(line, 10 * any(field.kind is Kind.TEXT for field in fields))
        for part in below:
            form.addWidget(part, 12)
        form.addStretch(0)
        self._form, self._empty = frame(form), empty
        self._stack = stacked(empty, self._form)
        self.setLayout(row(listing, self._stack, spacing=16, grow=self._stack))
        for each in () if self.has_order else (self.up, self.down):
            each.hide()
        self.list.currentRowChanged.connect(self._show_chosen)
        self.list.itemChanged.connect(self._switch)

    def new_item(self) -> JsonObject:
        raise NotImplementedError

    def title_of(self, item: JsonObject) -> str:
        raise NotImplementedError

    def is_on(self, item: JsonObject) -> bool:
        raise NotImplementedError

    def switched(self, item: JsonObject, *, on: bool) -> JsonObject:
        raise NotImplementedError

    def read(self, item: JsonObject, field: Field[Any]) -> Any:
        """A file may hold anything, and an editor takes only its own kind of value."""
        raw = field.read(item)
        if field.kind in (Kind.LINE, Kind.TEXT):
            return None if raw is None else as_text(raw)
        if field.kind is Kind.CHOICES:
            return [each for each in raw if isinstance(each, int | str)] if isinstance(raw, list) else []
        fits = isinstance(raw, int | str) if field.kind is Kind.CHOICE else is_number(raw)
        return raw if fits else field.missing

    def written(self, item: JsonObject, field: Field[Any], value: Any) -> JsonObject:
        return {**item, field.name: value}

    def show_item(self, item: JsonObject) -> None:
        for editor in self.editors.values():
            editor.show_value(self.read(item, editor.field))

    @property
    def chosen(self) -> JsonObject | None:
        return self.items[self.list.currentRow()] if self.items else None

    def show_items(self, items: object) -> None:
        self.items, kept_row = list(objects_in(items)), max(self.list.currentRow(), 0)
        with QSignalBlocker(self.list):
            if self.list.count() != len(self.items):
                self.list.clear()
                self.list.addItems([""] * len(self.items))
            for number, item in enumerate(self.items):
                shown = self.list.item(number)
                shown.setText(one_line(self.title_of(item), 80) or f"Unnamed {self.noun}")
                shown.setToolTip(tooltip(shown.text()))
                shown.setCheckState(Qt.CheckState(2 * self.is_on(item)))
            self.list.setCurrentRow(min(kept_row, len(self.items) - 1))
        self._show_chosen()

    def add(self) -> None:
        self.edited.emit([*self.items, self.new_item()], f"add {self.noun}")
        self.list.setCurrentRow(len(self.items) - 1)
        next(iter(self.editors.values())).control.setFocus()

    @staticmethod
    def _alignment(field: Field[Any]) -> Qt.AlignmentFlag:
        return Qt.AlignmentFlag(0) if field.kind is Kind.TEXT else Qt.AlignmentFlag.AlignTop

    def _editor(self, field: Field[Any]) -> FieldEditor:
        editor = self.editors[field.name] = editor_for(field)
        editor.make_compact()
        editor.edited.connect(partial(self._set, field))
        return editor

    def _show_chosen(self) -> None:
        chosen, number = self.chosen, self.list.currentRow()
        self._stack.setCurrentWidget(self._empty if chosen is None else self._form)
        self.up.setEnabled(number > 0)
        self.down.setEnabled(number < len(self.items) - 1)
        self.remove.setEnabled(chosen is not None)
        if chosen is not None:
            self.show_item(chosen)

    def _replace(self, number: int, item: JsonObject, step: str) -> None:
        self.edited.emit([*self.items[:number], item, *self.items[number + 1 :]], step)

    def _set(self, field: Field[Any], value: Any) -> None:
        if (chosen := self.chosen) is not None:
            self._replace(self.list.currentRow(), self.written(chosen, field, value), "")

    def _switch(self, shown: QListWidgetItem) -> None:
        number, on = self.list.row(shown), shown.checkState() == Qt.CheckState.Checked
        step = f"switch {self.noun} {'on' if on else 'off'}"
        self._replace(number, self.switched(self.items[number], on=on), step)

    def _move(self, step: int) -> None:
        items, number = list(self.items), self.list.currentRow()
        items.insert(number + step, items.pop(number))
        self.edited.emit(items, f"move {self.noun}")
        self.list.setCurrentRow(number + step)

    def _remove(self) -> None:
        number = self.list.currentRow()
        self.edited.emit([*self.items[:number], *self.items[number + 1 :]], f"remove {self.noun}")
