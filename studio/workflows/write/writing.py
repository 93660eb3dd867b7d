"""Edits to the fields of entries and books."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from studio.lore import fields
from studio.lore.book import Book
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.project.edit import Edit

_TYPED_KINDS = (Kind.LINE, Kind.TEXT, Kind.NUMBER, Kind.OPTIONAL_NUMBER, Kind.LEVEL, Kind.KEYS)
_COMPANIONS: dict[Field[Any], Field[Any]] = {
    fields.USE_PROBABILITY: fields.PROBABILITY,
    fields.PROBABILITY: fields.USE_PROBABILITY,
    fields.SECONDARY_KEYS: fields.SELECTIVE,
}


def set_field(entries: Sequence[Entry], field: Field[Any], value: object) -> Edit:
    merge_key = (field.name, *(entry.id for entry in entries)) if field.kind in _TYPED_KINDS else None
    changed = [with_field(entry, field, value) for entry in entries]
    return Edit.changing(field.label.lower(), changed, merge_key)


def set_book_notes(book: Book, text: str) -> Edit:
    changed = replace(book, values={**book.values, fields.NOTES.name: text})
    return Edit.changing("notes", [changed], (fields.NOTES.name, book.id))


def add_key(entry: Entry, key: str) -> Edit:
    return Edit("add a key", [with_field(entry, fields.KEYS, [*entry.get(fields.KEYS), key])])


def with_field(entry: Entry, field: Field[Any], value: object) -> Entry:
    """Sets the field, and any companion that the entry's file left out and that the change needs."""
    changed = entry.with_value(field, value)
    companion = _COMPANIONS.get(field)
    if companion is not None and entry.values.get(companion.name) is None:
        return changed.with_value(companion, companion.default)
    return changed
