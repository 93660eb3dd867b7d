"""The editor for several entries at once."""

from collections.abc import Sequence
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.widgets.basics import (
    STRETCH,
    ElidedLabel,
    check_box,
    column,
    frame,
    label,
    row,
    scrolling,
    show_tick,
    splitter,
)
from studio.ui.widgets.chips import KeyChips
from studio.ui.write.bulk.change_bar import ChangeBar
from studio.ui.write.bulk.table import EntryTable
from studio.ui.write.page import PAGE_MARGINS
from studio.ui.write.rules_form import RulesForm
from studio.workflows.write import bulk
from studio.workflows.write.bulk import MIXED, Operation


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
        rail = scrolling(self.rules)
        rail.setMinimumWidth(self.fontMetrics().averageCharWidth() * 38)
        self.setLayout(
            row(splitter("bulk", (frame(main, "page"), 660, 1), (frame(row(rail), "rail"), 300, 0)))
        )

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
            self.rules.show_entries(self.entries)
            self._show_summary()

    def _show_summary(self) -> None:
        size = counted(len(self.entries), "entry")
        self.summary.setText(f"Changes go to all {size}  ·  {self._tokens.phrase(self.entries)}")

    def _set(self, field: Field[Any], value: Any) -> None:
        if not self.entries:
            return
        if field.kind in (Kind.KEYS, Kind.CHOICES):
            self._session.apply(bulk.change_shared_items(self.entries, field, value))
        else:
            self._session.apply(bulk.change_all(self.entries, field, Operation.SET, value))

    def _change(self, field: Field[Any], operation: Operation, operand: Any) -> None:
        edit = bulk.change_all(self.entries, field, operation, operand)
        if edit.put:
            self._session.apply_and_offer_undo(edit, f"Changed {counted(len(edit.put), 'entry', 'entries')}.")
        else:
            self._session.announce("That changes none of them.")
