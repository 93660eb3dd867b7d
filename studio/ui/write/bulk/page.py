"""The editor for several entries at once."""

from collections.abc import Callable, Sequence
from typing import Any

from PySide6.QtWidgets import QFrame, QWidget

from studio.common.english import counted
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.lore.keys import split_keys
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    button,
    check_box,
    column,
    label,
    row,
    show_tick,
    stacked,
)
from studio.ui.widgets.chips import KeyChips
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.text import LineBox
from studio.ui.write.bulk.columns import NUMERIC_KINDS
from studio.ui.write.bulk.table import EntryTable
from studio.ui.write.page import PAGE_MARGINS, beside_rail
from studio.ui.write.rules_form import RulesForm
from studio.workflows.write import bulk
from studio.workflows.write.bulk import MIXED, Operation, operations_for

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
        self._values = stacked(self.number, self.text)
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
            {Kind.KEYS: "Keys, with commas", Kind.TEXT: r"\n starts a new line"}.get(field.kind, "")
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


class BulkPage(QWidget):
    """Values take effect when they are finished, not as they are typed, so that each is one undo step."""

    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._tokens = session, engine.tokens
        self.entries: list[Entry] = []
        self.summary = ElidedLabel(look="help")
        self.title = ElidedLabel(look="heading")
        self.switch = check_box("On")
        self.constant = check_box(fields.CONSTANT.label, fields.CONSTANT.help)
        self.keys = KeyChips("Shared keys", "Add a key to all", live=False)
        self.change_bar = ChangeBar(self._change)
        self.table = EntryTable(session, engine, all_are_open=True)
        self.rules = RulesForm(live=False)
        main = column(
            self.summary,
            row(self.title, STRETCH, self.constant, self.switch, spacing=14),
            6,
            row(label("Shared keys", "strong"), ElidedLabel("Each entry keeps its others.", "help"), STRETCH),
            self.keys,
            6,
            self.change_bar,
            self.table,
            spacing=4,
            margins=PAGE_MARGINS,
            grow=self.table,
        )
        self.setLayout(beside_rail("bulk", main, self.rules))

        self.switch.clicked.connect(lambda: self._set(fields.DISABLED, not self.switch.isChecked()))
        self.constant.clicked.connect(lambda: self._set(fields.CONSTANT, self.constant.isChecked()))
        self.keys.edited.connect(lambda keys: self._set(fields.KEYS, keys))
        self.rules.edited.connect(self._set)
        session.changed.connect(self._refresh)
        engine.tokens.changed.connect(self._show_summary)

    def show_entries(self, entries: Sequence[Entry], heading: str = "") -> None:
        self.entries = list(entries)
        if entries:
            self.title.setText(heading or counted(len(entries), "entry"))
        self._refresh()

    def _refresh(self) -> None:
        self.entries = [now for each in self.entries if (now := self._session.library.find(Entry, each.id))]
        self.table.show_entries(self.entries)
        if self.entries:
            disabled, constant = (
                bulk.shared_value(self.entries, each) for each in (fields.DISABLED, fields.CONSTANT)
            )
            show_tick(self.switch, None if disabled is MIXED else not disabled)
            show_tick(self.constant, None if constant is MIXED else constant)
            self.keys.show_keys(bulk.shared_items(self.entries, fields.KEYS))
            self.rules.show_entries(self.entries, self._session.resolved.profile)
            self._show_summary()

    def _show_summary(self) -> None:
        size = counted(len(self.entries), "entry")
        self.summary.setText(f"Changes go to all {size}  ·  {self._tokens.phrase(self.entries)}")

    def _set(self, field: Field[Any], value: Any) -> None:
        if not self.entries:
            return
        if field.kind in (Kind.KEYS, Kind.CHOICES):
            edit = bulk.change_shared_items(self.entries, field, value)
        else:
            edit = bulk.change_all(self.entries, field, Operation.SET, value)
        self._session.apply(edit).otherwise(self._refresh)

    def _change(self, field: Field[Any], operation: Operation, operand: Any) -> None:
        edit = bulk.change_all(self.entries, field, operation, operand)
        if edit.put:
            self._session.apply_and_offer_undo(edit, f"Changed {counted(len(edit.put), 'entry')}.")
        else:
            self._session.announce("That changes none of them.")
