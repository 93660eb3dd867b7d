"""Cuts records' source data down to what the hosts need, for a request.

The engine sees a request's records as they are, in this process and in the worker alike. What any host
needs is kept, so that one request can be replayed under each.
"""

from dataclasses import replace
from typing import Any, TypeVar
from weakref import WeakKeyDictionary

from studio.hosts.registry import HOSTS
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.project.library import Library

R = TypeVar("R", Book, Card, Chat, Entry, Message)


class EngineRecords:
    """Gives the same copy of a record for as long as it is unchanged, so that the worker is sent it once."""

    def __init__(self) -> None:
        self._copies: dict[bool, dict[str, tuple[Any, Any]]] = {False: {}, True: {}}
        self._lorebooks: dict[tuple[str, bool], tuple[Lorebook, Lorebook]] = {}

    def record(self, record: R, *, is_in_card: bool = False) -> R:
        copies = self._copies[is_in_card]
        known: tuple[R, R] | None = copies.get(record.id)
        if known is None or known[0] is not record:
            needed: dict[str, Any] = {}
            for host in HOSTS.values():
                needed |= host.source_data(record, is_in_card=is_in_card)
            copy = record if needed == record.carried else replace(record, carried=needed)
            known = copies[record.id] = record, copy
        return known[1]

    def lorebook(self, lorebook: Lorebook, *, is_in_card: bool) -> Lorebook:
        key = lorebook.book.id, is_in_card
        if key not in self._lorebooks or self._lorebooks[key][0] is not lorebook:
            book = self.record(lorebook.book, is_in_card=is_in_card)
            entries = tuple([self.record(entry, is_in_card=is_in_card) for entry in lorebook.entries])
            self._lorebooks[key] = lorebook, Lorebook(book, entries, lorebook.folders)
        return self._lorebooks[key][1]


_BY_LIBRARY: WeakKeyDictionary[Library, EngineRecords] = WeakKeyDictionary()


def engine_records(library: Library) -> EngineRecords:
    return _BY_LIBRARY.setdefault(library, EngineRecords())
