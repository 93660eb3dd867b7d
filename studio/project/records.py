"""What a project keeps beside the lore itself."""

import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import StrEnum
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
    at: float = field(default_factory=time.time)
    # How it was exported, so that "Export again" does the same.
    with_notes: bool = False
    without_unused: bool = False


@dataclass(frozen=True, slots=True, kw_only=True)
class Preference(Record):
    """A choice that is no part of the writing, such as the open chat. Its id is its name."""

    value: Any


@dataclass(frozen=True, slots=True, kw_only=True)
class Snapshot(Record):
    """A whole book as it once stood. Packed, so that it costs next to nothing until it is looked at."""

    book_id: str
    name: str
    taken_at: float  # Unix seconds
    entry_count: int
    data: bytes = field(repr=False)


class Claim(StrEnum):
    FIRES = "fires"
    DOES_NOT_FIRE = "does-not-fire"
    STAYS_UNDER = "stays-under"


@dataclass(frozen=True, slots=True, kw_only=True)
class Expectation(Record):
    """A test of the lore. What it names may have been deleted since, and then it fails."""

    chat_id: str
    message_id: str  # the last one before its turn
    profile_id: str
    books: Mapping[str, bool]  # taken in or left out, whatever their bindings
    claim: Claim
    entry_id: str | None = None
    tokens: int | None = None  # for STAYS_UNDER


@dataclass(frozen=True, slots=True, kw_only=True)
class Silence(Record):
    """A check's rule, switched off for one entry. It outlives the entry, which may come back."""

    entry_id: str
    rule: str
