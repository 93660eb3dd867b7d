"""RisuAI's settings, and the books that it has beside one card."""

from collections.abc import Sequence
from typing import Any, TypeVar

from studio.engine.request import BoundBook
from studio.formats.risu.given import OwnSettings, own_settings
from studio.lore.card import Card
from studio.lore.field import Field, Kind
from studio.lore.profile import Profile
from studio.lore.tiers import Tier

T = TypeVar("T")


def _setting(name: str, kind: Kind, default: Any, label: str, help: str, **more: Any) -> Field[Any]:
    return Field(f"risuai_{name}", kind, label, help, default, default, world_info="", **more)


def _own(name: str, kind: Kind, label: str, help: str) -> Field[Any]:
    return _setting(f"own_{name}", kind, None, label, help, none_label="As in the card")


DEPTH: Field[float] = _setting(
    "depth",
    Kind.NUMBER,
    5,
    "Scan depth",
    "How many recent messages to search, if the character does not say.",
)
BUDGET: Field[float] = _setting(
    "budget",
    Kind.NUMBER,
    800,
    "Lore tokens",
    "The budget, if the character has none of its own.",
    limits=(1, 1_000_000),
)
OWN_DEPTH: Field[float | None] = _own(
    "depth", Kind.OPTIONAL_NUMBER, "Character’s scan depth", "Replaces the scan depth for this character."
)
OWN_BUDGET: Field[float | None] = _own(
    "budget", Kind.OPTIONAL_NUMBER, "Character’s lore tokens", "Replaces the budget for this character."
)
RECURSIVE: Field[bool | None] = _own(
    "recursive",
    Kind.OVERRIDE,
    "Recursion",
    "An entry’s text can fire others. It is on if the card does not say.",
)
FULL_WORDS: Field[bool | None] = _own(
    "full_words",
    Kind.OVERRIDE,
    "Whole words",
    "A key needs a space on each side. It is off if the card does not say.",
)
GREETING: Field[float] = _setting(
    "greeting",
    Kind.NUMBER,
    0,
    "Greeting",
    "For @@is_greeting: 0 is the first message, 1 the first alternate.",
)
AS_CHARX: Field[bool] = _setting(
    "as_charx", Kind.SWITCH, False, "Replay the card as a CHARX",
    "When off, RisuAI gets the kind of card that was imported. A CHARX keeps more rules than a PNG.",
)  # fmt: skip
SETTINGS = (DEPTH, BUDGET, OWN_DEPTH, OWN_BUDGET, RECURSIVE, FULL_WORDS, GREETING, AS_CHARX)
_PLACES = {Tier.CHARACTER: 0, Tier.CHAT: 1}  # books of other tiers count as modules, which come last


def books_for(books: Sequence[BoundBook], card: Card) -> list[BoundBook]:
    """Returns each book once, in the order of RisuAI's list."""
    present = (each for each in books if each.card_id in (None, card.id))
    found: dict[str, BoundBook] = {}
    for bound in sorted(present, key=lambda each: (_PLACES.get(each.tier, 2), not is_in_card(each, card))):
        found.setdefault(bound.lorebook.book.id, bound)
    return list(found.values())


def is_in_card(bound: BoundBook, card: Card) -> bool:
    return bound.tier is Tier.CHARACTER and bound.lorebook.book.id == card.book_id


def settle(books: Sequence[BoundBook], card: Card, profile: Profile) -> OwnSettings:
    in_card = (own_settings(each.lorebook.book) for each in books if is_in_card(each, card))
    usual = next(in_card, None) or OwnSettings(profile.get(DEPTH), profile.get(BUDGET), True, False)
    return OwnSettings(
        _first(profile.get(OWN_DEPTH), usual.depth),
        _first(profile.budget, _first(profile.get(OWN_BUDGET), usual.budget)),
        _first(profile.get(RECURSIVE), usual.recursive),
        _first(profile.get(FULL_WORDS), usual.full_words),
    )


def _first(value: T | None, otherwise: T) -> T:
    return otherwise if value is None else value
