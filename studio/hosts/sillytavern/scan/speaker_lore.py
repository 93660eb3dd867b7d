"""The books as one character's turns see them: ranked, read and indexed."""

from collections.abc import Mapping
from typing import Any

from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import FIXED, LoadedLore, Varying
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.macros.expansion import Macros
from studio.hosts.sillytavern.macros.syntax import parse
from studio.hosts.sillytavern.scan.entries import EntryLoader, ScanEntry
from studio.hosts.sillytavern.scan.index import SillyTavernIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import rank_entries
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.setup import Setup
from studio.lore.card import Card

_ENTRIES_PER_CHECKPOINT = 500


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
        loader = EntryLoader(settings, self.macros, self.index)
        self.entries = []
        for rank, ranked in enumerate(rank_entries(request.books, card.id, settings.strategy)):
            if not rank % _ENTRIES_PER_CHECKPOINT:
                runtime.checkpoint()
            self.entries.append(loader.read(ranked, rank))
        self.levels = sorted(
            {item.recursion_level for item in self.entries if item.recursion_level is not None}
        )
        self.has_groups = any(item.group for item in self.entries)
        self._always_tested = self._assign_keys()
        self.sources = {source for item in self.entries for source in item.sources}
        own_depths = {item.scan_depth for item in self.entries if item.scan_depth is not None}
        # How far back any scan can look.
        self._reach = (
            DEEPEST if settings.min_activations > 0 else min(max([0, settings.depth, *own_depths]), DEEPEST)
        )
        self._by_source: dict[tuple[str, str], set[int]] = {}
        self._turn_keys: dict[tuple[str, bool, bool], Key] = {}
        self.last_said: dict[Key, int] = {}  # the index of the newest settled message that holds each key
        self._tested_until: dict[int, float] = {}  # by rank: the last turn whose scan reaches that message
        self._messages_read = 0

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

    def scans_for(self, item: Any) -> bool:
        return bool((self.settings.depth if item.scan_depth is None else item.scan_depth) > 0)

    def advance(self, chat: ChatText, settled: int, messages: int) -> tuple[set[int], dict[Key, float]]:
        """Reads on to a turn, of whose messages the first `settled` will never change again.

        It returns the ranks that the first pass must look at, and what `last_said` is for the other messages.
        """
        if settled < self._messages_read:
            self.last_said, self._tested_until, self._messages_read = {}, {}, 0
        usual_depth = self.settings.depth
        for number in range(self._messages_read, settled):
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
            if (key := self.index.known(*manner)) is None:
                key = self.index.new_key(*manner)
                key.is_indexed = key.is_settled_by_index = False
            self._turn_keys[manner] = key
        return key

    def _assign_keys(self) -> set[int]:
        """Gives each key its owners, and returns the ranks that must be tested whatever the index finds."""
        always_tested = set()
        for item in self.entries:
            if not item.is_on:
                continue
            if item.unkeyed or item.varying_keys:
                always_tested.add(item.rank)
            for key in item.keys:
                key.owners.append(item.rank)
                if not key.is_indexed:
                    always_tested.add(item.rank)
        return always_tested
