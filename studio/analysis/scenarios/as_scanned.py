"""Reads World Info as SillyTavern would scan that very data. Nothing is repaired."""

from studio.engine.javascript.values import to_text
from studio.formats.books.world_info import AS_STORED
from studio.formats.codec import FormatError
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

_FIELD_NAMES = {field.world_info: field.name for field in fields.ENTRY_FIELDS}


def read_as_scanned(name: str, world_info: JsonObject) -> Lorebook:
    book, entries = Book(name=name), world_info.get("entries")
    if isinstance(entries, list):
        entries = {str(index): entry for index, entry in enumerate(entries)}
    if not isinstance(entries, dict):
        raise FormatError(f"the book “{book.name}” has no “entries”")
    return Lorebook(book, tuple(_entry(book, place, *item) for place, item in enumerate(entries.items())))


def _entry(book: Book, place: int, map_key: str, data: object) -> Entry:
    if not isinstance(data, dict):
        raise FormatError(f"entry {map_key} of the book “{book.name}” must be an object")
    for field in (fields.CONTENT, fields.GROUP):
        # SillyTavern's own scan fails on these.
        if not isinstance(data.get(field.world_info) or "", str):
            raise FormatError(f"“{field.world_info}” in entry {map_key} of “{book.name}” must be text")
    uid = data.get("uid", "undefined")
    uid = uid if type(uid) is int else to_text(uid)
    values = {_FIELD_NAMES[name]: value for name, value in data.items() if name in _FIELD_NAMES}
    for name in (fields.KEYS.name, fields.SECONDARY_KEYS.name):
        if name in values:
            keys = values[name]
            values[name] = [to_text(key or "") for key in keys] if isinstance(keys, list) else None
    if not isinstance(values.get(fields.TITLE.name), str | None):
        values[fields.TITLE.name] = to_text(values[fields.TITLE.name])
    return Entry(
        book_id=book.id,
        place=place,
        uid=uid,
        file_key=None if map_key == str(uid) else map_key,
        values=values,
        carried={AS_STORED: data} if data.get("sticky") or data.get("cooldown") else {},
    )
