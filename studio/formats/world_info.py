"""SillyTavern's World Info: a map of entries."""

from typing import Any

from studio.formats.book_reader import holds_entries, read_lone_book
from studio.formats.book_writer import lone_book, write_book
from studio.formats.codec import Codec, Source
from studio.formats.dialects import CARD, EXTENSIONS, WORLD_INFO
from studio.formats.entry_writer import Target
from studio.formats.extension import OURS, ours_in, set_ours
from studio.formats.folders import MARKS, write_marks
from studio.formats.format import Export, Format
from studio.formats.json_text import digest, dump_json, object_at
from studio.formats.notes import Notes
from studio.lore.book import Lorebook
from studio.lore.contents import Contents

FORMAT = Format("world-info", "SillyTavern World Info")
_TARGET = Target(FORMAT.name, WORLD_INFO)
# The card's book that this one was made from. SillyTavern exports that in place of the entries.
_ORIGINAL = "originalData"


def _recognises(document: Any) -> bool:
    entries = document.get("entries") if isinstance(document, dict) else None
    return isinstance(entries, dict) and holds_entries(entries)


def _read(source: Source) -> Contents:
    document = source.document
    if not object_at(document, _ORIGINAL):
        return read_lone_book(source, document, _TARGET)
    if _is_stale(document):
        source.notes.info(
            f"“{_ORIGINAL}”, the copy that SillyTavern puts into exported cards, has older text than the "
            "entries. It is brought up to date once the book is changed."
        )
    return read_lone_book(source, document, _TARGET, digest=digest(document))


def _write(export: Export, notes: Notes) -> bytes:
    lorebook = lone_book(export, notes)
    document = write_book(lorebook, _TARGET, notes)
    if object_at(document, _ORIGINAL) and _has_changed(document, lorebook):
        document[_ORIGINAL] = _refreshed(document[_ORIGINAL], lorebook)
    return dump_json(document)


def _has_changed(document: dict[str, Any], lorebook: Lorebook) -> bool:
    # Marks that stand only in the copy would come back if they were left there.
    has_old_marks = ours_in(document[_ORIGINAL]).keys() & MARKS and not write_marks(lorebook)[0]
    return bool(has_old_marks) or digest(document) != lorebook.book.carried.get("digest")


def _entries_of(original: dict[str, Any]) -> list[dict[str, Any]]:
    entries = original.get("entries")
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _is_stale(document: dict[str, Any]) -> bool:
    current = [entry for entry in document["entries"].values() if isinstance(entry, dict)]
    copied = _entries_of(document[_ORIGINAL])
    return {str(entry.get("content")) for entry in current} != {str(entry.get("content")) for entry in copied}


def _refreshed(original: dict[str, Any], lorebook: Lorebook) -> dict[str, Any]:
    """The copy with today's entries, and whatever only it knew about them."""
    current = write_book(lorebook, Target("", CARD), Notes())
    old = {str(entry.get("id", index)): entry for index, entry in enumerate(_entries_of(original))}
    entries = []
    for entry in current["entries"]:
        before = old.get(str(entry["id"]), {})
        extensions = {key: raw for key, raw in object_at(before, EXTENSIONS).items() if key != OURS}
        entries.append({**before, **entry, EXTENSIONS: extensions | entry[EXTENSIONS]})
    refreshed = {**original, "entries": entries}
    set_ours(refreshed, ours_in(current))
    return refreshed


CODEC = Codec(FORMAT, _recognises, _read, _write)
