"""A table of changes, with what can be done to the chosen one: a cell's history, or the whole story's."""

from collections.abc import Sequence

from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QFrame, QWidget

from studio.continuity.ledger import Ledger
from studio.continuity.records import Scene, StateChange
from studio.lore.chat import Message
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.ledger.model import BY_MODEL, CATEGORY_ICONS, SLIP, STALE, Slips
from studio.ui.widgets.basics import ElidedLabel, button, column, row, tool_button, tooltip
from studio.ui.widgets.menus import add_shortcut
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.story import stories
from studio.workflows.story.ledger.ledger import delete_changes


class ChangeList(QFrame):
    def __init__(
        self, session: Session, focus: StoryFocus, commands: LedgerCommands, *lead: QWidget, of_cell: bool
    ) -> None:
        super().__init__()
        self._session, self._library, self._focus = session, session.library, focus
        self._ledger: Ledger | None = None
        self.slips: Slips = {}
        self.title = ElidedLabel(look="strong")
        self.slip = ElidedLabel(look="problem")
        self.table: SortedTable[StateChange] = SortedTable(
            "The cell’s history" if of_cell else "All changes", lambda change: change.id
        )
        scene, entity, category, *rest = self._columns()
        self.table.show_columns([scene, *rest] if of_cell else [scene, entity, category, *rest])
        self.table.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 10)
        self.confirm_button = button("It is still true", self._confirm, "check")
        self.read_button = button("Read the scene", self._read, "arrow-right")
        self._for_one = (
            self.read_button,
            tool_button("pencil-simple", "Edit the change", lambda: commands.edit_change(self.table.current)),
            tool_button("trash", "Delete the change", self._delete),
        )
        parts = (self.title, *lead, self.slip, self.confirm_button, *self._for_one)
        top = row(*parts, spacing=6, margins=(8, 0, 0, 0), grow=self.slip)
        self.setLayout(column(top, self.table, spacing=2, margins=(6, 6, 8, 0), grow=self.table))
        add_shortcut(self.table, QKeySequence.StandardKey.Delete, self._delete)
        add_shortcut(self.table, "F2", self._for_one[1].click)
        self.table.picked.connect(self._show_buttons)
        self.table.opened.connect(self._open)

    def show_changes(self, title: str, ledger: Ledger, changes: Sequence[StateChange]) -> None:
        self._ledger = ledger
        self.title.setText(title)
        self.table.show_items(changes)
        self._show_buttons()

    def choose(self, change: StateChange) -> None:
        if change in self.table.rows.items:
            self.table.selectRow(self.table.rows.items.index(change))

    def _columns(self) -> list[Column[StateChange]]:
        return [
            Column("Scene", self._scene_name, widest="12. A scene’s usual name", order=self._scene_number),
            Column("Entity", self._entity_name, widest="A longer name here"),
            Column(
                "Category",
                lambda each: each.category.capitalize(),
                widest="Relationship ___",
                symbol=lambda each: (CATEGORY_ICONS[each.category], each.category),
            ),
            Column("Change", lambda each: each.verb.value, widest="remove", role=lambda _: "muted"),
            Column("Value", lambda each: each.value or "(nothing)"),
            Column("Source", self._source, role=lambda _: "muted", symbol=self._symbol),
        ]

    def _scene_number(self, change: StateChange) -> int:
        return self._ledger.line.numbers[change.scene_id] if self._ledger else 0

    def _scene_name(self, change: StateChange) -> str:
        number = self._scene_number(change)
        return f"{number + 1}. {self._ledger.line.scenes[number].name}" if self._ledger else ""

    def _entity_name(self, change: StateChange) -> str:
        return self._ledger.entities[change.entity_id].name if self._ledger else ""

    def _is_stale(self, change: StateChange) -> bool:
        return self._ledger is not None and self._ledger.line.is_stale(change, change.scene_id)

    def _source(self, change: StateChange) -> str:
        message = self._library.find(Message, change.message_id)
        parts = (
            "Contradiction" * (change.id in self.slips),
            "The text has changed" * self._is_stale(change),
            change.model and f"Written by {change.model}",
            f"“{change.passage}”" if change.passage else f"{message.name}: {message.text}" if message else "",
        )
        return " · ".join(filter(None, parts)) or "Written by you"

    def _symbol(self, change: StateChange) -> tuple[str, str]:
        if change.id in self.slips:
            return SLIP
        if self._is_stale(change):
            return STALE
        return BY_MODEL if change.model else ("chat-text" if change.message_id else "user", "faint")

    def _show_buttons(self) -> None:
        change = self.table.current
        for each in self._for_one:
            each.setEnabled(change is not None)
        slip = " ".join(each.message for each in self.slips.get(change.id, ())) if change else ""
        self.slip.setText(slip)
        self.slip.setToolTip(tooltip(slip))
        self.confirm_button.setVisible(change is not None and self._is_stale(change))
        has_message = change is not None and self._library.find(Message, change.message_id)
        self.read_button.setText("Read the message" if has_message else "Read the scene")

    def _open(self, change: StateChange) -> None:
        self._session.navigator.to_record.emit(change.id)

    def _read(self) -> None:
        if (change := self.table.current) and self._library.find(Scene, change.scene_id):
            self._session.navigator.to_record.emit(change.scene_id)
            self._focus.passage_requested.emit(change.message_id or "", change.passage)

    def _confirm(self) -> None:
        if change := self.table.current:
            self._session.apply(stories.confirm(self._library, [change]))

    def _delete(self) -> None:
        if change := self.table.current:
            place = self.table.currentIndex().row()
            self._session.apply_and_offer_undo(delete_changes([change]))
            self.table.selectRow(min(place, len(self.table.rows.items) - 1))
