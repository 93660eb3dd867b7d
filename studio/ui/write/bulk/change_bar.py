"""Any field, an operation and a value, for all the selected entries: "Order, increase by, 10"."""

from collections.abc import Callable
from typing import Any

from PySide6.QtWidgets import QFrame, QStackedWidget

from studio.lore import fields
from studio.lore.field import Field, Kind
from studio.lore.keys import split_keys
from studio.ui.widgets.basics import button, label, row
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.text import LineBox
from studio.ui.write.bulk.columns import NUMERIC_KINDS
from studio.workflows.write.bulk import Operation, operations_for

# The others are switches and choices, for which the form beside this bar is quicker.
_FIELDS = [
    fields.ORDER,
    *(each for each in fields.ENTRY_FIELDS if each.kind in (Kind.KEYS, Kind.LINE, Kind.TEXT)),
    *(each for each in fields.ENTRY_FIELDS if each.kind in NUMERIC_KINDS and each is not fields.ORDER),
]


class ChangeBar(QFrame):
    def __init__(self, apply: Callable[[Field[Any], Operation, Any], None]) -> None:
        super().__init__()
        self._apply = apply
        self._field: Field[Any] = fields.ORDER
        self.field, self.operation = Chooser("Field to change"), Chooser("How to change it")
        self.number = NumberBox("Amount", fields.ORDER.limits)
        self.number.show_number(10)
        self.text = LineBox("Value")
        self._values = QStackedWidget()
        self._values.addWidget(self.number)
        self._values.addWidget(self.text)
        self._values.setFixedHeight(self.text.sizeHint().height() + 6)
        for chooser in (self.field, self.operation):
            chooser.setMinimumContentsLength(10)
        parts = (
            label("Change", "strong"),
            self.field,
            self.operation,
            self._values,
            button("Apply", self._report),
        )
        self.setLayout(row(*parts, margins=(10, 7, 8, 7), grow=self._values))
        self.setProperty("look", "card")
        self.field.offer([(each, each.label) for each in _FIELDS], self._field)
        self.field.chosen.connect(self._show_field)
        self.text.returnPressed.connect(self._report)
        self.number.lineEdit().returnPressed.connect(self._report)
        self._show_field(self._field)

    def _show_field(self, field: Field[Any]) -> None:
        self._field = field
        operations = operations_for(field)
        self.operation.offer([(each, each.value) for each in operations], operations[0])
        self._values.setCurrentWidget(self.number if field.kind in NUMERIC_KINDS else self.text)
        self.text.setPlaceholderText(
            {Kind.KEYS: "Keys, with commas", Kind.TEXT: r"\n breaks the line"}.get(field.kind, "")
        )

    def _report(self) -> None:
        operation, field = self.operation.value(), self._field
        assert isinstance(operation, Operation)
        value: Any = self.text.text()
        if field.kind in NUMERIC_KINDS:
            self.number.interpretText()
            low, high = field.limits if operation is Operation.SET else fields.ORDER.limits
            value = max(low, min(self.number.number() or 0, high))
        elif field.kind is Kind.KEYS:
            value = split_keys(value)
        elif field.kind is Kind.TEXT:
            value = value.replace(r"\n", "\n")
        self._apply(field, operation, value)
