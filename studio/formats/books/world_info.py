"""SillyTavern's World Info: a map of entries."""

from typing import Any

from studio.formats.books.dialects import CARD, DISPLAY_INDEX, EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.books.folders import MARKS, write_marks
from studio.formats.books.reader import BOOK_VALUES, holds_entries, read_lone_book
from studio.formats.books.writer import lone_book, write_book
from studio.formats.codec import Codec, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io.json_text import digest, dump_json, object_at
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

FORMAT = Format("world-info", "SillyTavern World Info", family=WORLD_INFO.family)
_TARGET = Target(FORMAT.name, WORLD_INFO)
# A copy of the card's book that this one was made from. SillyTavern keeps it, but uses only the entries.
_ORIGINAL = "originalData"
AS_STORED = "world_info_entry"


def as_stored(entry: Entry) -> JsonObject:
    """Returns the entry as a World Info file holds it. SillyTavern's saved timers go by a hash of that."""
    shown = {DISPLAY_INDEX.name: entry.carried["shown"]} if "shown" in entry.carried else {}
    return object_at(entry.carried, AS_STORED) or write_entry(
        entry, {UID.name: entry.uid, **shown}, {}, 0, _TARGET, NoticeCollector()
    )


def _recognises(document: Any) -> bool:
    entries = document.get("entries") if isinstance(document, dict) else None
    return isinstance(entries, dict) and holds_entries(entries)


def _read(source: OpenedFile) -> Contents:
    document = source.document
    if not object_at(document, _ORIGINAL):
        return read_lone_book(source, document, _TARGET)
    return read_lone_book(source, document, _TARGET, digest=digest(document))


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    document = write_book(lorebook, _TARGET, notices)
    if object_at(document, _ORIGINAL):
        is_stale = _is_stale(document)
        if _has_changed(document, lorebook) or (is_stale and export.options.without_unused):
            refresh_original(document, lorebook)
        elif is_stale:
            notices.info(
                f"“{_ORIGINAL}” has older text, which the model never reads, but people can. Any edit "
                "brings it up to date, and so does “Leave out what the model never reads” (--without-unused)."
            )
    return dump_json(document)


def _has_changed(document: dict[str, Any], lorebook: Lorebook) -> bool:
    # Marks and notes that stand only in the copy would come back if they were left there.
    ours = ours_in(document[_ORIGINAL])
    has_old_marks = ours.keys() & MARKS and not write_marks(lorebook)[0]
    is_outdated = bool(has_old_marks) or fields.NOTES.name in ours
    return is_outdated or digest(document) != lorebook.book.carried.get("digest")


def _entries_of(original: dict[str, Any]) -> list[dict[str, Any]]:
    entries = original.get("entries")
    return [entry for entry in entries if isinstance(entry, dict)] if isinstance(entries, list) else []


def _is_stale(document: dict[str, Any]) -> bool:
    current = [entry for entry in document["entries"].values() if isinstance(entry, dict)]
    copied = _entries_of(document[_ORIGINAL])
    return {str(entry.get("content")) for entry in current} != {str(entry.get("content")) for entry in copied}


def refresh_original(document: dict[str, Any], lorebook: Lorebook) -> None:
    """Gives a document's copy today's entries. Of the old ones only numbers and switches stay."""
    if not (original := object_at(document, _ORIGINAL)):
        return
    current = write_book(lorebook, Target("", CARD), NoticeCollector())
    old = {str(entry.get("id", index)): entry for index, entry in enumerate(_entries_of(original))}
    entries = []
    for entry in current["entries"]:
        before = old.get(str(entry["id"]), {})
        extensions = _settings_in(object_at(before, EXTENSIONS)) | entry[EXTENSIONS]
        entries.append(_settings_in(before) | entry | {EXTENSIONS: extensions})
    edited = {key: current[key] for key in BOOK_VALUES if key in current and key in original}
    document[_ORIGINAL] = original | edited | {"entries": entries}
    set_ours(document[_ORIGINAL], ours_in(current))


def _settings_in(holder: dict[str, Any]) -> dict[str, Any]:
    return {key: raw for key, raw in holder.items() if isinstance(raw, int | float)}


CODEC = Codec(FORMAT, _read, _write, recognises=_recognises)
