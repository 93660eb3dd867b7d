"""Entities against categories, after one scene."""

from collections.abc import Mapping, Sequence
from enum import Enum, auto
from typing import Any, NamedTuple

from PySide6.QtCore import QObject, Qt

from studio.checks.problem import Problem
from studio.common.english import one_line
from studio.continuity.ledger import Ledger, ValueHistory, folded
from studio.continuity.records import Category, Entity, EntityKind, StateChange, Verb
from studio.ui.widgets.basics import tooltip
from studio.ui.widgets.item_views import Index, TableModel

CATEGORY_ICONS = {
    Category.LOCATION: "map-pin-bold",
    Category.APPEARANCE: "t-shirt-bold",
    Category.POSSESSION: "key-bold",
    Category.KNOWLEDGE: "lightbulb-bold",
    Category.RELATIONSHIP: "users-bold",
    Category.STATUS: "activity-bold",
    Category.ACTIVITY: "lightning-bold",
    Category.POSTURE: "person-bold",
    Category.PHYSICAL: "first-aid-bold",
    Category.EMOTIONAL: "smiley-bold",
}
KIND_ICONS = {EntityKind.CHARACTER: "user", EntityKind.OBJECT: "cube", EntityKind.PLACE: "map-trifold"}
VERB_SIGNS = {Verb.SET: "", Verb.ADD: "+ ", Verb.REMOVE: "− "}
STALE = ("clock-counter-clockwise-bold", "warning")
SLIP = ("warning-fill", "warning")
BY_MODEL = ("sparkle-fill", "accent")
Slips = Mapping[str, Sequence[Problem]]  # by the id of the change at fault
CATEGORIES = tuple(Category)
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
    STALE: "The scene’s text has changed since this was recorded.",
    BY_MODEL: "Written by a model.",
}


class GridModel(TableModel):
    """Cells are worked out as they are painted, so another scene costs only what is in sight."""

    def __init__(self, parent: QObject) -> None:
        super().__init__(parent)
        self.ledger: Ledger | None = None
        self.entities: Sequence[Entity] = ()
        self.number = 0  # of the scene
        self.slips: Slips = {}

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
        """Returns the cell's changes in the current scene."""
        return timeline.within(self.number) if (timeline := self._timeline(index)) else ()

    def _timeline(self, index: Index) -> ValueHistory | None:
        timelines = self.ledger.timelines(self.entities[index.row()].id) if self.ledger else {}
        return timelines.get(CATEGORIES[index.column()])

    def problems(self, index: Index) -> list[Problem]:
        """Returns the problems of this scene's changes, and of earlier ones that still hold."""
        timeline = self._timeline(index)
        if not (timeline and self.slips):
            return []
        changes = (*timeline.standing(self.number + 1), *timeline.within(self.number))
        at_fault = dict.fromkeys(each.id for each in changes if each.id in self.slips)
        return [problem for change_id in at_fault for problem in self.slips[change_id]]

    def mark(self, index: Index) -> tuple[str, str] | None:
        if self.problems(index):
            return SLIP
        changes = self.changes(index)
        if self.ledger and any(self.ledger.line.is_stale(each, each.scene_id) for each in changes):
            return STALE
        return BY_MODEL if any(each.model for each in changes) else None

    def shape(self) -> tuple[int, int]:
        return len(self.entities), len(CATEGORIES)

    def flags(self, index: Index) -> Qt.ItemFlag:
        return _FLAGS if index.isValid() else Qt.ItemFlag.NoItemFlags

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = _ROLE.DisplayRole) -> Any:
        if role not in _TEXT_ROLES:
            return None
        if orientation == Qt.Orientation.Horizontal:
            text = CATEGORIES[section].capitalize()
        else:
            text = " / ".join([self.entities[section].name, *self.entities[section].aliases])
        return tooltip(text) if role == _ROLE.ToolTipRole else text

    def data(self, index: Index, role: int = _ROLE.DisplayRole) -> Any:
        if role not in _SPOKEN_ROLES:
            return None
        lines = [one_line(each.text) + _AGE_NOTES[each.age] for each in self.values(index)[:_MOST_SPOKEN]]
        lines += [each.message for each in self.problems(index)[:_MOST_SPOKEN]]
        if (mark := self.mark(index)) in _MARK_NOTES:
            lines.append(_MARK_NOTES[mark])
        return tooltip("\n".join(lines)) if role == _ROLE.ToolTipRole else "; ".join(lines)


_FLAGS = Qt.ItemFlag.ItemIsEnabled | Qt.ItemFlag.ItemIsSelectable | Qt.ItemFlag.ItemIsEditable
_SPOKEN_ROLES = {int(_ROLE.ToolTipRole), int(_ROLE.AccessibleTextRole)}
_TEXT_ROLES = {int(_ROLE.DisplayRole), *_SPOKEN_ROLES}
