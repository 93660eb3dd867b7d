"""What a project keeps beside the lore itself."""

import time
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, ClassVar

from studio.lore.record import JsonObject, Record

# These preferences are the author’s work, and so worth a backup.
STARS, OWN_WORDS, PUBLISHED_FOR = AUTHORS_PREFERENCES = "stars", "spelling-words", "published-for"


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
    # How it was exported, so that Publish does the same.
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


@dataclass(frozen=True, slots=True, kw_only=True)
class Owned(Record):
    """Belongs to one other record. Whatever removes that one, an undo too, removes this with it."""

    PREFIX: ClassVar[str]  # of its id, so it never changes
    owner_id: str

    @classmethod
    def id_for(cls, subject: str) -> str:
        """There is one of each kind for a subject, which is its owner unless the kind says otherwise."""
        return f"{cls.PREFIX}:{subject}"


@dataclass(frozen=True, slots=True, kw_only=True)
class ChatParticipants(Owned):
    """What goes with a chat in the host that it came from, whatever else the project holds."""

    PREFIX = "participants"
    shared_book_ids: Sequence[str]  # the only books of tiers without owners that apply
    card_ids: Sequence[str]


@dataclass(frozen=True, slots=True, kw_only=True)
class DeletedMessages(Owned):
    """The messages that the user deleted from a chat, so that its file does not bring them back."""

    PREFIX = "deleted-messages"
    messages: JsonObject  # by id: its fingerprint and its place


@dataclass(frozen=True, slots=True, kw_only=True)
class SyncBase(Owned):
    """How a book stood in a host at the last exchange. Its subject is the book and its address there."""

    PREFIX = "sillytavern-base"
    fingerprints: Mapping[str, str]


@dataclass(frozen=True, slots=True, kw_only=True)
class PendingExtraction(Owned):
    """A model's proposals for a scene, which wait for the user."""

    PREFIX = "proposals"
    extraction: JsonObject


@dataclass(frozen=True, slots=True, kw_only=True)
class QueuedScene(Owned):
    """A scene that a model has still to read."""

    PREFIX = "queued"
    place: int
