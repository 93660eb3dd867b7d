"""The editor of variables' first values."""

import json
from functools import partial
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.lore.field import Field
from studio.ui.widgets.basics import STRETCH, button, clear_layout, column, frame, label, row, tool_button
from studio.ui.widgets.field_editors import FieldEditor
from studio.ui.widgets.text import LineBox


class VariableRow(QWidget):
    def __init__(self, name: str, value: object) -> None:
        super().__init__()
        self._given = value
        self.name, self.value = LineBox("Name", "Name"), LineBox("Value", "Value")
        self.name.show_text(name)
        self.value.show_text(value if isinstance(value, str) else json.dumps(value, ensure_ascii=False))

    def pair(self) -> tuple[str, object]:
        """A number from a file stays a number until it is typed over."""
        return self.name.text().strip(), self.value.text() if self.value.isModified() else self._given


class VariablesEditor(FieldEditor):
    def __init__(self, field: Field[Any]) -> None:
        super().__init__(field)
        self.rows: list[VariableRow] = []
        self._listing = column(spacing=6)
        self.problem = label("Two have the same name. Only the first is saved.", "problem", wrap=True)
        self.problem.hide()
        add = row(button("Add a variable", self._add, "plus"), STRETCH)
        parts = (label(field.label, "strong"), self.help, 4, frame(self._listing), 4, self.problem, add)
        self.setLayout(column(*parts, spacing=3))

    def show_value(self, value: Any) -> None:
        if value != self._values():
            clear_layout(self._listing)
            self.rows = []
            for pair in value.items():
                self._add_row(*pair)

    def _values(self) -> dict[str, object]:
        """Of rows with the same name the first counts, so that typing a longer name overwrites nothing."""
        values: dict[str, object] = {}
        for name, value in map(VariableRow.pair, self.rows):
            if name:
                values.setdefault(name, value)
        return values

    def _add_row(self, name: str, value: object) -> VariableRow:
        made = VariableRow(name, value)
        remove = tool_button("trash", "Remove the variable", partial(self._remove, made))
        made.setLayout(row(made.name, made.value, remove, spacing=6))
        for box in (made.name, made.value):
            box.textEdited.connect(self._report)
        self.rows.append(made)
        self._listing.addWidget(made)
        made.show()
        return made

    def _add(self) -> None:
        self._add_row("", "").name.setFocus()

    def _remove(self, gone: VariableRow) -> None:
        self.rows.remove(gone)
        gone.hide()
        gone.deleteLater()
        self._report()

    def _report(self) -> None:
        values, named = self._values(), sum(bool(each.pair()[0]) for each in self.rows)
        self.problem.setVisible(named > len(values))
        self.edited.emit(values)
