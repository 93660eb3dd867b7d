"""Keeps a copy of a request's records in the worker, so that only changed ones cross the pipe.

Records are immutable, so the same object means the same content. Each goes by the `id()` of the client's
object, which the client keeps alive for as long as the worker holds its copy.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

from studio.engine.request import BoundBook, ReplayRequest
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.record import Record


@dataclass(frozen=True)
class _BookOutline:
    shell: BoundBook  # with no entries or folders
    entries: list[int]
    folders: list[int]


@dataclass(frozen=True)
class Outline:
    shell: ReplayRequest  # with no books, cards or messages
    books: list[_BookOutline]
    cards: list[int]
    messages: list[int]


def outline(request: ReplayRequest) -> tuple[Outline, dict[int, Record]]:
    """The request with numbers in place of its records, and those records."""
    records: dict[int, Record] = {}

    def numbers(items: Sequence[Record]) -> list[int]:
        found = list(map(id, items))
        records.update(zip(found, items, strict=True))
        return found

    books = [
        _BookOutline(
            replace(bound, lorebook=Lorebook(replace(bound.lorebook.book, carried={}))),
            numbers(bound.lorebook.entries),
            numbers(bound.lorebook.folders),
        )
        for bound in request.books
    ]
    shell = replace(request, books=(), cards=(), messages=())
    return Outline(shell, books, numbers(request.cards), numbers(request.messages)), records


def without_carried(record: Record) -> Record:
    if isinstance(record, Book | Card | Entry | Message) and record.carried:
        return replace(record, carried={})
    return record


class Mirror:
    """The worker's side."""

    def __init__(self) -> None:
        self._records: dict[int, Any] = {}

    def drop(self, numbers: Iterable[int]) -> None:
        for number in numbers:
            del self._records[number]

    def store(self, records: Iterable[tuple[int, Record]]) -> None:
        self._records.update(records)

    def request(self, outlined: Outline) -> ReplayRequest:
        def records(numbers: list[int]) -> tuple[Any, ...]:
            return tuple(map(self._records.__getitem__, numbers))

        books = tuple(
            replace(
                book.shell,
                lorebook=Lorebook(book.shell.lorebook.book, records(book.entries), records(book.folders)),
            )
            for book in outlined.books
        )
        return replace(
            outlined.shell, books=books, cards=records(outlined.cards), messages=records(outlined.messages)
        )
