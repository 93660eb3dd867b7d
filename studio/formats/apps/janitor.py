"""JanitorAI's list of entries. Import only."""

from collections.abc import Iterator
from typing import Any

from studio.formats.apps.app import App, AppFile, Stated, first_of, folders_by_value, has_row, is_plain_object
from studio.formats.apps.reader import read_listing
from studio.formats.books.cleaning import as_switch
from studio.formats.codec import Codec, Format, OpenedFile
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.field import Field
from studio.lore.keys import split_keys
from studio.lore.record import JsonObject

FORMAT = Format("janitor", "JanitorAI lorebook")
_SIGNS = ("activationMode", "keysRaw", "keywordsRaw", "inclusionGroupRaw", "keyMatchPriority", "minMessages")
# The first spelling that has a value counts.
_SPELLINGS: dict[Field[Any], tuple[str, ...]] = {
    fields.TITLE: ("name", "comment"),
    fields.CONTENT: ("content",),
    fields.KEYS: ("key", "keys", "keywords", "keysRaw", "keywordsRaw"),
    fields.SECONDARY_KEYS: ("keysecondary", "secondary_keys", "keysecondaryRaw"),
    fields.LOGIC: ("selectiveLogic",),
    fields.CONSTANT: ("constant",),
    fields.ORDER: ("insertion_order", "order"),
    fields.CASE_SENSITIVE: ("case_sensitive", "caseSensitive"),
    fields.WHOLE_WORDS: ("matchWholeWords",),
    fields.PROBABILITY: ("probability",),
    fields.DELAY: ("minMessages",),
    fields.GROUP: ("inclusionGroupRaw", "inclusionGroup"),
    fields.GROUP_WEIGHT: ("groupWeight",),
    fields.GROUP_OVERRIDE: ("prioritizeInclusion",),
}
_SPENT = {"enabled", *(key for keys in _SPELLINGS.values() for key in keys)} - {"comment"}


def _read_row(row: JsonObject) -> Stated:
    stated = {each: first_of(row, *keys) for each, keys in _SPELLINGS.items()}
    for each in (fields.KEYS, fields.SECONDARY_KEYS):
        if isinstance(stated[each], str):
            stated[each] = split_keys(stated[each])
    return stated | {
        fields.DISABLED: not as_switch(row.get("enabled"), unsaid=True),
        fields.DELAY: stated[fields.DELAY] or None,
    }


def _remarks(row: JsonObject) -> Iterator[str]:
    if row.get("activationScript"):
        yield "An activation script is kept, but never run; here only the keys fire the entry."
    if row.get("depth") is not None:
        yield "JanitorAI’s “depth” is kept, but the profile’s scan depth counts here."
    if row.get("keyMatchPriority") and first_of(row, *_SPELLINGS[fields.GROUP]):
        yield "“keyMatchPriority” is kept, but not followed. A group’s Scoring comes closest."


APP = App(FORMAT, "JanitorAI", _read_row, _remarks, "category", spent=_SPENT)


def _book_in(document: Any) -> JsonObject | None:
    book = object_at(document, "data") or document if is_plain_object(document) else {"entries": document}
    return book if has_row(book.get("entries"), _is_row) else None


def _is_row(row: JsonObject) -> bool:
    return "content" in row and not row.keys().isdisjoint(_SIGNS)


def _read(source: OpenedFile) -> Contents:
    book = _book_in(source.document) or {}
    rows = book["entries"]
    return read_listing(APP, AppFile(rows, folders_by_value(rows, "category"), name=book.get("name")), source)


CODEC = Codec(FORMAT, _read, recognises=lambda document: _book_in(document) is not None, is_asked_first=True)
