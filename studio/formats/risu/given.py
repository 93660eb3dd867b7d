"""The rows that RisuAI gets of a book: by its import of our card, or in our export of the book.

A host's records have only a little of their `carried`, which `source_data` picks out.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import inf
from typing import Any, NamedTuple

from studio.formats.apps import risu
from studio.formats.apps.app import ABSENT_KEYS, FOLDER_ROWS, KEPT
from studio.formats.apps.writer import EXTRA_FIELDS, arranged, spelled_row
from studio.formats.books.cleaning import clean, is_number
from studio.formats.books.dialects import CARD, EXTENSIONS, UID
from studio.formats.books.entry_layout import without_kept
from studio.formats.books.entry_writer import write_entry
from studio.formats.books.extension import OURS, ours_in
from studio.formats.books.folders import write_marks
from studio.formats.cards.reader import card_target
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import object_at, objects_in
from studio.formats.risu.card_lines import FROM_ARCHIVE, VALUES_DIGEST, values_digest, with_lines
from studio.formats.risu.importing import (
    CARD_FULL_WORDS,
    CARD_PERCENT,
    PERCENT,
    Row,
    is_embedded,
    lacks_keys,
    row_from_card,
)
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.card_fields import ASSETS
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, Record

SOURCE = "risuai"  # in the `carried` of a request's records
RAW_ROW = "row"  # in that: a scenario's row, which counts in place of the entry's values
_BARE = "bare"  # in that of a card: its file has no extensions
_NAME = risu.FORMAT.name
_READ_IN_ROWS = frozenset({
    "key", "secondkey", "insertorder", "comment", "mode", "alwaysActive", "selective", "useRegex", "id",
    "bookVersion", "folder", PERCENT, risu.HEAD,
})  # fmt: skip
_READ_IN_CARDS = frozenset({*CARD.top, *CARD.nested, "use_regex", "mode", CARD_PERCENT})
_LAYOUT = ("format", "dialect", "keys", "kept", "extension_keys", "extension_kept", "was")
_NUMBERS = (fields.PROBABILITY, fields.DELAY, fields.SCAN_DEPTH, fields.DEPTH, fields.ROLE)
_BOOK_SETTINGS = ("scan_depth", "token_budget", "recursive_scanning")


class CardKind(NamedTuple):
    """How a card's book is written."""

    version: int
    is_archive: bool
    is_as_read: bool  # it goes back unchanged, without the lines that RisuAI needs


class OwnSettings(NamedTuple):
    depth: float
    budget: float
    recursive: bool
    full_words: bool


def source_data(record: Record, *, is_in_card: bool) -> JsonObject:
    """Picks only what RisuAI reads, so that no notes go along. Picking again changes nothing."""
    if not isinstance(record, Book | Card | Entry):
        return {}
    if SOURCE in (carried := record.carried):
        return object_at(carried, SOURCE)
    if isinstance(record, Card):
        is_bare = carried.get("format") in ("card-v2", "card-v3") and record.values.get(EXTENSIONS) is None
        return _picked(carried, (FROM_ARCHIVE, VALUES_DIGEST)) | ({_BARE: True} if is_bare else {})
    if isinstance(record, Book):
        return _of_book(carried.get("shell"))
    needed = _picked(carried, ("at",))
    if is_in_card and "keys" in carried:
        needed |= without_kept(_picked(carried, _LAYOUT), lambda key, _: key not in _READ_IN_CARDS)
    elif old := object_at(carried.get("ours"), _NAME):
        kept = {key: raw for key, raw in object_at(old, KEPT).items() if key in _READ_IN_ROWS}
        needed["ours"] = {_NAME: _picked(old, (ABSENT_KEYS,)) | {KEPT: kept}}
    return needed


def _picked(holder: JsonObject, keys: tuple[str, ...]) -> dict[str, Any]:
    return {key: holder[key] for key in keys if key in holder}


def _of_book(shell: Any) -> JsonObject:
    extensions = _picked(object_at(shell, EXTENSIONS), (CARD_FULL_WORDS,))
    if folders := objects_in(object_at(ours_in(shell), _NAME).get(FOLDER_ROWS)):
        rows = [each | {"row": _picked(object_at(each, "row"), ("key", "comment"))} for each in folders]
        extensions[OURS] = {_NAME: {FOLDER_ROWS: rows}}
    return {"shell": {EXTENSIONS: extensions}} if extensions else {}


def own_settings(book: Book) -> OwnSettings | None:
    """Returns the character's settings as the import of a card's book makes them."""
    depth, budget, recursive = values = [book.values.get(key) for key in _BOOK_SETTINGS]
    if None in values:
        return None
    full_words = object_at(source_data(book, is_in_card=True).get("shell"), EXTENSIONS).get(CARD_FULL_WORDS)
    return OwnSettings(_number(depth, inf), _number(budget, 0), bool(recursive), bool(full_words))


def _number(value: Any, otherwise: float) -> float:
    return value if is_number(value) else otherwise


def card_kind(card: Card, lorebook: Lorebook, *, as_archive: bool) -> CardKind:
    """A card goes out as the kind that it came as, unless an archive is asked for."""
    source = source_data(card, is_in_card=True)
    was_archive, digest = bool(source.get(FROM_ARCHIVE)), source.get(VALUES_DIGEST)
    goes_back = was_archive or not as_archive
    is_as_read = bool(goes_back and digest and digest == values_digest(lorebook.entries))
    is_archive = was_archive or as_archive
    return CardKind(3 if is_archive else max(card.version, 2), is_archive, is_as_read)


def in_written_order(lorebook: Lorebook, *, is_in_card: bool) -> list[Entry]:
    shown = lorebook.entries_in_tree_order()
    if is_in_card:
        return sorted(shown, key=lambda entry: source_data(entry, is_in_card=True).get("at", inf))
    if not lorebook.folders:
        return shown
    book = replace(lorebook.book, carried=source_data(lorebook.book, is_in_card=False))
    entries = tuple(replace(each, carried=source_data(each, is_in_card=False)) for each in shown)
    cut_down, by_id = Lorebook(book, entries, lorebook.folders), {each.id: each for each in shown}
    return [
        by_id[each.id]
        for each in arranged(risu.APP, cut_down, write_marks(cut_down)[0], risu.FOLDER_SUPPORT)[0]
    ]


def row_of(entry: Entry, kind: CardKind | None, *, is_shut_off: bool) -> Row:
    """`kind` is None for an entry that is not in the card."""
    source = source_data(entry, is_in_card=kind is not None)
    if RAW_ROW in source:
        return dict(source[RAW_ROW])
    # A scenario for SillyTavern may hold numbers as text, which an import would repair.
    odd = (each for each in _NUMBERS if isinstance(entry.values.get(each.name), str | list | dict))
    if repairs := {each.name: clean(each, entry.values[each.name]).value for each in odd}:
        entry = replace(entry, values={**entry.values, **repairs})
    changes = {fields.DISABLED.name: True} if is_shut_off else {}
    if kind is None:
        old = object_at(source.get("ours"), _NAME)
        values = {each.name: entry.get(each) for each in EXTRA_FIELDS} if old else entry.values
        return risu.put_together(spelled_row(risu.APP, {**values, **changes}, old, ""))
    written = _card_entry(entry, changes, kind)
    return row_from_card(
        written if kind.is_as_read else with_lines(written, entry.values if kind.is_archive else None)
    )


def lacks_extensions(card: Card) -> bool:
    """Tells whether the card's file has none, for which RisuAI refuses it."""
    return bool(source_data(card, is_in_card=True).get(_BARE)) and card.values.get(EXTENSIONS) is None


def assets_without_files(card: Card) -> list[JsonObject]:
    """Lists those that name a file of an archive, in a card that came without one. RisuAI refuses it."""
    if card.version < 3 or source_data(card, is_in_card=True).get(FROM_ARCHIVE):
        return []
    return [each for each in objects_in(card.values.get(ASSETS.key)) if is_embedded(each)]


def entries_without_keys(lorebook: Lorebook, kind: CardKind) -> Iterator[Entry]:
    """Yields the entries whose card has no `keys` for them, for which RisuAI refuses it."""
    keyless = (entry for entry in lorebook.entries if not entry.get(fields.KEYS))
    return (entry for entry in keyless if lacks_keys(_card_entry(entry, {}, kind)))


def _card_entry(entry: Entry, changes: JsonObject, kind: CardKind) -> dict[str, Any]:
    as_read = replace(entry, carried=source_data(entry, is_in_card=True))
    return write_entry(as_read, {UID.name: 0, **changes}, {}, 0, card_target(kind.version), NoticeCollector())
