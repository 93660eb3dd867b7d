"""Who takes part in a chat: character cards and the user's personas."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Self

from studio.lore.record import JsonObject, Record

_SHARED = "picture:"


@dataclass(frozen=True, slots=True, kw_only=True)
class Picture(Record):
    """A PNG, less any card chunks. Apart from what it shows, so that an edit never rewrites it."""

    data: bytes = field(repr=False)

    @classmethod
    def shared(cls, data: bytes) -> Self:
        """Makes a picture for entries and personas. Its id comes from its bytes, so copies share it.

        No edit removes it, since a snapshot or something deleted may still name it.
        """
        return cls(id=_SHARED + hashlib.sha256(data).hexdigest()[:32], data=data)

    @property
    def is_shared(self) -> bool:
        return self.id.startswith(_SHARED)


@dataclass(frozen=True, slots=True, kw_only=True)
class Card(Record):
    # The card's fields as the V2 and V3 specifications spell them, unknown ones too, less `character_book`.
    values: JsonObject
    version: int = 3
    file_name: str = ""  # without its ending; character filters go by it
    book_id: str | None = None  # the book that travels inside the card
    picture_id: str | None = None
    carried: JsonObject = field(default_factory=dict)

    def text(self, name: str) -> str:
        value = self.values.get(name)
        return value if isinstance(value, str) else ""

    @property
    def name(self) -> str:
        return self.text("name")

    @property
    def depth_prompt(self) -> str:
        """Returns what SillyTavern calls the character's note."""
        note = self._extension("depth_prompt")
        prompt = note.get("prompt") if isinstance(note, Mapping) else None
        return prompt if isinstance(prompt, str) else ""

    @property
    def linked_book_name(self) -> str:
        name = self._extension("world")
        return name if isinstance(name, str) else ""

    def _extension(self, name: str) -> object:
        extensions = self.values.get("extensions")
        return extensions.get(name) if isinstance(extensions, Mapping) else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Persona(Record):
    name: str
    description: str = ""
    picture_id: str | None = None
