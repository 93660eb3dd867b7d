"""What a file holds, once read."""

from dataclasses import dataclass

from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.chat import Transcript
from studio.lore.errors import Notice


@dataclass(frozen=True, kw_only=True)
class Contents:
    format: str  # the name of the format that it was read as
    lorebooks: tuple[Lorebook, ...] = ()  # a card's book among them, named by its `book_id`
    cards: tuple[Card, ...] = ()
    pictures: tuple[Picture, ...] = ()
    transcripts: tuple[Transcript, ...] = ()
    notices: tuple[Notice, ...] = ()
