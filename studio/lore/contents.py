"""What a file holds, once read."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from pathlib import Path
from typing import NamedTuple

from studio.common.errors import Notice
from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.chat import Transcript
from studio.lore.record import Record
from studio.lore.tiers import Tier


class Origin(NamedTuple):
    """The lore folder that a book was read from, and the tier in which terva loads it."""

    path: Path
    tier: Tier


class Speakers(Enum):
    """What a chat's file says about who speaks."""

    KNOWN = auto()
    ROLES_ONLY = auto()  # who is the user, but perhaps no names
    NAMES_ONLY = auto()


@dataclass(frozen=True, kw_only=True)
class Contents:
    format: str  # the name of the format that it was read as
    lorebooks: tuple[Lorebook, ...] = ()  # a card's book among them, named by its `book_id`
    cards: tuple[Card, ...] = ()
    pictures: tuple[Picture, ...] = ()
    transcripts: tuple[Transcript, ...] = ()
    speakers: Speakers = Speakers.KNOWN
    story: tuple[Record, ...] = ()  # a ledger's story, with its scenes, entities and changes
    message_numbers: Mapping[str, int] = field(default_factory=dict)  # of its changes that have one, by id
    notices: tuple[Notice, ...] = ()
    legacy_encoding: str | None = None  # what the text was read as, if it was not Unicode
    origins: Mapping[str, Origin] = field(default_factory=dict)  # by book id
