"""All the lore that Agnai would hold beside one card."""

from collections.abc import Mapping
from functools import cached_property
from typing import Any

from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.apps.agnai import FEATURES
from studio.formats.apps.agnai_keys import is_word
from studio.formats.apps.agnai_rows import AS_IMPORTED, card_fields, in_card_order, memory_row, spelling_of
from studio.formats.books.entry_layout import PRIORITY
from studio.hosts.agnai.importing import UNSAID, Memory, from_book, from_card
from studio.hosts.agnai.keys import AgnaiIndex, Key
from studio.hosts.agnai.macros import expand_names
from studio.hosts.agnai.settings import budget_of, depth_of
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.tokens.catalog import load_tokenizer
from studio.tokens.tokenizer import Tokenizer

_ENTRIES_PER_CHECKPOINT = 200
_DROPPED = Memory((), "", enabled=False, priority=0, weight=0)


class ScanEntry(LoadedEntry):
    keys: list[Key]
    features = FEATURES
    case_sensitive, whole_words = False, True

    def __init__(self, entry: Entry, bound: BoundBook, memory: Memory | None, lore: "AgnaiLore") -> None:
        self.entry, self.lorebook, self.tier = entry, bound.lorebook, bound.tier
        self.rank, self.is_dropped = len(lore.entries), memory is None
        keywords, text, enabled, self.priority, self.weight = memory or _DROPPED
        self.is_on = enabled and not bound.lorebook.is_shut_off(entry)
        self.text = expand_names(lore.card.name, lore.user, text)
        self.keys = lore.index.keys(keywords, False, True)
        # This is the one way to have an entry always on in Agnai.
        self.is_constant = bool(entry.get(fields.CONSTANT)) and any(key.matches_any_word for key in self.keys)

    @property
    def precedence(self) -> tuple[Field[Any], float]:
        is_own = self.priority != self.weight or self.entry.get(fields.PRIORITY) is not None
        return fields.PRIORITY if is_own else fields.ORDER, self.priority


class AgnaiLore(LoadedLore):
    entries: list[ScanEntry]
    by_row: Mapping[int, ScanEntry]
    index: AgnaiIndex
    recursion_is_on = False
    scans_names = True

    def __init__(self, request: ReplayRequest, card: Card, runtime: Runtime) -> None:
        self.card, self.user, self._runtime = card, request.persona.name, runtime
        self._profile = request.profile
        self.depth, self.budget = depth_of(request.profile), budget_of(request.profile)
        self.index, self.entries = AgnaiIndex(is_word), []
        books: dict[str, BoundBook] = {}
        for bound in request.books:
            if bound.card_id in (None, card.id):
                books.setdefault(bound.lorebook.book.id, bound)
        if own := books.pop(card.book_id or "", None):
            for entry in in_card_order(own.lorebook):
                self._add(entry, own, _as_imported(entry) or from_card(card_fields(entry)))
        self.has_priorities_from_order = any(
            item.priority != UNSAID
            and item.precedence[0] is fields.ORDER
            and spelling_of(item.entry).keys().isdisjoint((PRIORITY, AS_IMPORTED))
            for item in self.entries
        )
        self.memory_books = [bound.lorebook for bound in books.values()]
        for bound in books.values():
            for entry in bound.lorebook.entries_in_tree_order():
                self._add(entry, bound, _as_imported(entry) or from_book(memory_row(entry)))

    @cached_property
    def tokenizer(self) -> Tokenizer:
        return load_tokenizer(self._profile.tokenizer)

    def cost(self, item: ScanEntry) -> int:
        """Counts its text and the newline after it."""
        counts: dict[str, int] = self._runtime.memo(f"with newline/{self.tokenizer.name}")
        if item.text not in counts:
            counts[item.text] = self.tokenizer.count(item.text + "\n")
        return counts[item.text]

    def depth_for(self, item: ScanEntry) -> float:
        return self.depth

    def _add(self, entry: Entry, bound: BoundBook, memory: Memory | None) -> None:
        if not len(self.entries) % _ENTRIES_PER_CHECKPOINT:
            self._runtime.checkpoint()
        self.entries.append(item := ScanEntry(entry, bound, memory, self))
        for key in item.keys if item.is_on else ():
            key.owners.append(item.rank)


def _as_imported(entry: Entry) -> Memory | None:
    row = spelling_of(entry).get(AS_IMPORTED)
    return Memory(*row) if row else None
