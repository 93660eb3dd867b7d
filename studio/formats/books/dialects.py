"""Where each field stands in an entry of World Info, of a card, and of a card's book on its own.

A field has its own slot, and often twins: the same value under another program's spelling.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Final

from studio.lore import fields
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject

ABSENT: Final = object()
EXTENSIONS: Final = "extensions"

# Not among an entry's values, but spelled, twinned and written back just like them.
UID: Field[Any] = Field("uid", Kind.LINE, "", "", None, None, "uid", "id")
DISPLAY_INDEX: Field[Any] = Field(
    "display_index", Kind.OPTIONAL_NUMBER, "", "", None, None, "displayIndex", "extensions.display_index"
)
ALL_FIELDS = (UID, *fields.ENTRY_FIELDS, DISPLAY_INDEX)


@dataclass(frozen=True, slots=True, eq=False)
class Slot:
    field: Field[Any]
    key: str
    nested: bool = False  # under the entry's extensions
    stands_in: bool = False  # a twin that is read when the field's own slot is empty
    is_side: bool = False  # a card's `position`, which knows only before and after

    @property
    def path(self) -> str:
        return f"{EXTENSIONS}.{self.key}" if self.nested else self.key

    def find(self, entry: JsonObject, extensions: JsonObject) -> Any:
        return (extensions if self.nested else entry).get(self.key, ABSENT)

    def spell(self, value: Any) -> Any:
        if self.key == "enabled":
            return not value
        if self.is_side:
            return "after_char" if value else "before_char"
        return value


@dataclass(frozen=True, eq=False)
class Dialect:
    name: str  # stored in projects
    family: str  # stored in files
    own: dict[str, Slot]  # by field name, as are the next two
    twins: dict[str, tuple[Slot, ...]]
    implied: dict[str, Any]  # what an absent or null field is read as

    def slots(self, name: str) -> tuple[Slot, ...]:
        return (self.own[name], *self.twins[name])

    @cached_property
    def top(self) -> dict[str, Slot]:
        return {slot.key: slot for name in self.own for slot in self.slots(name) if not slot.nested}

    @cached_property
    def nested(self) -> dict[str, Slot]:
        return {slot.key: slot for name in self.own for slot in self.slots(name) if slot.nested}


_OTHER_NAMES = {
    fields.TITLE: ("name",),
    fields.KEYS: ("keywords",),
    fields.SECONDARY_KEYS: ("secondaryKeys", "keySecondary"),
    fields.ORDER: ("insertionOrder",),
    fields.CASE_SENSITIVE: ("case_sensitive",),
}
_CORE = (UID, fields.TITLE, fields.KEYS, fields.SECONDARY_KEYS, fields.ORDER, fields.DISABLED)


def _spellings(field: Field[Any], stand_ins: tuple[Field[Any], ...]) -> Iterator[str]:
    yield field.world_info
    if field.card:
        yield field.card
    if not field.card or field.card.startswith(EXTENSIONS):
        yield f"{EXTENSIONS}.{field.world_info}"
    yield from _OTHER_NAMES.get(field, ())
    if field in stand_ins and field.card and field is not DISPLAY_INDEX:
        yield field.card.removeprefix(f"{EXTENSIONS}.")  # `scan_depth` beside the keys, as people write it


def _dialect(name: str, *, in_card: bool, stand_ins: tuple[Field[Any], ...], implied: JsonObject) -> Dialect:
    def slot(field: Field[Any], path: str) -> Slot:
        holder, _, key = path.rpartition(".")
        return Slot(field, key, bool(holder), field in stand_ins, is_side=in_card and path == "position")

    own, twins = {}, {}
    for field in ALL_FIELDS:
        if path := field.card if in_card else field.world_info:
            own[field.name] = slot(field, path)
            others = (other for other in dict.fromkeys(_spellings(field, stand_ins)) if other != path)
            twins[field.name] = tuple(slot(field, other) for other in others)
    return Dialect(name, "card" if in_card else "world_info", own, twins, dict(implied))


# What SillyTavern's card import fills in.
_CARD_DEFAULTS = {
    field.name: field.default for field in fields.ENTRY_FIELDS if field.card and field is not fields.ORDER
} | {
    fields.SELECTIVE.name: False,
    fields.POSITION.name: fields.Position.AFTER_CHARACTER.value,
    fields.DELAY_UNTIL_RECURSION.name: False,
}

WORLD_INFO = _dialect("world-info", in_card=False, stand_ins=_CORE, implied={})
CARD = _dialect(
    "card",
    in_card=True,
    stand_ins=(fields.TITLE, fields.POSITION),
    implied=_CARD_DEFAULTS | {fields.DISABLED.name: True},
)
# SillyTavern has no import for these, so every spelling is taken at its word.
LOOSE_BOOK = _dialect("book", in_card=True, stand_ins=ALL_FIELDS, implied=_CARD_DEFAULTS)
DIALECTS = {dialect.name: dialect for dialect in (WORLD_INFO, CARD, LOOSE_BOOK)}


def dialect_of(entry: JsonObject, container: Dialect) -> Dialect:
    """Returns the container's dialect, unless the entry is spelled the other way only."""
    for world_info_keys, card_keys in (
        ({"key"}, {"keys"}),
        ({"keysecondary", "disable", "order"}, {"secondary_keys", "enabled", "insertion_order"}),
    ):
        as_world_info, as_card = not world_info_keys.isdisjoint(entry), not card_keys.isdisjoint(entry)
        if as_world_info and as_card:
            break
        if as_world_info:
            return WORLD_INFO
        if as_card:
            return LOOSE_BOOK if container is WORLD_INFO else container
    return container
