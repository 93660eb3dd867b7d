"""What a project remembers about its own use, beside the lore."""

from dataclasses import dataclass
from typing import Any

from studio.lore.record import Record


@dataclass(frozen=True, slots=True, kw_only=True)
class FileLink(Record):
    """A file that a book or card was read from or written to, and how both stood at that moment."""

    subject_id: str  # the book; the card, where it has no book
    card_id: str | None = None  # the card that the book is inside of, in that file
    path: str
    format: str
    exported: bool
    file_digest: str
    content_digest: str = ""


@dataclass(frozen=True, slots=True, kw_only=True)
class Preference(Record):
    """A choice that is no part of the writing, such as the open chat. Its id is its name."""

    value: Any
