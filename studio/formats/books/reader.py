"""Reads a book, whichever format holds it."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from studio.common.errors import NoticeKind
from studio.formats.books.cleaning import is_number
from studio.formats.books.dialects import CARD, DISPLAY_INDEX, LOOSE_BOOK, UID, WORLD_INFO, dialect_of
from studio.formats.books.entry_layout import own_priority
from studio.formats.books.entry_reader import EntryReading
from studio.formats.books.entry_writer import Target
from studio.formats.books.extension import ours_in
from studio.formats.books.folders import MARKS, read_tree
from studio.formats.books.numbering import settle_ids
from studio.formats.codec import FormatError, NoticeCollector, OpenedFile
from studio.formats.io.files import MAX_ENTRIES
from studio.formats.io.json_text import Repeating
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

BOOK_VALUES: dict[str, Callable[[Any], bool]] = {
    "description": lambda raw: isinstance(raw, str),
    "scan_depth": is_number,
    "token_budget": is_number,
    "recursive_scanning": lambda raw: isinstance(raw, bool),
}
_ENTRY_SIGNS = {"content", "key", "keys", "keysecondary", "uid", "insertion_order"}
_NOT_VALUES = (UID.name, DISPLAY_INDEX.name)


def holds_entries(entries: Any) -> bool:
    """Tells whether a list or map is empty or has lore in it. Feeds and logs have “entries” too."""
    items = entries.values() if isinstance(entries, dict) else entries
    return not items or any(isinstance(item, dict) and not _ENTRY_SIGNS.isdisjoint(item) for item in items)


def read_lone_book(source: OpenedFile, document: JsonObject, origin: Target, **carried: Any) -> Contents:
    lorebook = read_book(document, source.stem, origin, source.notices, **carried)
    return Contents(format=origin.format, lorebooks=(lorebook,))


def read_book(
    document: JsonObject, name: str, origin: Target, notices: NoticeCollector, **carried: Any
) -> Lorebook:
    """`carried` is whatever else the format wants back when it writes the book."""
    shell = {key: None if key == "entries" else raw for key, raw in document.items()}
    book = Book(
        name=name,
        values={key: shell[key] for key, fits in BOOK_VALUES.items() if key in shell and fits(shell[key])},
        carried={
            "format": origin.format,
            "family": origin.dialect.family,
            "name": name,
            "shell": shell,
            **carried,
        },
    )
    raws, keys = _listed(document.get("entries"), origin, notices)
    readings = [EntryReading(raw, dialect_of(raw, origin.dialect)) for raw in raws]
    had_ids = ["id" in raw or "uid" in raw for raw in raws]
    file_keys = settle_ids(readings, keys)
    shown = shown_order([reading.values.get(DISPLAY_INDEX.name) for reading in readings])
    marked = []
    for place, index in enumerate(shown):
        reading = readings[index]
        own_marks = {key: reading.ours.pop(key) for key in MARKS if key in reading.ours}
        kept = _carried(reading, index, origin, has_id=had_ids[index] or keys is not None)
        if (priority := own_priority(kept)) is not None:
            reading.values[fields.PRIORITY.name] = priority
        entry = Entry(
            book_id=book.id,
            place=place,
            uid=reading.values[UID.name],
            file_key=file_keys[index],
            carried=kept,
            values={key: value for key, value in reading.values.items() if key not in _NOT_VALUES},
        )
        for kind, text in reading.remarks:
            notices.add(kind, text, entry.label)
        marked.append((entry, own_marks))
    # A card's book that SillyTavern made into World Info keeps its own fields only in that copy.
    marks = ours_in(shell) or ours_in(shell.get("originalData"))
    lorebook = read_tree(book, marks, marked, notices)
    return replace(lorebook, entries=tuple(sorted(lorebook.entries, key=lambda entry: entry.carried["at"])))


def shown_order(display_indexes: list[Any]) -> list[int]:
    """Returns the entries of a file from top to bottom: by display index, then as they stand."""
    ranks = [at if index is None else index for at, index in enumerate(display_indexes)]
    return sorted(range(len(ranks)), key=ranks.__getitem__)


def _carried(reading: EntryReading, index: int, origin: Target, *, has_id: bool) -> dict[str, Any]:
    carried = {"format": origin.format, "dialect": reading.dialect.name, "at": index, **reading.layout()}
    if reading.dialect is not origin.dialect and origin.dialect is not LOOSE_BOOK:
        del carried["format"]  # written as it stands, SillyTavern could not use it
        text = "Entries were spelled as in another format, and are corrected on export."
        reading.remarks.append((NoticeKind.REPAIR, text))
    if DISPLAY_INDEX.name in reading.values:
        carried["shown"] = reading.values[DISPLAY_INDEX.name]
    if reading.ours:
        carried["ours"] = reading.ours
    if not has_id and reading.values[UID.name] == index:
        carried["has_id"] = False
    return carried


def _listed(
    entries: Any, origin: Target, notices: NoticeCollector
) -> tuple[list[dict[str, Any]], list[str] | None]:
    if not isinstance(entries, dict | list | None):
        raise FormatError("the book’s “entries” is neither a list nor a map.")
    if isinstance(entries, dict):
        pairs = entries.pairs if isinstance(entries, Repeating) else list(entries.items())
        if origin.dialect is not WORLD_INFO:
            notices.repair("The book’s “entries” was a map and was made a list.")
    else:
        pairs = [("", raw) for raw in entries or ()]
        if entries is None and origin.dialect is CARD:
            notices.repair("The book had no “entries” and was given an empty list.")
    if len(pairs) > MAX_ENTRIES:
        raise FormatError(f"the book has more entries than the limit of {MAX_ENTRIES:,}.")
    kept = [(key, raw) for key, raw in pairs if isinstance(raw, dict)]
    if len(kept) < len(pairs):
        notices.repair(
            f"Items among the entries that are not entries were left out: {len(pairs) - len(kept):,}."
        )
    return [raw for _, raw in kept], [key for key, _ in kept] if isinstance(entries, dict) else None
