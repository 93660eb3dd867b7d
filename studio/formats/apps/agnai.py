"""Agnai's memory book."""

from collections.abc import Iterator
from typing import Any

from studio.formats.apps.agnai_keys import WILDCARD, as_regex, as_wildcard, fault_of
from studio.formats.apps.app import App, AppFile, Stated, first_of, has_row, is_plain_object, rows_at
from studio.formats.apps.reader import read_listing
from studio.formats.apps.unsupported import note_unsupported
from studio.formats.apps.writer import write_listing
from studio.formats.books.cleaning import as_switch, as_texts, is_number
from studio.formats.books.entry_layout import PRIORITY, own_priority, priority_of
from studio.formats.books.writer import lone_book, written_name
from studio.formats.codec import Codec, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io.json_text import dump_json
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.fields import Position
from studio.lore.record import JsonObject

FORMAT = Format("agnai", "Agnai memory book")
_NEW_ROOT = {"kind": "memory", "name": "", "entries": None}
# Agnai stores these without acting on them.
_STORED: dict[str, Field[Any]] = {
    "constant": fields.CONSTANT,
    "secondaryKeys": fields.SECONDARY_KEYS,
    "selectiveLogic": fields.LOGIC,
    "probability": fields.PROBABILITY,
    "useProbability": fields.USE_PROBABILITY,
    "excludeRecursion": fields.EXCLUDE_RECURSION,
}
_TWINS = {"keys": "keywords", "content": "entry", "insertion_order": "weight"}
_BOOK_KEYS = {
    "description": "description",
    "scan_depth": "scanDepth",
    "token_budget": "tokenBudget",
    "recursive_scanning": "recursiveScanning",
}
LEAVES_DECORATORS = "Agnai leaves decorators in the text"
FEATURES = Feature.WILDCARDS | Feature.BLANK_KEYS | Feature.MACROS | Feature.ASCII_WORDS | Feature.PRIORITY


def _read_row(row: JsonObject) -> Stated:
    def own_or_twin(own: str, twin: str) -> Any:
        return row.get(twin) if row.get(own) is None else row[own]

    keys = own_or_twin("keywords", "keys")
    if isinstance(keys, list):
        keys = [as_regex(key) if isinstance(key, str) else key for key in keys]
    seconds = own_or_twin("secondaryKeys", "secondary_keys")
    return {each: row.get(key) for key, each in _STORED.items()} | {
        fields.TITLE: own_or_twin("name", "comment"),
        fields.CONTENT: own_or_twin("entry", "content"),
        fields.KEYS: keys,
        fields.SECONDARY_KEYS: seconds,
        fields.SELECTIVE: row.get("selective") if seconds else None,
        fields.DISABLED: not as_switch(row.get("enabled"), unsaid=True),
        fields.ORDER: first_of(row, "weight", "insertion_order", "priority"),
        fields.POSITION: None if row.get("position") == "" else row.get("position"),
        fields.WHOLE_WORDS: True,
    }


def _spell(values: JsonObject, kept: JsonObject) -> dict[str, Any]:
    row = {
        "name": fields.TITLE.read(values),
        "entry": fields.CONTENT.read(values),
        "keywords": [*map(as_wildcard, fields.KEYS.read(values))],
        "priority": fields.ORDER.read(values),
        "weight": fields.ORDER.read(values),
        "enabled": not fields.DISABLED.read(values),
    }
    row |= {
        key: value
        for key, each in _STORED.items()
        if (value := each.read(values)) not in (each.default, None)
    }
    if fields.SECONDARY_KEYS.read(values):
        row["selective"] = fields.SELECTIVE.read(values)
    if fields.POSITION.read(values) == Position.AFTER_CHARACTER:
        row["position"] = "after_char"
    return row


def with_priority(row: dict[str, Any], values: JsonObject, as_read: float | None) -> dict[str, Any]:
    """A row keeps an odd or missing priority until the entry is given one."""
    if (priority := priority_of(values, as_read)) is None and not is_number(row.get(PRIORITY)):
        return row
    return row | {PRIORITY: fields.ORDER.read(values) if priority is None else priority}


def _remarks(row: JsonObject) -> Iterator[str]:
    for key in filter(WILDCARD.search, as_texts(row.get("keywords") or [])):
        if as_regex(key) == key:
            yield "A key with wildcards that Agnai itself cannot match was kept as plain text."
        else:
            yield "Keys with the wildcards “*” and “?” became regex keys. They go back to Agnai as wildcards."
        return


def unsupported(entry: Entry) -> Iterator[str]:
    """Yields what Agnai does to an entry besides what its features tell."""
    keys = entry.get(fields.KEYS)
    yield from dict.fromkeys(fault.value for key in keys if (fault := fault_of(as_wildcard(key))))
    if any(as_regex(key) != key != "*" for key in keys):
        yield "Agnai reads “*” and “?” in a key as wildcards"
    if entry.get(fields.WHOLE_WORDS) is False:
        yield "Agnai matches only whole words"
    if entry.get(fields.CONTENT).startswith("@@"):
        yield LEAVES_DECORATORS


def _unsupported_in_book(entry: Entry) -> Iterator[str]:
    if not entry.get(fields.CONTENT):
        yield "Agnai drops an entry without text"
    yield from unsupported(entry)


def note_wildcards(lorebook: Lorebook, notices: NoticeCollector) -> None:
    for entry in lorebook.entries_in_tree_order():
        if any(as_regex(as_wildcard(key)) != key != as_wildcard(key) for key in entry.get(fields.KEYS)):
            notices.info("Agnai has no regex keys, so simple ones are written as its wildcards.", entry.label)


APP = App(
    FORMAT, "Agnai", _read_row, _remarks, write_row=_spell, twins=_TWINS, book_keys=_BOOK_KEYS,
    finish_row=lambda row, entry: with_priority(row, entry.values, own_priority(entry.carried)),
    features=FEATURES,
)  # fmt: skip


def _is_row(row: JsonObject) -> bool:
    return {"keywords", "entry"} <= row.keys()


def _recognises(document: Any) -> bool:
    if is_plain_object(document):
        return document.get("kind") == "memory" or has_row(document.get("entries"), _is_row)
    return has_row(document, _is_row)


def _read(source: OpenedFile) -> Contents:
    book = source.document if isinstance(source.document, dict) else {"entries": source.document}
    listing = AppFile(rows_at(book, "entries"), root={**book, "entries": None}, name=book.get("name"))
    return read_listing(APP, listing, source)


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    book, listing = lorebook.book, write_listing(APP, lorebook, _NEW_ROOT, None)
    note_unsupported(APP, lorebook, _unsupported_in_book, notices)
    note_wildcards(lorebook, notices)
    if lorebook.folders:
        notices.loss("Agnai has no folders; they are kept for Lore Studio only.")
    document = {**listing.root, "kind": "memory", "entries": listing.rows}
    is_as_read = book.carried.get("format") == FORMAT.name and book.name == book.carried.get("name")
    return dump_json(document if is_as_read else document | {"name": written_name(book)})


CODEC = Codec(FORMAT, _read, _write, recognises=_recognises, is_asked_first=True)
