"""Which books terva loads, in what order, and whose lore.json governs them."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.common.english import counted, one_line
from studio.engine.host import BookSettings, SettingsFile, SettingsInForce
from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.terva.golang import whole
from studio.formats.terva.lore_json import (
    BUDGET,
    CARD_SETTINGS,
    CASE_SENSITIVE,
    HAS_LORE_JSON,
    LORE_JSON,
    NEEDS_TRUST,
    RECURSIVE,
    SCAN_DEPTH,
    WHOLE_WORDS,
    has_lore_json,
)
from studio.lore.card import Card
from studio.lore.field import Field, Kind
from studio.lore.profile import Profile
from studio.lore.tiers import Tier

# terva's other settings are in a book's lore.json.
TRUSTED: Field[bool] = Field(
    "terva_trusted", Kind.SWITCH, "Trusted workspace", "terva loads project lore only after “terva trust”.",
    True, True, world_info="",
)  # fmt: skip
# In discovery order, each with the tier of terva's that it counts as.
TIERS = {
    Tier.PROJECT: Tier.PROJECT,
    Tier.CHAT: Tier.PROJECT,
    Tier.CHARACTER: Tier.PROJECT,
    Tier.PERSONAL: Tier.PERSONAL,
    Tier.PERSONA: Tier.PERSONAL,
    Tier.GLOBAL: Tier.PERSONAL,
    Tier.BUNDLE: Tier.BUNDLE,
}


@dataclass(frozen=True)
class Discovery:
    folders: list[BoundBook]  # in discovery order, those that terva passes over too
    in_card: BoundBook | None
    trusted: bool

    def is_untrusted(self, bound: BoundBook) -> bool:
        if self.trusted or bound is self.in_card:
            return False
        is_project_bundle = bound.tier is Tier.BUNDLE and bool(bound.lorebook.book.values.get(NEEDS_TRUST))
        return is_project_bundle or TIERS[bound.tier] is Tier.PROJECT

    @property
    def with_lore_json(self) -> list[BoundBook]:
        loaded = (each for each in self.folders if each.lorebook.book.enabled and not self.is_untrusted(each))
        return [each for each in loaded if has_lore_json(each.lorebook.book)]

    @property
    def governing(self) -> BoundBook | None:
        return next(iter(self.with_lore_json), None)


@dataclass(frozen=True)
class TervaSettings:
    depth: int
    budget: int  # 0 for no limit
    recursive: bool
    case_sensitive: bool
    whole_words: bool


def discover(books: Sequence[BoundBook], card: Card, profile: Profile) -> Discovery:
    """A book that is bound twice counts once: inside the card if it is there, else in its first tier."""
    present = [each for each in books if each.card_id in (None, card.id)]
    own = (each for each in present if each.tier is Tier.CHARACTER and each.lorebook.book.id == card.book_id)
    in_card = next(own, None)
    folders: dict[str, BoundBook] = {}
    for bound in _in_discovery_order(present):
        if in_card is None or bound.lorebook.book.id != card.book_id:
            folders.setdefault(bound.lorebook.book.id, bound)
    return Discovery(list(folders.values()), in_card, profile.get(TRUSTED))


def _in_discovery_order(books: Sequence[BoundBook]) -> list[BoundBook]:
    return sorted(books, key=lambda each: list(TIERS).index(each.tier))


def settle(discovery: Discovery, profile: Profile) -> TervaSettings:
    shared, card = (
        each.lorebook.book.values if each else {} for each in (discovery.governing, discovery.in_card)
    )
    depth, budget = (whole(each.read(card)) or whole(each.read(shared)) for each in (SCAN_DEPTH, BUDGET))
    return TervaSettings(
        depth=depth if depth > 0 else 2,
        budget=max(0, budget if profile.budget is None else profile.budget),
        recursive=RECURSIVE.read(card) or RECURSIVE.read(shared),
        case_sensitive=CASE_SENSITIVE.read(shared),
        whole_words=WHOLE_WORDS.read(shared),
    )


class LoreJson(SettingsFile):
    name = "lore.json"
    help = (
        "One lore.json applies to all books: the first of project, personal and bundle. "
        "A card can change its depth and budget, and switch recursion on."
    )
    fields = LORE_JSON
    marker = HAS_LORE_JSON

    def governing(self, request: ReplayRequest) -> list[BoundBook]:
        return Discovery(
            _in_discovery_order(request.books), None, request.profile.get(TRUSTED)
        ).with_lore_json

    def in_force(self, request: ReplayRequest) -> SettingsInForce:
        found = discover(request.books, request.cards[0], request.profile)
        books = [
            BookSettings(
                each.lorebook.book, _status(each, found), LORE_JSON, has_lore_json(each.lorebook.book)
            )
            for each in found.folders
        ]
        if found.in_card:
            books.append(BookSettings(found.in_card.lorebook.book, "in the card", CARD_SETTINGS, None))
        governing_id = found.governing.lorebook.book.id if found.governing else None
        return SettingsInForce(_winner(found), _summary(settle(found, request.profile)), books, governing_id)


def _winner(found: Discovery) -> str:
    if governing := found.governing:
        name = one_line(governing.lorebook.book.name, 40)
        return f"The lore.json of “{name}” wins, in the {TIERS[governing.tier]} tier."
    if found.in_card:
        return "No lore.json is used, so terva’s defaults apply, except where the card sets its own."
    return "No lore.json is used, so terva’s defaults apply."


def _status(bound: BoundBook, found: Discovery) -> str:
    if found.is_untrusted(bound) or not bound.lorebook.book.enabled:
        return "not loaded"
    if bound is found.governing:
        return "wins"
    return "ignored" if has_lore_json(bound.lorebook.book) else "no lore.json"


def _summary(now: TervaSettings) -> str:
    parts = (
        f"{counted(now.depth, 'message')} scanned",
        f"a budget of {now.budget:,}" if now.budget else "no budget",
        "recursion" if now.recursive else "no recursion",
        "whole words" if now.whole_words else "parts of words match",
        "letter case matters" if now.case_sensitive else "any letter case",
    )
    return f"In use: {', '.join(parts)}."
