"""Everything that a replay needs, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from studio.lore.book import Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import Record
from studio.lore.tiers import Tier


@dataclass(frozen=True)
class BoundBook:
    lorebook: Lorebook
    tier: Tier
    card_id: str | None = None  # applies only on this card's turns; None for every turn


@dataclass(frozen=True, slots=True, kw_only=True)
class Vectors(Record):
    """Embeddings as little-endian float32. As a record, they cross to the worker only once."""

    by_text: Mapping[str, bytes] = field(repr=False)


@dataclass(frozen=True, kw_only=True)
class ReplayRequest:
    books: tuple[BoundBook, ...]  # in order within each tier; a book may be bound more than once
    # At least one. With several, a turn goes to the card named like its reply's speaker, else the first.
    cards: tuple[Card, ...]
    persona: Persona
    messages: tuple[Message, ...]  # oldest first, hidden ones included
    profile: Profile
    chat: Chat | None = None
    roll: float | None = None  # the value of every random draw, in place of the profile's seed
    # A scenario's chat opens with this many messages. They have no turns, and its saved state follows them.
    start: int = 0
    keep: tuple[str, ...] = ()  # the costly keys that a turn's JSON is to have too, such as "request"
    vectors: Vectors | None = None  # None where embeddings are off

    def visible_messages(self) -> list[Message]:
        return [message for message in self.messages if not message.hidden]

    def with_entries(self, entries: Mapping[str, Entry]) -> "ReplayRequest":
        """Puts these in the place of the entries that have their ids."""
        book_ids = {entry.book_id for entry in entries.values()}

        def changed(bound: BoundBook) -> BoundBook:
            new = tuple([entries.get(each.id, each) for each in bound.lorebook.entries])
            return replace(bound, lorebook=replace(bound.lorebook, entries=new))

        books = (changed(each) if each.lorebook.book.id in book_ids else each for each in self.books)
        return replace(self, books=tuple(books))

    def edits_since(self, earlier: "ReplayRequest") -> dict[str, Entry] | None:
        """Returns the entries whose values have changed, by id, or None if anything else has."""
        if len(self.books) != len(earlier.books) or replace(self, books=()) != replace(earlier, books=()):
            return None
        edited = {}
        for new, old in zip(self.books, earlier.books, strict=True):
            if _outline(new) != _outline(old):
                return None
            for now, was in zip(new.lorebook.entries, old.lorebook.entries, strict=True):
                if now is not was:
                    if replace(now, values=was.values, carried=was.carried) != was:
                        return None
                    edited[now.id] = now
        return edited


def _outline(bound: BoundBook) -> object:
    lorebook = bound.lorebook
    return bound.tier, bound.card_id, lorebook.book, lorebook.folders, len(lorebook.entries)
