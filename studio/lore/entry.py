"""One piece of lore, with its keys and rules."""

from dataclasses import dataclass, field, replace
from typing import Any, Self, TypeVar

from studio.lore import fields
from studio.lore.field import Field
from studio.lore.record import JsonObject, Record

T = TypeVar("T")


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry(Record):
    book_id: str
    folder_id: str | None = None
    place: float = 0  # among its siblings in the tree; no bearing on activation
    uid: int | str  # its identity in files, unique in its book
    file_key: str | None = None  # its key in a World Info map, where that differs from the uid
    picture_id: str | None = None
    # By field name. A field that its file left out is absent here, and a null one is None.
    values: JsonObject
    # What its file held beyond the fields, by format. Only `formats` looks inside.
    carried: JsonObject = field(default_factory=dict)

    def get(self, wanted: Field[T]) -> T:
        return wanted.read(self.values)

    def with_value(self, changed: Field[T], value: T) -> Self:
        return replace(self, values={**self.values, changed.name: value})

    @property
    def map_key(self) -> str:
        """SillyTavern reads entries in the order of these keys, which settles ties in `order`."""
        return str(self.uid) if self.file_key is None else self.file_key

    @property
    def label(self) -> str:
        """Returns the title, else the first key, else the uid."""
        names = (self.get(fields.TITLE), *self.get(fields.KEYS))
        return next((name.strip() for name in names if name.strip()), str(self.uid))


def new_entry_values() -> dict[str, Any]:
    return {each.name: each.default for each in fields.ENTRY_FIELDS if each is not fields.CHARACTER_FILTER}
