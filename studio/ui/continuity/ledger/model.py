"""Entities against categories, after one scene."""

from collections.abc import Collection, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from PySide6.QtCore import QAbstractTableModel, QModelIndex, QObject, QPersistentModelIndex, Qt

from studio.continuity.ledger import Ledger, folded
from studio.continuity.records import Category, Entity, EntityKind, StateChange, Verb
from studio.ui.continuity.ledger.symbols import BY_MODEL, SLIP, STALE
from studio.ui.widgets.basics import tooltip
from studio.workflows.wording import one_line

Index = QModelIndex | QPersistentModelIndex
CATEGORIES = tuple(Category)
_NO_INDEX = QModelIndex()
_ROLE = Qt.ItemDataRole
_MOST_SPOKEN = 30


class Age(Enum):
    NEW = auto()
    KEPT = auto()
    GONE = auto()
    IMPLIED = auto()  # by another entity's cell


class Value(NamedTuple):
    text: str
    age: Age


_AGE_NOTES = {
    Age.NEW: " (new in this scene)",
    Age.KEPT: "",
    Age.GONE: " (gone in this scene)",
    Age.IMPLIED: " (from their possessions)",
}
_MARK_NOTES = {
    SLIP: "There is a continuity problem here.",
    STALE: "The scene’s text has changed since this was recorded.",
    BY_MODEL: "Written by a model.",
}


class GridModel(QAbstractTableModel):
    """Cells are worked out as they are painted, so another scene costs only what is in sight."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ledger: Ledger | None = None
        self.entities: Sequence[Entity] = ()
        self.number = 0  # of the scene
        self.slips: Collection[str] = ()  # the ids of changes

    def values(self, index: Index) -> list[Value]:
        """An object's location also says who holds it."""
        is_location = CATEGORIES[index.column()] == Category.LOCATION
        holders = self.holders(index.row()) if is_location else []
        return [*self._own_values(index), *(Value(f"with {name}", Age.IMPLIED) for name in holders)]

    def holders(self, row: int) -> list[str]:
        entity = self.entities[row]
        if self.ledger is None or entity.kind != EntityKind.OBJECT:
            return []
        return [each.name for each in self.ledger.holders(entity.id, self.number + 1)]

    def _own_values(self, index: Index) -> list[Value]:
        """What is new comes first, so that it is never the part that does not fit."""
        if self.ledger is None:
            return []
        cell = (self.entities[index.row()].id, CATEGORIES[index.column()])
        changes = self.changes(index)
        before = self.ledger.values(*cell, self.number) if changes else ()
        after = self.ledger.values(*cell, self.number + 1)
        if not changes:
            return [Value(each, Age.KEPT) for each in after]
        old, present = set(map(folded, before)), set(map(folded, after))
        new = [Value(each, Age.NEW) for each in after if folded(each) not in old]
        was_replaced = new and all(each.verb != Verb.REMOVE for each in changes)
        gone = (
            [] if was_replaced else [Value(each, Age.GONE) for each in before if folded(each) not in present]
        )
        return [*new, *gone, *(Value(each, Age.KEPT) for each in after if folded(each) in old)]

    def changes(self, index: Index) -> Sequence[StateChange]:
        """The cell's, in the present scene."""
        timelines = self.ledger.timelines(self.entities[index.row()].id) if self.ledger else {}
        timeline = timelines.get(CATEGORIES[index.column()])
        return timeline.within(self.number) if timeline else ()

    def mark(self, index: Index) -> tuple[str, str] | None:
        changes = self.changes(index)
        if any(each.id in self.slips for each in changes):
            return SLIP
        if self.ledger and any(self.ledger.line.is_stale(each, each.scene_id) for each in changes):
            return STALE
        return BY_MODEL if any(each.model for each in changes) else None

    def rowCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else len(self.entities)

    def columnCount(self, parent: Index = _NO_INDEX) -> int:
        return 0 if parent.isValid() else len(CATEGORIES)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if role not in _TEXT_ROLES:
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = CATEGORIES[section].capitalize()
        else:
            text = ", or ".join([self.entities[section].name, *self.entities[section].aliases])
        return tooltip(text) if role == _ROLE.ToolTipRole else text

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in _SPOKEN_ROLES:
            return None
        lines = [one_line(each.text) + _AGE_NOTES[each.age] for each in self.values(index)[:_MOST_SPOKEN]]
        if mark := self.mark(index):
            lines.append(_MARK_NOTES[mark])
        return tooltip("\n".join(lines)) if role == _ROLE.ToolTipRole else "; ".join(lines)


_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_SPOKEN_ROLES = {int(_ROLE.ToolTipRole), int(_ROLE.AccessibleTextRole)}
_TEXT_ROLES = {int(_ROLE.DisplayRole), *_SPOKEN_ROLES}
