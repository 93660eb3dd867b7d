"""Which books terva loads, in what order, and whose lore.json governs them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from studio.engine.request import BoundBook
from studio.formats.terva.golang import whole
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.field import Field, Kind
from studio.lore.profile import TRUSTED, Profile
from studio.lore.tiers import Tier

# Among a book's values: it has a lore.json, if only `{}`; it is an extension inside a workspace.
HAS_LORE_JSON = "terva_lore_json"
NEEDS_TRUST = "terva_needs_trust"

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


def _setting(name: str, default: Any, label: str, help: str) -> Field[Any]:
    kind = Kind.SWITCH if isinstance(default, bool) else Kind.NUMBER
    return Field(name, kind, label, help, default, default, world_info="")


SCAN_DEPTH: Field[float] = _setting("scan_depth", 0, "Scan depth", "Recent messages searched. 0 means 2.")
BUDGET: Field[float] = _setting("token_budget", 0, "Budget", "Tokens of keyed lore. 0 means no limit.")
RECURSIVE: Field[bool] = _setting("recursive_scanning", False, "Recursion", "Keyed text can fire others.")
CASE_SENSITIVE: Field[bool] = _setting("case_sensitive", False, "Match letter case", "For every entry.")
WHOLE_WORDS: Field[bool] = _setting("match_whole_words", False, "Whole words", "“king” passes over “kings”.")
CARD_SETTINGS: tuple[Field[Any], ...] = (SCAN_DEPTH, BUDGET, RECURSIVE)
LORE_JSON: tuple[Field[Any], ...] = (*CARD_SETTINGS, CASE_SENSITIVE, WHOLE_WORDS)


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


def has_lore_json(book: Book) -> bool:
    values = book.values
    return bool(values.get(HAS_LORE_JSON)) or any(values.get(each.name) is not None for each in LORE_JSON)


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


def able_to_govern(books: Sequence[BoundBook], profile: Profile) -> list[BoundBook]:
    """Those whose lore.json terva would take if it met no other first, in discovery order."""
    return Discovery(_in_discovery_order(books), None, profile.get(TRUSTED)).with_lore_json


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
