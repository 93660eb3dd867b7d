"""All the lore that terva would load beside one card."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from math import inf

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats.terva.entry import ENCODING_ERROR, FILE_NAME, TervaEntry, as_file, card_fault, in_card
from studio.formats.terva.layout import discovery_key, lay_out
from studio.hosts.terva.keys import JOINT, Key, KeyIndex
from studio.hosts.terva.settings import discover, settle
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.tokens.tokenizer import utf8_length


@dataclass(eq=False, slots=True)
class LoadedEntry:
    entry: Entry
    bound: BoundBook
    lore: TervaEntry
    name: str
    is_in_card: bool
    is_loaded: bool
    place: int  # in discovery order
    cost: int
    depth: int
    keys: tuple[Key, ...] = ()
    secondary: tuple[Key, ...] = ()
    row: int = 0


class TervaLore:
    def __init__(self, request: ReplayRequest, card: Card) -> None:
        self.card = card
        self.discovery = discover(request.books, card, request.profile)
        self.settings = settle(self.discovery, request.profile)
        self.index = KeyIndex(self.settings.whole_words)
        self.rules: list[LoadedEntry] = []
        self.card_fault: tuple[Entry, str] | None = None
        for bound in self.discovery.folders:
            self._add(bound, _files(bound), loads=not self.discovery.is_untrusted(bound))
        if own := self.discovery.in_card:
            self._add_card(own, request.persona.name)
        self.constants = [rule for rule in self.rules if rule.is_loaded and rule.lore.constant]
        self.prefix_tokens = sum(rule.cost for rule in self.constants)
        # A key with the joint in it can match across two messages, which the index does not see.
        self.unindexed = {
            rule.place
            for rule in self.rules
            if rule.keys and JOINT in "".join((*rule.lore.keys, *rule.lore.secondary_keys))
        }

    @property
    def prefix(self) -> str:
        blocks = (
            render(rule for rule in self.constants if rule.is_in_card is side) for side in (False, True)
        )
        return "\n\n".join(filter(None, blocks))

    def _add_card(self, bound: BoundBook, user: str) -> None:
        entries = bound.lorebook.entries_in_tree_order()
        spelled = [(entry, bound.spellings.get(entry.id, {})) for entry in entries]
        spelled.sort(key=lambda pair: pair[1].get("at", inf))
        faults = ((entry, fault) for entry, spelling in spelled if (fault := card_fault(entry, spelling)))
        self.card_fault = next(faults, None)
        read = ((entry, in_card(entry, spelling, self.card.name, user), "") for entry, spelling in spelled)
        self._add(bound, read, loads=self.card_fault is None)

    def _add(self, bound: BoundBook, read: Iterable[tuple[Entry, TervaEntry, str]], *, loads: bool) -> None:
        lorebook, settings, key_for = bound.lorebook, self.settings, self.index.key
        for entry, lore, path in read:
            is_in_card = bound is self.discovery.in_card
            is_skipped = lorebook.is_shut_off(entry) or (entry.values.get(ENCODING_ERROR) and not is_in_card)
            rule = LoadedEntry(
                entry,
                bound,
                lore,
                name=path or f"{lorebook.book.name}.{entry.uid}",
                is_in_card=is_in_card,
                is_loaded=loads and lore.enabled and lore.is_complete and not is_skipped,
                place=len(self.rules),
                cost=utf8_length(lore.content) // 4,
                depth=lore.scan_depth or settings.depth,
            )
            self.rules.append(rule)
            if rule.is_loaded and not lore.constant:
                case_sensitive = lore.case_sensitive or settings.case_sensitive
                rule.keys = tuple([key_for(text, case_sensitive) for text in lore.keys])
                rule.secondary = tuple([key_for(text, case_sensitive) for text in lore.secondary_keys])
                for key in rule.keys:
                    key.owners.append(rule.place)


def render(rules: Iterable[LoadedEntry]) -> str:
    """`rules` come in the order that settles ties."""
    printed = sorted(rules, key=lambda rule: (rule.lore.position == "after", rule.lore.order))
    return "<lore>\n" + "\n\n".join(rule.lore.content for rule in printed) + "\n</lore>" if printed else ""


def _files(bound: BoundBook) -> Iterator[tuple[Entry, TervaEntry, str]]:
    entries = bound.lorebook.entries
    paths = lay_out(bound.lorebook, portable=not any(FILE_NAME in entry.values for entry in entries))
    for entry in sorted(entries, key=lambda entry: discovery_key(paths[entry.id])):
        yield entry, as_file(entry.values), paths[entry.id] if FILE_NAME in entry.values else ""
