"""The books as one character's turns see them: ranked, read and indexed."""

from collections.abc import Mapping
from typing import Any

from studio.engine.loaded_lore import LoadedLore
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.generation.macros import Macros
from studio.hosts.sillytavern.scan.entries import EntryLoader, ScanEntry
from studio.hosts.sillytavern.scan.index import SillyTavernIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import rank_entries
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.lore.card import Card

_ENTRIES_PER_CHECKPOINT = 500


class SpeakerLore(LoadedLore):
    entries: list[ScanEntry]
    by_row: Mapping[int, ScanEntry]
    index: SillyTavernIndex
    text_before = "\x01\n\x01"

    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime, chat: ChatText) -> None:
        self.card, self.chat, self._kind = card, chat, request.profile.trigger
        self.settings = settings = ScanSettings(request.profile)
        self.recursion_is_on, self.most_passes = settings.recursive, settings.most_passes
        self.scans_names = settings.include_names
        self.macros = Macros(card, request.persona, request.cards)
        self.index = SillyTavernIndex(runtime)
        loader = EntryLoader(settings, self.macros, self.index, card.file_name or card.name)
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
        self.source_keys = self._search_sources()
        self.last_said: dict[Key, int] = {}  # the index of the newest message that holds each key
        self._tested_until: dict[int, float] = {}  # by rank: the last turn whose scan reaches that message
        self._messages_read = 0

    @property
    def is_recursive(self) -> bool:
        # A second delay level brings a recursion pass about, whatever the setting.
        return (self.recursion_is_on or len(self.levels) > 1) and not 0 < self.most_passes <= 1

    def is_barred(self, item: Any) -> bool:
        return bool(item.has_conditions and (item.forbidden or item.barred_on(self._kind)))

    def scans_for(self, item: Any) -> bool:
        return bool((self.settings.depth if item.scan_depth is None else item.scan_depth) > 0)

    def advance(self, messages: int) -> set[int]:
        """Reads on to a turn, and returns the ranks of the entries that its first pass must look at."""
        usual_depth = self.settings.depth
        for number in range(self._messages_read, messages):
            hits = self.index.hits(self.chat.lines[number])
            self.last_said.update(dict.fromkeys(hits, number))
            for rank in [rank for key in hits for rank in key.owners]:
                depth = self.entries[rank].scan_depth
                self._tested_until[rank] = number + min(usual_depth if depth is None else depth, DEEPEST)
        self._messages_read = messages
        self._tested_until = {rank: last for rank, last in self._tested_until.items() if last >= messages}
        return self._always_tested.union(self._tested_until)

    def _assign_keys(self) -> set[int]:
        """Gives each key its owners, and returns the ranks that must be tested whatever the index finds."""
        always_tested = set()
        for item in self.entries:
            if not item.is_on:
                continue
            if item.unkeyed:
                always_tested.add(item.rank)
            for key in item.keys:
                key.owners.append(item.rank)
                if not key.is_indexed:
                    always_tested.add(item.rank)
        return always_tested

    def _search_sources(self) -> dict[str, frozenset[Key]]:
        found = {}
        for source in {source for item in self.entries for source in item.sources}:
            hits = self.index.hits(self.macros.card_texts[source])
            found[source] = hits
            self._always_tested.update(
                rank for key in hits for rank in key.owners if source in self.entries[rank].sources
            )
        return found
