"""Which entry's text can fire which on one card's turns, with no chat at all."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry, LoadedLore, logic_holds
from studio.engine.runtime import Runtime

RECURSION_IS_OFF = "Recursion is off, so no entry’s text fires another."
# A varying text holds these as written. Only a choice shows the words that it may print.
_VALUE_MACRO = re.compile(r"\{\{(?:(?:random|pick)::|[^{}]*\}\})")


class Link(NamedTuple):
    """One entry's text can fire another."""

    source: str
    target: str
    key: str  # the first of the target's keys that matches, with macros expanded
    conditional: bool = False  # it needs secondary keys that this text does not hold, or is `by_macro`
    by_macro: bool = False  # the text holds the key only on the turns when a macro prints it


class Mention(NamedTuple):
    """Another entry's key in a text as it is written, in code points."""

    start: int
    end: int
    entry_id: str
    key: str
    obstacle: str = ""  # a sentence on why this does not fire that entry; empty if it does


class LinkRules:
    """Finds the links among the entries that a host has loaded for one card."""

    def __init__(self, lore: LoadedLore, runtime: Runtime) -> None:
        self.lore, self._runtime = lore, runtime
        self._by_id = {item.entry.id: item for item in lore.entries}
        self.entry_ids = [item.entry.id for item in lore.entries if item.is_on]
        keys = (key for item in lore.entries if item.is_on for key in item.keys if not key.is_indexed)
        # A key that matches where there is no text at all owes nothing to any entry.
        self._unindexed = [key for key in dict.fromkeys(keys) if not self.holds("", key)]

    def links(self, entry_id: str | None = None) -> Iterator[Link]:
        """Yields at most one link from each entry to each other. An id limits them to that entry's."""
        for source, target, key in self._matches(self.sources(), entry_id):
            if not self._target_obstacle(target):
                holds = self._secondary_holds(target, source.text)
                if holds is not False:
                    fixed = self.lore.varying(source).text
                    by_macro = fixed is not None and not self.holds(fixed, key)
                    yield Link(source.entry.id, target.entry.id, key.text, by_macro or not holds, by_macro)

    def sources(self) -> Iterator[LoadedEntry]:
        """Yields the entries whose text can fire others."""
        return (item for item in self.lore.entries if not self._source_obstacle(item))

    def targets(self) -> Iterator[LoadedEntry]:
        """Yields the entries that recursion can fire."""
        return (item for item in self.lore.entries if item.is_on and not self._target_obstacle(item))

    def idle_links(self) -> Iterator[Link]:
        """Yields a link where a text holds an entry's key, but a rule or setting keeps it from firing."""
        for source, target, key in self._matches(item for item in self.lore.entries if item.is_on):
            if self._obstacle(source, target):
                yield Link(source.entry.id, target.entry.id, key.text)

    def mentions(self, entry_id: str, text: str) -> Iterator[Mention]:
        """The text is that entry's as it is written, with its macros and decorators."""
        if (source := self._by_id.get(entry_id)) is None:
            return
        before = self.lore.text_before
        # A key inside a comment or a decorator is gone by the time of the scan.
        for key in self.keys_in(text) & self._keys_of(source):
            found = key.spans_in(before + text)
            spans = [(max(start - len(before), 0), end - len(before)) for start, end in found]
            for target in (self.lore.entries[rank] for rank in set(key.owners) if rank != source.rank):
                about = target.entry.id, key.text, self._obstacle(source, target)
                yield from (Mention(start, end, *about) for start, end in spans if start < end)

    def catches(self, entry_id: str, phrase: str) -> bool:
        """Tells whether one of the entry's primary keys matches in the phrase, switched on or not."""
        keys = self._by_id[entry_id].keys if entry_id in self._by_id else ()
        return any(key.is_in(self.lore.text_before + phrase) for key in keys)

    def holds(self, text: str, key: LoadedKey) -> bool:
        return self.lore.holds(text, key, self.lore.text_before)

    def keys_in(self, text: str) -> set[LoadedKey]:
        """Returns the primary keys that match in an entry's text."""
        self._runtime.checkpoint()
        likely = (*self.lore.index.hits(text), *self._unindexed)
        return {key for key in likely if key.owners and (key.is_settled_by_index or self.holds(text, key))}

    def _keys_of(self, source: LoadedEntry) -> set[LoadedKey]:
        is_fixed = self.lore.varying(source).text is None
        return self.keys_in(source.text if is_fixed else _VALUE_MACRO.sub(" ", source.text))

    def _matches(
        self, sources: Iterable[LoadedEntry], end_id: str | None = None
    ) -> Iterator[tuple[LoadedEntry, LoadedEntry, LoadedKey]]:
        end = self._by_id.get(end_id or "")
        for source in sources:
            found = self._keys_of(source)
            if end_id is None or source is end:
                ranks = sorted({rank for key in found for rank in key.owners if rank != source.rank})
            else:
                ranks = [end.rank] if end and end.is_on and not found.isdisjoint(end.keys) else []
            for rank in ranks:
                target = self.lore.entries[rank]
                yield source, target, next(key for key in target.keys if key in found)

    def _secondary_holds(self, target: LoadedEntry, text: str) -> bool | None:
        """Returns None if the secondary keys would hold with the right words elsewhere in the scan."""
        keys = target.secondary
        if not keys or logic_holds(target.logic, [key is not None and self.holds(text, key) for key in keys]):
            return True
        return None if logic_holds(target.logic, [key is not None for key in keys]) else False

    def _obstacle(self, source: LoadedEntry, target: LoadedEntry) -> str:
        obstacle = self._source_obstacle(source) or self._target_obstacle(target)
        if not obstacle and self._secondary_holds(target, source.text) is False:
            return "That entry’s secondary keys block it."
        return obstacle

    def _source_obstacle(self, item: LoadedEntry) -> str:
        if not self.lore.is_recursive:
            return RECURSION_IS_OFF
        if not item.is_on or self.lore.is_barred(item):
            return "This entry never reaches the prompt, so its text fires nothing."
        prevented = "This entry’s text is set not to fire others." if item.prevents_recursion else ""
        return self.lore.why_text_is_unscanned(item) or prevented

    def _target_obstacle(self, item: LoadedEntry) -> str:
        if item.is_constant:
            return "That entry is constant, and needs no key."
        if item.excludes_recursion and self.lore.recursion_is_on:
            return "That entry is set to fire from the chat only."
        if self.lore.is_barred(item) or not self.lore.depth_for(item) > 0:
            return "That entry’s rules keep it from firing here."
        return ""
