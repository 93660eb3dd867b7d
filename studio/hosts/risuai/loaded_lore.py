"""RisuAI's one list of rows, for one card's turns."""

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

from studio.common.english import quoted
from studio.engine.javascript.values import to_json, to_number
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.io.json_text import text_at
from studio.formats.risu.decorators import ACTIVATE, DONT_ACTIVATE, KEEP, Test, listed_keys, read_rules
from studio.formats.risu.given import CardKind, card_kind, in_written_order, row_of
from studio.formats.risu.importing import Row, upgraded_content
from studio.formats.risu.translation import logic_of
from studio.formats.risu.unsupported import FEATURES
from studio.hosts.risuai.keys import Key, RisuIndex, pattern_and_flags
from studio.hosts.risuai.macros import name_of
from studio.hosts.risuai.settings import AS_CHARX, GREETING, books_for, is_in_card, settle
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.fields import ORDER, Logic
from studio.lore.tiers import Tier

_ENTRIES_PER_CHECKPOINT = 200


class ScanEntry(LoadedEntry):
    keys: list[Key]
    secondary: Sequence[Key] = ()
    features, case_sensitive = FEATURES, False
    parent: "ScanEntry | None" = None  # the row that a child stands for
    cost = -1  # of its text, once it has been counted

    def __init__(
        self, entry: Entry, bound: BoundBook, row: Row, kind: CardKind | None, lore: "RisuLore"
    ) -> None:
        self.entry, self.lorebook, self.tier, self.rank = entry, bound.lorebook, bound.tier, len(lore.entries)
        self.card_kind = kind
        content = upgraded_content(row) if bound.tier is Tier.CHARACTER else text_at(row, "content")
        self.rules = rules = read_rules(content)
        self.text, self.comment = rules.text, text_at(row, "comment")
        self.row_id = None if row.get("id") is None else to_json(row["id"])
        self.mark = self.row_id, None if self.row_id else content
        self.order = 0 if math.isnan(order := to_number(row.get("insertorder"))) else order
        self.is_child, self.uses_regex = row.get("mode") == "child", bool(row.get("useRegex"))
        self.is_tried = bool(row.get("alwaysActive") or text_at(row, "key"))
        last_force = rules.forces[-1] if rules.forces else ""
        self.is_constant = bool(row.get("alwaysActive")) or (self.is_tried and last_force == ACTIVATE)
        self.is_always_active = bool(row.get("alwaysActive"))
        self.is_on = self.is_tried and (last_force != DONT_ACTIVATE or self.is_child)
        self.whole_words = lore.settings.full_words if rules.full_words is None else rules.full_words
        self.depth = lore.settings.depth if rules.scan_depth is None else rules.scan_depth
        self.feeds = lore.settings.recursive if rules.feeds is None else rules.feeds
        self.prevents_recursion, self.excludes_recursion = rules.feeds is False, not rules.sees_recursion
        self.keys = self._keys(listed_keys(text_at(row, "key")), lore.index)
        tests = rules.tests
        if row.get("selective") and (seconds := text_at(row, "secondkey")):
            tests = [*tests, (Test.NEEDED, listed_keys(seconds))]
        self.tests = [(test, self._keys(keys, lore.index)) for test, keys in tests]
        # Links and checks know one logic. Keys that are excluded together must be in every text, so none is.
        if tests and (found := logic_of(tests) or logic_of(tests[-1:])) and found[0] is not Logic.NOT_ALL:
            self.logic, self.secondary = found[0], self._keys(found[1], lore.index)

    def _keys(self, texts: list[str], index: RisuIndex) -> list[Key]:
        plain = index.keys(texts, False, self.whole_words)
        return [index.regex_key(key.text) or key for key in plain] if self.uses_regex else plain

    @property
    def precedence(self) -> tuple[Field[Any], float]:
        """No field outranks a `@@priority` line."""
        return ORDER, self.order if self.rules.priority is None else self.rules.priority

    @property
    def all_keys(self) -> list[Key]:
        return [*self.keys, *(key for _, keys in self.tests for key in keys)]

    def key_problems(self) -> tuple[str, ...]:
        return tuple(
            f"The regex {quoted(key.text)} was not tried, because others took too long."
            if key.is_untried
            else f"The regex {quoted(key.text)} took too long, and counts as not matching."
            for key in self.all_keys
            if key.is_regex and key.regex is None
        )


class RisuLore(LoadedLore):
    entries: list[ScanEntry]
    by_row: Mapping[int, ScanEntry]
    index: RisuIndex

    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime) -> None:
        self.card, self.character, self._runtime = card, name_of(card), runtime
        books = books_for(request.books, card)
        self.settings = settle(books, card, request.profile)
        self.recursion_is_on, self.greeting = self.settings.recursive, request.profile.get(GREETING)
        self.index, self.entries = RisuIndex(runtime), []
        self.card_kind: CardKind | None = None
        for bound in books:
            kind = None
            if is_in_card(bound, card):
                kind = self.card_kind = card_kind(
                    card, bound.lorebook, as_archive=request.profile.get(AS_CHARX)
                )
            self._add(bound, kind)
        self.always_tried: list[int] = []  # the ranks of the rows that need no key from the index
        firsts: dict[str | None, ScanEntry] = {}
        for item in self.entries:
            if (first := firsts.setdefault(item.row_id, item)) is not item and item.is_child:
                item.parent = first
            if item.is_on:
                self._enter_keys(item)

    def _add(self, bound: BoundBook, kind: CardKind | None) -> None:
        known: dict[Any, tuple[Entry, Row]] = self._runtime.memo("risuai/rows")
        for entry in in_written_order(bound.lorebook, is_in_card=kind is not None):
            if not len(self.entries) % _ENTRIES_PER_CHECKPOINT:
                self._runtime.checkpoint()
            is_shut_off = bound.lorebook.is_shut_off(entry)
            key = entry.id, kind, is_shut_off
            if key not in known or known[key][0] is not entry:
                known[key] = entry, row_of(entry, kind, is_shut_off=is_shut_off)
            self.entries.append(ScanEntry(entry, bound, known[key][1], kind, self))

    def _enter_keys(self, item: ScanEntry) -> None:
        needs_no_key = item.is_constant or item.is_child or bool({ACTIVATE, KEEP} & {*item.rules.forces})
        for key in item.keys:
            if key.is_regex:
                key.wakes.append(item.rank)
                # A pattern takes the key's place, and may then pass for a regex itself.
                needs_no_key |= not key.is_indexed or bool(
                    self.index.regex_key(pattern_and_flags(key.text)[0])
                )
            elif not (item.uses_regex or item.is_constant):
                key.wakes.append(item.rank)
                key.owners.append(item.rank)
        if needs_no_key:
            self.always_tried.append(item.rank)

    @cached_property
    def is_recursive(self) -> bool:
        return self.recursion_is_on or any(item.feeds for item in self.entries)

    def why_text_is_unscanned(self, item: Any) -> str:
        return "" if item.feeds or item.prevents_recursion else "Recursion is off for this entry’s text."

    def depth_for(self, item: ScanEntry) -> float:
        return item.depth
