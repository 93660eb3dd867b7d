"""All the lore that terva would load beside one card."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from math import inf

from studio.common.english import shortened
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.terva.card import card_spelling
from studio.formats.terva.entry import (
    ENCODING_ERROR,
    FILE_NAME,
    LOGIC_NAMES,
    TervaEntry,
    as_file,
    card_fault,
    in_card,
)
from studio.formats.terva.golang import is_word
from studio.formats.terva.layout import discovery_key, lay_out
from studio.formats.terva.lore_json import CASE_SENSITIVE, RECURSIVE, WHOLE_WORDS
from studio.hosts.terva.keys import JOINT, Key, TervaIndex
from studio.hosts.terva.settings import discover, settle
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.record import JsonObject
from studio.tokens.tokenizer import utf8_length

_ANYWHERE = Feature.ALWAYS_ON | Feature.SECONDARY_KEYS | Feature.LETTER_CASE | Feature.BOOK_SETTINGS
_IN_A_FILE = _ANYWHERE | Feature.RECURSION_SWITCHES | Feature.OWN_DEPTH
_IN_A_CARD = _ANYWHERE | Feature.MACROS
FEATURES = _IN_A_FILE | _IN_A_CARD
_ENTRIES_PER_CHECKPOINT = 200
_LOGICS = {name: logic for logic, name in LOGIC_NAMES.items()}


class ScanEntry(LoadedEntry):
    keys: list[Key]
    secondary: Sequence[Key] = ()

    def __init__(
        self, entry: Entry, bound: BoundBook, parsed: TervaEntry, path: str, lore: "TervaLore"
    ) -> None:
        self.entry, self.bound, self.lorebook, self.tier = entry, bound, bound.lorebook, bound.tier
        self.parsed, self._path, self.rank = parsed, path, len(lore.entries)
        self.is_in_card = bound is lore.discovery.in_card
        self.features = _IN_A_CARD if self.is_in_card else _IN_A_FILE
        self.text, self.is_constant, self.logic = parsed.content, parsed.constant, _LOGICS[parsed.logic]
        self.prevents_recursion, self.excludes_recursion = parsed.prevent_recursion, parsed.exclude_recursion
        self.case_sensitive = parsed.case_sensitive or lore.settings.case_sensitive
        self.whole_words = lore.settings.whole_words
        self.keys = lore.index.keys(parsed.keys, self.case_sensitive, self.whole_words)
        if parsed.secondary_keys:
            self.secondary = lore.index.keys(parsed.secondary_keys, self.case_sensitive, self.whole_words)
        self.cost, self.depth = utf8_length(parsed.content) // 4, parsed.scan_depth or lore.settings.depth

    @property
    def name(self) -> str:
        return self._path or super().name

    @property
    def label(self) -> str:
        """A lore file without a name goes by its path, as in terva."""
        return shortened(self._path) if self._path and not self.parsed.name else super().label


class TervaLore(LoadedLore):
    entries: list[ScanEntry]
    by_row: Mapping[int, ScanEntry]
    index: TervaIndex

    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime) -> None:
        self.card, self._runtime = card, runtime
        self.discovery = discover(request.books, card, request.profile)
        self.settings = settle(self.discovery, request.profile)
        self.recursion_is_on = self.settings.recursive
        self.index, self.entries = TervaIndex(is_word), []
        self.card_fault: tuple[Entry, str] | None = None
        for bound in self.discovery.folders:
            self._add(bound, _files(bound), loads=not self.discovery.is_untrusted(bound))
        if own := self.discovery.in_card:
            self._add_card(own, request.persona.name)
        self.constants = [item for item in self.entries if item.is_on and item.is_constant]
        self.keyed = [item for item in self.entries if item.is_on and not item.is_constant]
        self.prefix_tokens = sum(item.cost for item in self.constants)
        self.unindexed: set[int] = set()
        for item in self.keyed:
            for key in item.keys:
                key.owners.append(item.rank)
            # A key with the joint in it can match across two messages, which the index does not see.
            if JOINT in "".join((*item.parsed.keys, *item.parsed.secondary_keys)):
                self.unindexed.add(item.rank)

    @property
    def book_values(self) -> JsonObject:
        now = self.settings
        return {
            RECURSIVE.name: now.recursive,
            CASE_SENSITIVE.name: now.case_sensitive,
            WHOLE_WORDS.name: now.whole_words,
        }

    @property
    def prefix(self) -> str:
        blocks = (
            render(item for item in self.constants if item.is_in_card is side) for side in (False, True)
        )
        return "\n\n".join(filter(None, blocks))

    def depth_for(self, item: ScanEntry) -> float:
        return item.depth

    def why_text_is_unscanned(self, item: LoadedEntry) -> str:
        return "terva does not search the text of a constant entry." if item.is_constant else ""

    def _add_card(self, bound: BoundBook, user: str) -> None:
        spelled = [(entry, card_spelling(entry)) for entry in bound.lorebook.entries_in_tree_order()]
        spelled.sort(key=lambda pair: pair[1].get("at", inf))
        faults = ((entry, fault) for entry, spelling in spelled if (fault := card_fault(entry, spelling)))
        self.card_fault = next(faults, None)
        read = ((entry, in_card(entry, spelling, self.card.name, user), "") for entry, spelling in spelled)
        self._add(bound, read, loads=self.card_fault is None)

    def _add(self, bound: BoundBook, read: Iterable[tuple[Entry, TervaEntry, str]], *, loads: bool) -> None:
        for entry, parsed, path in read:
            if not len(self.entries) % _ENTRIES_PER_CHECKPOINT:
                self._runtime.checkpoint()
            self.entries.append(item := ScanEntry(entry, bound, parsed, path, self))
            is_unreadable = entry.values.get(ENCODING_ERROR) and not item.is_in_card
            is_skipped = is_unreadable or bound.lorebook.is_shut_off(entry)
            item.is_on = loads and parsed.enabled and parsed.is_complete and not is_skipped


def render(entries: Iterable[ScanEntry]) -> str:
    """The entries must come in the order that settles ties."""
    printed = sorted(entries, key=lambda item: (item.parsed.position == "after", item.parsed.order))
    return "<lore>\n" + "\n\n".join(item.text for item in printed) + "\n</lore>" if printed else ""


def _files(bound: BoundBook) -> Iterator[tuple[Entry, TervaEntry, str]]:
    entries = bound.lorebook.entries
    paths = lay_out(bound.lorebook, portable=not any(FILE_NAME in entry.values for entry in entries))
    for entry in sorted(entries, key=lambda entry: discovery_key(paths[entry.id])):
        yield entry, as_file(entry.values), paths[entry.id] if FILE_NAME in entry.values else ""
