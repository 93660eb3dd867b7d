"""Everything that a check needs, as plain values."""

from collections.abc import Mapping
from dataclasses import dataclass

from studio.activation.request import ReplayRequest


@dataclass(frozen=True)
class Standing:
    """Where a book stands among the others. Each set has its own id too."""

    always_with: frozenset[str]  # the books that are in play whenever it is
    sometimes_with: frozenset[str]  # those that can be
    is_bound: bool
    card_id: str  # whom {{char}} stands for
    characters: tuple[str, ...] = ()  # the names, where known, of those it is played with
    users: tuple[str, ...] = ()


@dataclass(frozen=True)
class CheckRequest:
    lore: ReplayRequest  # every book once, every card, and no messages
    standings: Mapping[str, Standing]  # by book id
