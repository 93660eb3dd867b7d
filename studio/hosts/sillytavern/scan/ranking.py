"""The order in which the scan meets entries."""

import math
from collections.abc import Sequence
from operator import attrgetter
from typing import NamedTuple

from studio.engine.javascript.values import in_property_order, to_number
from studio.engine.request import BoundBook
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.tiers import Tier

# A book that is bound twice counts in the first of these.
TIERS = (Tier.GLOBAL, Tier.CHAT, Tier.PERSONA, Tier.CHARACTER)
_CHARACTER_FIRST = 1
_GLOBAL_FIRST = 2


class Ranked(NamedTuple):
    entry: Entry
    lorebook: Lorebook
    tier: Tier
    order: float  # NaN where the entry has none


def rank_entries(books: Sequence[BoundBook], card_id: str, strategy: int) -> list[Ranked]:
    by_tier: dict[Tier, list[Ranked]] = {tier: [] for tier in TIERS}
    seen = set()
    for tier in TIERS:
        for bound in books:
            counts_as = bound.tier if bound.tier in TIERS else Tier.GLOBAL
            if counts_as is tier and bound.card_id in (None, card_id) and bound.lorebook.book.id not in seen:
                seen.add(bound.lorebook.book.id)
                by_tier[tier] += _in_file_order(bound.lorebook, bound.tier)
    shared, chat, persona, character = by_tier.values()
    rest = {_CHARACTER_FIRST: [character, shared], _GLOBAL_FIRST: [shared, character]}
    lists = [chat, persona, *rest.get(strategy, [shared + character])]
    return [ranked for each in lists for ranked in highest_first(each, attrgetter("order"))]


def _in_file_order(lorebook: Lorebook, tier: Tier) -> list[Ranked]:
    entries = in_property_order(lorebook.entries_in_tree_order(), attrgetter("map_key"))
    return [ranked_entry(entry, lorebook, tier) for entry in entries]


def ranked_entry(entry: Entry, lorebook: Lorebook, tier: Tier) -> Ranked:
    return Ranked(entry, lorebook, tier, to_number(entry.values.get(fields.ORDER.name, math.nan)))
