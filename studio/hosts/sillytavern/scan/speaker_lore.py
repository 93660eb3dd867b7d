"""The books as one character's turns see them: ranked, read and indexed."""

from collections.abc import Mapping, Sequence

from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.generation.macros import Macros
from studio.hosts.sillytavern.scan.entries import EntryLoader
from studio.hosts.sillytavern.scan.index import KeyIndex
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.ranking import Ranked
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.lore.card import Card

_RULES_PER_CHECKPOINT = 500


class SpeakerLore:
    def __init__(
        self,
        card: Card,
        ranked: Sequence[Ranked],
        rows: Mapping[str, int],
        chat: ChatText,
        request: ReplayRequest,
        runtime: Runtime,
    ) -> None:
        self.card = card
        self.chat = chat
        self.settings = ScanSettings(request.profile)
        self.macros = Macros(card, request.persona, request.cards)
        self.index = KeyIndex(runtime)
        reader = EntryLoader(self.settings, self.macros, self.index, card.file_name or card.name)
        self.rules = []
        for rank, each in enumerate(ranked):
            if not rank % _RULES_PER_CHECKPOINT:
                runtime.checkpoint()
            self.rules.append(reader.read(each, rank, rows[each.entry.id]))
        self.rule_by_row = {rule.row: rule for rule in self.rules}
        self.levels = sorted(
            {rule.recursion_level for rule in self.rules if rule.recursion_level is not None}
        )
        self.has_groups = any(rule.group for rule in self.rules)
        self._always_awake = self._assign_keys()
        self.source_keys = self._search_sources()
        self.last_said: dict[Key, int] = {}  # the index of the newest message that holds each key
        self._awake_until: dict[int, float] = {}  # by rank: the last turn whose scan reaches that message
        self._heard = 0

    def advance(self, messages: int) -> set[int]:
        """Reads on to a turn, and returns the ranks of the entries that its first pass must look at."""
        usual_depth = self.settings.depth
        for number in range(self._heard, messages):
            hits = self.index.hits(self.chat.lines[number])
            self.last_said.update(dict.fromkeys(hits.keys, number))
            for rank in hits.owners:
                depth = self.rules[rank].scan_depth
                self._awake_until[rank] = number + min(usual_depth if depth is None else depth, DEEPEST)
        self._heard = messages
        self._awake_until = {rank: last for rank, last in self._awake_until.items() if last >= messages}
        return self._always_awake.union(self._awake_until)

    def _assign_keys(self) -> set[int]:
        """Tells each key whom to wake, and returns those whom no search can wake."""
        always_awake = set()
        for rule in self.rules:
            if not rule.is_on:
                continue
            if rule.unkeyed:
                always_awake.add(rule.rank)
            for key in rule.keys:
                key.owners.append(rule.rank)
                if not key.is_indexed:
                    always_awake.add(rule.rank)
        return always_awake

    def _search_sources(self) -> dict[str, frozenset[Key]]:
        found = {}
        for source in {source for rule in self.rules for source in rule.sources}:
            hits = self.index.hits(self.macros.card_texts[source])
            found[source] = hits.keys
            self._always_awake.update(rank for rank in hits.owners if source in self.rules[rank].sources)
        return found
