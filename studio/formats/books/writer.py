"""Writes a book, whichever format is to hold it."""

from collections.abc import Sequence
from itertools import count
from typing import Any

from studio.common.errors import StudioError
from studio.formats.books.dialects import DISPLAY_INDEX, EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.books.extension import exchange_unknown_fields, ours_in, set_ours
from studio.formats.books.folders import MARKS, write_marks
from studio.formats.books.numbering import card_ids, map_keys
from studio.formats.books.reader import BOOK_VALUES, shown_order
from studio.formats.codec import Export, NoticeCollector
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.entry import Entry

_KNOWN = ("name", *BOOK_VALUES, EXTENSIONS, "entries", "originalData")


def lone_book(export: Export) -> Lorebook:
    """Returns the book of an export to a format that holds nothing else."""
    if export.lorebook is None:
        raise StudioError(
            f"The card “{export.card.name}” has no lorebook to export."
            if export.card
            else "There is no lorebook to export."
        )
    return export.lorebook


def write_book(lorebook: Lorebook, target: Target, notices: NoticeCollector) -> dict[str, Any]:
    book = lorebook.book
    book_marks, entry_marks = write_marks(lorebook)
    shell = book.carried.get("shell", {})
    ours = {key: raw for key, raw in ours_in(shell).items() if key not in MARKS}
    document = (
        _home_shell(book, target) if target.is_home_of(book.carried) else _new_shell(book, target, ours)
    )
    for key, fits in BOOK_VALUES.items():
        if book.values.get(key) is not None:
            document[key] = book.values[key]
        elif fits(document.get(key)):
            del document[key]
    document["entries"] = _write_entries(lorebook, entry_marks, target, notices)
    is_in_original = "originalData" in document and not ours_in(shell)
    if not (is_in_original and book_marks == ours_in(document["originalData"])):
        set_ours(document, {**ours, **book_marks})
    return document


def written_name(book: Book) -> str:
    """Returns the name inside its file, until the user gives the book another."""
    inside = book.carried.get("shell", {}).get("name")
    return inside if isinstance(inside, str) and inside.strip() and not _is_renamed(book) else book.name


def _is_renamed(book: Book) -> bool:
    return book.name != book.carried.get("name")


def _home_shell(book: Book, target: Target) -> dict[str, Any]:
    document = dict(book.carried["shell"])
    # World Info goes by its file's name.
    if _is_renamed(book) and ("name" in document or target.dialect is not WORLD_INFO):
        document["name"] = book.name
    return document


def _new_shell(book: Book, target: Target, ours: dict[str, Any]) -> dict[str, Any]:
    shell = book.carried.get("shell", {})
    unknown = {key: raw for key, raw in shell.items() if key not in _KNOWN}
    unknown = exchange_unknown_fields(unknown, ours, book.carried.get("family", ""), target.dialect.family)
    extensions = object_at(shell, EXTENSIONS)
    document: dict[str, Any] = {}
    if target.dialect is not WORLD_INFO or "name" in shell:
        document["name"] = written_name(book)
    document |= {key: book.values[key] for key in BOOK_VALUES if book.values.get(key) is not None}
    if target.dialect is not WORLD_INFO or extensions:
        document[EXTENSIONS] = extensions
    return document | {key: raw for key, raw in unknown.items() if key not in _KNOWN}


def _write_entries(
    lorebook: Lorebook, marks: dict[str, dict[str, Any]], target: Target, notices: NoticeCollector
) -> dict[str, Any] | list[Any]:
    shown = lorebook.entries_in_tree_order()
    entries = sorted(shown, key=lambda entry: entry.carried.get("at", float("inf")))
    if target.dialect is WORLD_INFO:
        ids = [entry.uid for entry in entries]
    else:
        # V2 wants numbers, but a book that came with other ids goes back with them.
        ids = card_ids(
            entries, notices, numbers_only=not (target.is_v3 or target.is_home_of(lorebook.book.carried))
        )
    display = _display_indexes(entries, shown, target)
    written = []
    for index, entry in enumerate(entries):
        changes: dict[str, Any] = {UID.name: ids[index]}
        if display[index] is not None or "shown" in entry.carried:
            changes[DISPLAY_INDEX.name] = display[index]
        if marks[entry.id].get("enabled"):
            changes[fields.DISABLED.name] = True
        written.append(write_entry(entry, changes, marks[entry.id], index, target, notices))
    return dict(zip(map_keys(entries), written, strict=True)) if target.dialect is WORLD_INFO else written


def _display_indexes(entries: Sequence[Entry], shown: Sequence[Entry], target: Target) -> list[Any]:
    """Keeps the indexes that the entries came with, unless they no longer give the tree's order."""
    indexes = [entry.carried.get("shown") for entry in entries]
    after = count(int(max((index for index in indexes if index is not None), default=-1)) + 1)
    for at, entry in enumerate(entries):
        if indexes[at] is None and not target.is_home_of(entry.carried):
            indexes[at] = at if entry.carried.keys() - {"ours"} else max(at, next(after))
    if all(entries[at] is entry for at, entry in zip(shown_order(indexes), shown, strict=True)):
        return indexes
    places = {entry.id: place for place, entry in enumerate(shown)}
    return [places[entry.id] for entry in entries]
