"""Which entry's text can fire which, by SillyTavern's rules."""

from collections.abc import Iterable, Iterator
from functools import partial

from studio.engine import link_rules
from studio.engine.link_rules import Link, LinkRules, LinkSource, LinkTarget, Mention
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.keys import Haystack, Key
from studio.hosts.sillytavern.scan.matcher import logic_holds
from studio.hosts.sillytavern.scan.ranking import rank_entries
from studio.hosts.sillytavern.scan.scan_text import ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.lore.card import Card

# What precedes an entry's text in a scan, so `^` means here what it means there.
_BEFORE = "\x01\n\x01"
_RULES_PER_CHECKPOINT = 200


class SillyTavernLinkRules(LinkRules):
    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime) -> None:
        settings = ScanSettings(request.profile)
        ranked = rank_entries(request.books, card.id, settings.strategy)
        rows = {each.entry.id: row for row, each in enumerate(ranked)}
        self._lore = lore = SpeakerLore(card, ranked, rows, ChatText((), False), request, runtime)
        self._rows, self._runtime = rows, runtime
        self.entry_ids = [rule.entry.id for rule in lore.rules if rule.is_on]
        # A second delay level brings a recursion pass about, whatever the setting.
        self.recursive = (settings.recursive or len(lore.levels) > 1) and not 0 < settings.most_passes <= 1
        keys = (key for rule in lore.rules if rule.is_on for key in rule.keys)
        unindexed = dict.fromkeys(key for key in keys if not key.is_indexed)
        # A key that matches where there is no text at all owes nothing to any entry.
        self._unindexed = [key for key in unindexed if not key.find(Haystack(_BEFORE))]

    def links(self, entry_id: str | None = None) -> Iterator[Link]:
        sources = (rule for rule in self._lore.rules if not self._source_obstacle(rule))
        for source, target, key in self._matches(sources, entry_id):
            if not self._target_obstacle(target):
                holds = self._secondary_holds(target, source.text) if target.secondary else True
                if holds is not False:
                    yield Link(source.entry.id, target.entry.id, key.text, holds is None)

    def sources(self) -> Iterator[LinkSource]:
        for rule in self._lore.rules:
            self._runtime.checkpoint()
            if not self._source_obstacle(rule):
                likely = self._lore.index.hits(rule.text).keys
                yield LinkSource(rule.entry.id, self._keys_in(rule.text), likely, partial(_holds, rule.text))

    def targets(self) -> Iterator[LinkTarget]:
        for rule in self._lore.rules:
            if rule.is_on and not self._target_obstacle(rule):
                is_indexed = all(key.is_indexed for key in rule.secondary if key)
                yield LinkTarget(rule.entry.id, rule.keys, rule.secondary, rule.logic, is_indexed)

    def idle_links(self) -> Iterator[Link]:
        for source, target, key in self._matches(rule for rule in self._lore.rules if rule.is_on):
            if self._obstacle(source, target):
                yield Link(source.entry.id, target.entry.id, key.text)

    def mentions(self, entry_id: str, text: str) -> Iterator[Mention]:
        if entry_id not in self._rows:
            return
        rules = self._lore.rules
        source, haystack = rules[self._rows[entry_id]], Haystack(_BEFORE + text)
        # A key inside a comment or a decorator is gone by the time of the scan.
        for key in self._keys_in(text) & self._keys_in(source.text):
            spans = [(max(start - len(_BEFORE), 0), end - len(_BEFORE)) for start, end in key.spans(haystack)]
            for target in (rules[rank] for rank in set(key.owners) if rank != source.rank):
                obstacle = self._obstacle(source, target)
                yield from (
                    Mention(*at, target.entry.id, key.text, obstacle) for at in spans if at[0] < at[1]
                )

    def catches(self, entry_id: str, phrase: str) -> bool:
        keys = self._lore.rules[self._rows[entry_id]].keys if entry_id in self._rows else ()
        return any(key.find(Haystack(_BEFORE + phrase)) for key in keys)

    def _matches(
        self, sources: Iterable[LoadedEntry], end_id: str | None = None
    ) -> Iterator[tuple[LoadedEntry, LoadedEntry, Key]]:
        end = self._lore.rules[self._rows[end_id]] if end_id in self._rows else None
        for number, source in enumerate(sources):
            if not number % _RULES_PER_CHECKPOINT:
                self._runtime.checkpoint()
            found = self._keys_in(source.text)
            if end_id is None or source is end:
                ranks = sorted({rank for key in found for rank in key.owners if rank != source.rank})
            else:
                ranks = [end.rank] if end and end.is_on and not found.isdisjoint(end.keys) else []
            for rank in ranks:
                target = self._lore.rules[rank]
                yield source, target, next(key for key in target.keys if key in found)

    def _keys_in(self, text: str) -> set[Key]:
        """Primary keys, and some others."""
        haystack = Haystack(_BEFORE + text)
        likely: Iterable[Key] = (*self._lore.index.hits(text).keys, *self._unindexed)
        return {key for key in likely if key.owners and (key.is_settled_by_index or key.find(haystack))}

    def _secondary_holds(self, target: LoadedEntry, text: str) -> bool | None:
        """None if it would with the right words elsewhere in the scan."""
        haystack = Haystack(_BEFORE + text)
        found = [key is not None and key.find(haystack) is not None for key in target.secondary]
        if logic_holds(target.logic, found):
            return True
        return None if logic_holds(target.logic, [key is not None for key in target.secondary]) else False

    def _obstacle(self, source: LoadedEntry, target: LoadedEntry) -> str:
        obstacle = self._source_obstacle(source) or self._target_obstacle(target)
        if not obstacle and target.secondary and self._secondary_holds(target, source.text) is False:
            return link_rules.SECONDARY_FORBIDS
        return obstacle

    def _source_obstacle(self, rule: LoadedEntry) -> str:
        if not self.recursive:
            return link_rules.RECURSION_IS_OFF
        if not rule.is_on or rule.barred or rule.forbidden:
            return link_rules.SOURCE_IS_OFF
        return link_rules.SOURCE_PREVENTS if rule.prevents_recursion else ""

    def _target_obstacle(self, rule: LoadedEntry) -> str:
        settings = self._lore.settings
        if rule.unkeyed:
            return link_rules.TARGET_IS_CONSTANT
        if rule.excludes_recursion and settings.recursive:
            return link_rules.TARGET_EXCLUDES
        depth = settings.depth if rule.scan_depth is None else rule.scan_depth
        return link_rules.TARGET_IS_BARRED if rule.barred or rule.forbidden or not depth > 0 else ""


def _holds(text: str, key: Key) -> bool:
    return key.find(Haystack(_BEFORE + text)) is not None
