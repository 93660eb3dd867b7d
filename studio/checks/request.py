"""Everything that a check needs, as plain values."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from studio.engine.request import ReplayRequest
from studio.lore.chat import Transcript

EVERYWHERE = 0  # the circle of the books that apply to every chat


@dataclass(frozen=True)
class BookScope:
    """Says which other books can be used with a book.

    Books that are bound alike form a numbered circle, so that no book needs a list of all the others.
    """

    circles: frozenset[int]  # those that it is in
    sometimes_with: frozenset[int]  # the circles whose books can be used with it; it is among them
    # For each of its bindings: the circles whose books are in play whenever that binding applies.
    always_with: tuple[frozenset[int], ...]
    is_bound: bool
    card_id: str  # whom {{char}} stands for
    characters: tuple[str, ...] = ()  # the names, where known, of those it is played with
    users: tuple[str, ...] = ()
    chat_ids: tuple[str, ...] = ()  # the chats in which it can be used

    def meets(self, other: "BookScope") -> bool:
        return not self.sometimes_with.isdisjoint(other.circles)

    def is_always_with(self, other: "BookScope") -> bool:
        return not any(circles.isdisjoint(other.circles) for circles in self.always_with)


@dataclass(frozen=True)
class CheckRequest:
    lore: ReplayRequest  # every book once, every card, and no messages
    scopes: Mapping[str, BookScope]  # by book id
    chats: Sequence[Transcript] = ()  # evidence of what keys match; they can also set variables
