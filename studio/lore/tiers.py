"""The levels at which books apply."""

from dataclasses import dataclass
from enum import StrEnum

from studio.lore.record import Record


class Tier(StrEnum):
    CHAT = "chat"
    PERSONA = "persona"
    CHARACTER = "character"
    GLOBAL = "global"
    PROJECT = "project"
    PERSONAL = "personal"
    BUNDLE = "bundle"

    @property
    def label(self) -> str:
        return self.value.capitalize()

    @property
    def has_owner(self) -> bool:
        return self in (Tier.CHAT, Tier.PERSONA, Tier.CHARACTER)


@dataclass(frozen=True, slots=True, kw_only=True)
class Binding(Record):
    book_id: str
    tier: Tier
    owner_id: str | None = None  # a chat, persona or card, where the tier has owners
    place: float = 0  # among the books of its tier
