"""What can be done to the rows that are selected in Report. Each is one undo step."""

from collections.abc import Sequence
from functools import partial
from typing import Any

from PySide6.QtWidgets import QMenu, QWidget

from studio.analysis.evidence import KeyEvidence
from studio.analysis.report.report import EntryReport
from studio.common.english import counted
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.widgets.basics import label
from studio.ui.widgets.choosers import NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of
from studio.ui.widgets.menus import add_action
from studio.workflows.simulate.mending import remove_keys
from studio.workflows.write.bulk import Operation, change_all, shared_value

_SWITCHES = (fields.DISABLED, fields.CONSTANT, fields.PREVENT_RECURSION, fields.EXCLUDE_RECURSION)


class RowCommands:
    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window

    def fill_for_entries(self, menu: QMenu, rows: Sequence[EntryReport]) -> None:
        ids = [each.entry_id for each in rows]
        self._add_changes(menu, ids)
        unmatched = {each.entry_id: each.unmatched.primary for each in rows}
        edit = remove_keys(self._session.library, unmatched, keep_one=True)
        self._add_removal(menu, "Remove the keys that never match", edit)
        self._add_opening(menu, ids)

    def fill_for_keys(self, menu: QMenu, rows: Sequence[KeyEvidence]) -> None:
        keys: dict[str, list[str]] = {}
        for each in rows:
            keys.setdefault(each.entry_id, []).append(each.key)
        text = "Remove the key" if len(rows) == 1 else "Remove the keys"
        self._add_removal(menu, text, remove_keys(self._session.library, keys))
        for field in (fields.CASE_SENSITIVE, fields.WHOLE_WORDS):
            self._add_switch(menu, list(keys), field)
        menu.addSeparator()
        self._add_changes(menu, list(keys))
        self._add_opening(menu, list(keys))

    def _entries(self, ids: Sequence[str]) -> list[Entry]:
        return [entry for each in ids if (entry := self._session.library.find(Entry, each))]

    def _add_changes(self, menu: QMenu, ids: Sequence[str]) -> None:
        for field in _SWITCHES:
            self._add_switch(menu, ids, field)
        menu.addSeparator()
        add_action(menu, "Set the order…", lambda: self._session.tasks.start(self._set_order(ids)))
        for text, operation in (
            ("Raise the order by 10", Operation.INCREASE),
            ("Lower the order by 10", Operation.DECREASE),
        ):
            add_action(menu, text, partial(self._change, ids, fields.ORDER, operation, 10))
        menu.addSeparator()

    def _add_switch(self, menu: QMenu, ids: Sequence[str], field: Field[Any]) -> None:
        entries = self._entries(ids)
        is_set = bool(entries) and shared_value(entries, field) is True
        add_action(
            menu, field.label, partial(self._change, ids, field, Operation.SET, not is_set), checked=is_set
        )

    def _add_removal(self, menu: QMenu, text: str, edit: Edit) -> None:
        removing = add_action(menu, text, partial(self._session.apply_and_offer_undo, edit), "trash")
        removing.setEnabled(bool(edit.put))

    def _add_opening(self, menu: QMenu, ids: Sequence[str]) -> None:
        text = "Open the entry" if len(ids) == 1 else f"Edit the {len(ids):,} entries together"
        add_action(menu, text, partial(self._open, ids), "pencil-simple")

    def _open(self, ids: Sequence[str]) -> None:
        if entries := self._entries(ids):
            self._session.navigator.to_record.emit(entries[0].id)
            self._session.navigator.to_selection.emit([entry.id for entry in entries])

    def _change(self, ids: Sequence[str], field: Field[Any], operation: Operation, operand: object) -> None:
        edit = change_all(self._entries(ids), field, operation, operand)
        if edit.put:
            self._session.apply_and_offer_undo(edit, f"Changed {counted(len(edit.put), 'entry')}.")
        else:
            self._session.announce("That changes none of them.")

    async def _set_order(self, ids: Sequence[str]) -> None:
        dialog, box = Dialog(self._window, "Set the order", 360), NumberBox("Order", fields.ORDER.limits)
        box.show_number(max((each.get(fields.ORDER) for each in self._entries(ids)), default=0))
        dialog.add_accept("Set")
        dialog.fill(label(fields.ORDER.help, wrap=True), box)
        box.setFocus()
        box.selectAll()
        if await answer_of(dialog):
            box.interpretText()
            self._change(ids, fields.ORDER, Operation.SET, box.number() or 0)
