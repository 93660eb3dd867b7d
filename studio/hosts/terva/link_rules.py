"""Which entry's text can fire which, by terva's rules."""

from collections.abc import Iterable, Iterator

from studio.engine import link_rules
from studio.engine.link_rules import Link, LinkRules, LinkSource, LinkTarget, Mention
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.terva.golang import valid
from studio.hosts.terva.keys import Key
from studio.hosts.terva.loaded_lore import LoadedEntry, TervaLore
from studio.hosts.terva.scan import logic_holds
from studio.lore.card import Card
from studio.lore.fields import Logic

_RULES_PER_CHECKPOINT = 200


class TervaLinkRules(LinkRules):
    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime) -> None:
        self._collection = collection = TervaLore(request, card)
        self._runtime = runtime
        self._rules = {rule.entry.id: rule for rule in collection.rules}
        self.entry_ids = [rule.entry.id for rule in collection.rules if rule.is_loaded]
        self.recursive = collection.settings.recursive

    def links(self, entry_id: str | None = None) -> Iterator[Link]:
        sources = (rule for rule in self._collection.rules if not self._source_obstacle(rule))
        for source, target, found in self._matches(sources, entry_id):
            if not _target_obstacle(target, found):
                yield _link(source, target, found, conditional=not _holds(target, found))

    def sources(self) -> Iterator[LinkSource]:
        for rule in self._collection.rules:
            self._runtime.checkpoint()
            if not self._source_obstacle(rule):
                found = self._collection.index.hits(rule.lore.content)
                yield LinkSource(rule.entry.id, found, found, found.__contains__)

    def targets(self) -> Iterator[LinkTarget]:
        for rule in self._collection.rules:
            if rule.keys and not rule.lore.exclude_recursion:
                yield LinkTarget(rule.entry.id, rule.keys, rule.secondary, Logic[rule.lore.logic.upper()])

    def idle_links(self) -> Iterator[Link]:
        for source, target, found in self._matches(rule for rule in self._collection.rules if rule.is_loaded):
            if self._source_obstacle(source) or _target_obstacle(target, found):
                yield _link(source, target, found, conditional=False)

    def mentions(self, entry_id: str, text: str) -> Iterator[Mention]:
        rules = self._collection.rules
        source = self._rules.get(entry_id)
        if source is None:
            return
        found, text = self._collection.index.hits(source.lore.content), valid(text)
        for key in found:
            for target in (rules[place] for place in set(key.owners) if place != source.place):
                obstacle = self._source_obstacle(source) or _target_obstacle(target, found)
                yield from (Mention(*span, target.entry.id, key.text, obstacle) for span in key.spans(text))

    def catches(self, entry_id: str, phrase: str) -> bool:
        if (rule := self._rules.get(entry_id)) is None:
            return False
        settings = self._collection.settings
        manner = rule.lore.case_sensitive or settings.case_sensitive, settings.whole_words
        return any(Key(text, *manner).is_in(phrase) for text in rule.lore.keys)

    def _matches(
        self, sources: Iterable[LoadedEntry], end_id: str | None = None
    ) -> Iterator[tuple[LoadedEntry, LoadedEntry, frozenset[Key]]]:
        end = self._rules.get(end_id or "")
        for number, source in enumerate(sources):
            if not number % _RULES_PER_CHECKPOINT:
                self._runtime.checkpoint()
            found = self._collection.index.hits(source.lore.content)
            if end_id is None or source is end:
                places = sorted({place for key in found for place in key.owners if place != source.place})
            else:
                places = [end.place] if end and not found.isdisjoint(end.keys) else []
            for place in places:
                yield source, self._collection.rules[place], found

    def _source_obstacle(self, rule: LoadedEntry) -> str:
        if not self.recursive:
            return link_rules.RECURSION_IS_OFF
        if not rule.is_loaded:
            return link_rules.SOURCE_IS_OFF
        if rule.lore.constant:
            return "terva does not search the text of an entry that is always on."
        return link_rules.SOURCE_PREVENTS if rule.lore.prevent_recursion else ""


def _link(source: LoadedEntry, target: LoadedEntry, found: frozenset[Key], *, conditional: bool) -> Link:
    key = next(key for key in target.keys if key in found)
    return Link(source.entry.id, target.entry.id, key.text, conditional)


def _target_obstacle(rule: LoadedEntry, found: frozenset[Key]) -> str:
    if rule.lore.exclude_recursion:
        return link_rules.TARGET_EXCLUDES
    could_hold = _holds(rule, found) or logic_holds(rule, [True] * len(rule.secondary))
    return "" if could_hold else link_rules.SECONDARY_FORBIDS


def _holds(rule: LoadedEntry, found: frozenset[Key]) -> bool:
    return not rule.secondary or logic_holds(rule, [key in found for key in rule.secondary])
