"""A card's `character_book` in a file of its own, or just its list of entries."""

from typing import Any

from studio.formats.books.dialects import LOOSE_BOOK
from studio.formats.books.entry_writer import Target
from studio.formats.books.reader import holds_entries, read_lone_book
from studio.formats.books.writer import lone_book, write_book
from studio.formats.cards.card_fields import BOOK
from studio.formats.codec import Codec, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io.json_text import dump_json
from studio.lore.contents import Contents

FORMAT = Format("character-book", "Character book", family=LOOSE_BOOK.family)
_TARGET = Target(FORMAT.name, LOOSE_BOOK)
_LORE_SIGNS = ("key", "keys", "keywords", "constant")


def is_surely_lore(item: Any) -> bool:
    return isinstance(item, dict) and "content" in item and not item.keys().isdisjoint(_LORE_SIGNS)


def _recognises(document: Any) -> bool:
    if isinstance(document, list):
        return any(map(is_surely_lore, document))
    if not isinstance(document, dict):
        return False
    entries = (document[BOOK] if _is_wrapped(document) else document).get("entries")
    return isinstance(entries, list) and holds_entries(entries)


def _is_wrapped(document: dict[str, Any]) -> bool:
    """Tells whether the book was cut out of a card together with its key."""
    return document.keys() == {BOOK} and isinstance(document[BOOK], dict)


def _read(source: OpenedFile) -> Contents:
    if isinstance(source.document, list):
        return read_lone_book(source, {"entries": source.document}, _TARGET, bare=True)
    if _is_wrapped(source.document):
        return read_lone_book(source, source.document[BOOK], _TARGET, wrapped=True)
    return read_lone_book(source, source.document, _TARGET)


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    document = write_book(lorebook, _TARGET, notices)
    if lorebook.book.carried.get("wrapped"):
        return dump_json({BOOK: document})
    stays_bare = lorebook.book.carried.get("bare") and len(document) == 1 and _recognises(document["entries"])
    return dump_json(document["entries"] if stays_bare else document)


CODEC = Codec(FORMAT, _read, _write, recognises=_recognises)
