"""What a host is given of a scenario that holds its own kinds of file, and what it may answer."""

import json
from dataclasses import replace
from typing import Any, NamedTuple, NoReturn

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.codec import FormatError
from studio.formats.registry import read_bytes
from studio.lore.book import Lorebook
from studio.lore.card import Card
from studio.lore.tiers import Tier

CARD_FORMAT = "card"  # a whole character card, with its book


class Refused(Exception):
    """The host would not import one of a scenario's files. The message is a sentence on why."""


class ScenarioBook(NamedTuple):
    name: str
    tier: Tier
    format: str
    data: Any  # as it stands in the scenario

    def reject_format(self, *known: str) -> NoReturn:
        raise FormatError(f"the format of the book “{self.name}” must be {' or '.join(known)}")

    def imported(self, request: ReplayRequest) -> ReplayRequest:
        """Adds the book, and the card if it is one, as the studio imports them: with repairs."""
        contents = read_bytes(json.dumps(self.data).encode(), f"{self.name}.json")
        if not (contents.lorebooks or contents.cards):
            raise FormatError(f"the data of the book “{self.name}” is neither a book nor a card")
        return self.added(request, next(iter(contents.lorebooks), None), next(iter(contents.cards), None))

    def added(
        self, request: ReplayRequest, lorebook: Lorebook | None, card: Card | None = None
    ) -> ReplayRequest:
        """Binds what was read of the data. A card takes the place of the scenario's `character`."""
        if card:
            card = replace(card, id=request.cards[0].id, book_id=lorebook.book.id if lorebook else None)
            request = replace(request, cards=(card, *request.cards[1:]))
        if lorebook is None:
            return request
        named = replace(lorebook, book=replace(lorebook.book, name=self.name))
        owner = request.cards[0].id if self.tier is Tier.CHARACTER else None
        return replace(request, books=(*request.books, BoundBook(named, self.tier, owner)))
