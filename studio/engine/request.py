"""Everything that a replay needs, as plain values."""

from dataclasses import dataclass

from studio.lore.book import Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.profile import Profile
from studio.lore.tiers import Tier


@dataclass(frozen=True)
class BoundBook:
    lorebook: Lorebook
    tier: Tier
    card_id: str | None = None  # applies only on this card's turns; None for every turn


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

    def visible_messages(self) -> list[Message]:
        return [message for message in self.messages if not message.hidden]
