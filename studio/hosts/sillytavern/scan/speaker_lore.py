"""The books as one character's turns see them: ranked, read and indexed."""

import math
from collections.abc import Callable, Mapping
from copy import copy
from typing import Any

from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import FIXED, LoadedLore, Varying
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.syntax import parse
from studio.hosts.sillytavern.scan.entries import EntryLoader, ScanEntry
from studio.hosts.sillytavern.scan.index import SillyTavernIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import rank_entries, ranked_entry
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.setup import Setup
from studio.lore.card import Card
from studio.lore.entry import Entry

_ENTRIES_PER_CHECKPOINT = 500
_MOST_LATE_KEYS = 500


class SpeakerLore(LoadedLore):
    entries: list[ScanEntry]
    by_row: Mapping[int, ScanEntry]
    index: SillyTavernIndex
    text_before = "\x01\n\x01"

    def __init__(self, setup: Setup, card: Card, runtime: Runtime) -> None:
        request = setup.request
        self.card, self._kind = card, request.profile.trigger
        self.settings = settings = ScanSettings(request.profile)
        self.recursion_is_on, self.most_passes = settings.recursive, settings.most_passes
        self.scans_names = settings.include_names
        self.macros = Macros(setup, card)
        self.index = SillyTavernIndex(runtime)
        self._loader = EntryLoader(settings, self.macros, self.index)
        self.entries = []
        for rank, ranked in enumerate(rank_entries(request.books, card.id, settings.strategy)):
            if not rank % _ENTRIES_PER_CHECKPOINT:
                runtime.checkpoint()
            self.entries.append(self._loader.read(ranked, rank))
        # An edited entry keeps its rank. Where orders have changed, this gives each rank's real place.
        self.precedence: Callable[[int], int] | None = None
        self.by_id = {item.entry.id: item for item in self.entries}
        self.levels = _levels(self.entries)
        self.has_groups = False
        self.sources: set[str] = set()
        self._always_tested: set[int] = set()
        # How far back any scan can look.
        self._reach = DEEPEST if settings.min_activations > 0 else max(settings.depth, 0)
        self._turn_keys: dict[tuple[str, bool, bool], Key] = {}
        self._take_in(self.entries)

    def with_edits(self, request: ReplayRequest, edited: Mapping[str, Entry]) -> "SpeakerLore | None":
        """Returns a lore that shares the index and all other entries, or None if it must be loaded anew."""
        old = [self.by_id[entry_id] for entry_id in edited if entry_id in self.by_id]
        new = [
            self._loader.read(ranked_entry(edited[item.entry.id], item.lorebook, item.tier), item.rank)
            for item in old
        ]
        lore = copy(self)
        lore.entries, lore.by_id = list(self.entries), dict(self.by_id)
        for item in new:
            lore.entries[item.rank] = lore.by_id[item.entry.id] = item
        if self.index.has_timed_out or len(self.index.late) + len(new) > _MOST_LATE_KEYS:
            return None
        if _levels(old) + _levels(new) and _levels(lore.entries) != self.levels:
            return None
        if any(repr(was.order) != repr(now.order) for was, now in zip(old, new, strict=True)):
            if any(math.isnan(item.order) for item in (*self.entries, *new)):
                return None  # a sort with no order may move any entry
            ranked = rank_entries(request.books, self.card.id, self.settings.strategy)
            places = {lore.by_id[each.entry.id].rank: place for place, each in enumerate(ranked)}
            lore.precedence = places.__getitem__
        keys = ((*item.keys, *item.secondary, *item.scored_keys, *item.scored_secondary) for item in new)
        self.index.catch_up(key for each in keys for key in each if key)
        lore._take_in(new)
        return lore

    @property
    def is_recursive(self) -> bool:
        # A second delay level brings a recursion pass about, whatever the setting.
        return (self.recursion_is_on or len(self.levels) > 1) and not 0 < self.most_passes <= 1

    def varying(self, item: ScanEntry) -> Varying:
        if not (item.text_varies or item.varying_keys or item.varying_secondary):
            return FIXED
        outlines = map(self.macros.outline, (*item.varying_keys, *item.varying_secondary))
        keys = frozenset(trim(each.text) for each in outlines if each.varies)
        if not item.text_varies:
            return Varying(keys)
        nodes = () if self.macros.outline(item.raw_text).runs_away else parse(item.raw_text)
        known = self.macros.values
        return Varying(
            keys, "".join(each if isinstance(each, str) else known.get(each.name, " ") for each in nodes)
        )

    def is_barred(self, item: Any) -> bool:
        return bool(item.has_conditions and (item.forbidden or item.barred_on(self._kind)))

    def depth_for(self, item: ScanEntry) -> float:
        return self.settings.depth if item.scan_depth is None else item.scan_depth

    def _start_reading(self) -> None:
        self.last_said: dict[Key, int] = {}  # the index of the newest settled message that holds each key
        self._tested_until: dict[int, float] = {}  # by rank: the last turn whose scan reaches that message
        self._messages_read = 0

    def advance(self, chat: ChatText, settled: int, messages: int) -> tuple[set[int], dict[Key, float]]:
        """Reads on to a turn, of whose messages the first `settled` will never change again.

        It returns the ranks that the first pass must look at, and what `last_said` is for the other messages.
        """
        if settled < self._messages_read:
            self._start_reading()
        usual_depth = self.settings.depth
        for number in range(max(self._messages_read, settled - math.ceil(self._reach)), settled):
            hits = self.index.hits(chat[number])
            self.last_said.update(dict.fromkeys(hits, number))
            for rank in [rank for key in hits for rank in key.owners]:
                depth = self.entries[rank].scan_depth
                self._tested_until[rank] = number + min(usual_depth if depth is None else depth, DEEPEST)
        self._messages_read = settled
        self._tested_until = {rank: last for rank, last in self._tested_until.items() if last >= settled}
        recent: dict[Key, float] = {}
        for number in range(max(settled, messages - int(self._reach)), messages):
            recent.update(dict.fromkeys(self.index.hits(chat[number]), number))
        return self._always_tested.union(self._tested_until, *[key.owners for key in recent]), recent

    def reading(self, source: str, text: str) -> set[int]:
        """Returns the ranks of the entries that scan one of the card's texts, and have a key in it."""
        if (source, text) not in self._by_source:
            ranks = (rank for key in self.index.hits(text) for rank in key.owners)
            self._by_source[source, text] = {rank for rank in ranks if source in self.entries[rank].sources}
        return self._by_source[source, text]

    def turn_key(self, text: str, item: ScanEntry) -> Key:
        """Returns the key that macros have made on a turn, which the index may not know."""
        manner = text, item.case_sensitive, item.whole_words
        if (key := self._turn_keys.get(manner)) is None:
            if key := self.index.known(*manner):
                self.index.catch_up([key])
            else:
                key = self.index.new_key(*manner)
                key.is_indexed = key.is_settled_by_index = False
            self._turn_keys[manner] = key
        return key

    def _take_in(self, entries: list[ScanEntry]) -> None:
        """Gives keys their owners. What an edit leaves behind here only costs time."""
        self.has_groups |= any(item.group for item in entries)
        self.sources = self.sources.union(*[item.sources for item in entries if item.sources])
        depths = (item.scan_depth for item in entries if item.scan_depth is not None)
        self._reach = min(max([self._reach, *depths]), DEEPEST)
        self._always_tested = set(self._always_tested)  # whatever the index finds
        for item in entries:
            if not item.is_on:
                continue
            if item.unkeyed or item.varying_keys:
                self._always_tested.add(item.rank)
            for key in item.keys:
                if entries is self.entries or item.rank not in key.owners:
                    key.owners.append(item.rank)
                if not key.is_indexed:
                    self._always_tested.add(item.rank)
        self._by_source: dict[tuple[str, str], set[int]] = {}
        self._start_reading()


def _levels(entries: list[ScanEntry]) -> list[float]:
    return sorted({item.recursion_level for item in entries if item.recursion_level is not None})
