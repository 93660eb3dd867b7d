"""AI Dungeon's story cards and its older world info, alone or in an adventure. Import only."""

from typing import Any

from studio.formats.apps.app import (
    App,
    AppFile,
    Stated,
    comma_keys,
    first_of,
    folders_by_value,
    has_row,
    is_plain_object,
)
from studio.formats.apps.reader import read_listing
from studio.formats.codec import Codec, Format, OpenedFile
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.record import JsonObject

FORMAT = Format("ai-dungeon", "AI Dungeon story cards")
_LISTS = ("storyCards", "worldInfo", "worldInfos", "worldEntries", "cards", "entries")
_HOLDERS = ("data", "adventure", "scenario", "state")


def _read_row(row: JsonObject) -> Stated:
    # On a story card the description is the author's own note. World info had its text there.
    texts = ("value", "entry") if "value" in row else ("entry", "description")
    return {
        fields.TITLE: first_of(row, "title", "name"),
        fields.CONTENT: first_of(row, *texts),
        fields.KEYS: comma_keys(row.get("keys")),
        fields.WHOLE_WORDS: False,
    }


APP = App(
    FORMAT, "AI Dungeon", _read_row, folder_key="type", spent={"title", "name", "value", "entry", "keys"}
)


def _is_row(row: JsonObject) -> bool:
    has_text = "value" in row or "entry" in row
    return "content" not in row and ("useForCharacterCreation" in row or ("keys" in row and has_text))


def _found(document: Any, depth: int = 0) -> tuple[list[Any], Any] | None:
    """Returns the rows, and the title of what holds them."""
    if has_row(document, _is_row):
        return document, None
    if not is_plain_object(document) or not document or depth > 2:
        return None
    title = first_of(document, "title", "name")
    for key in _LISTS:
        if has_row(document.get(key), _is_row):
            return document[key], title
    if document.get("storyCards") == []:
        return [], title
    return next(filter(None, (_found(object_at(document, key), depth + 1) for key in _HOLDERS)), None)


def _read(source: OpenedFile) -> Contents:
    rows, title = _found(source.document) or ([], None)
    if isinstance(source.document, dict) and source.document.keys() - {*_LISTS}:
        source.notices.info("This is an AI Dungeon adventure or scenario. Only its story cards were read.")
    return read_listing(APP, AppFile(rows, folders_by_value(rows, "type"), name=title), source)


CODEC = Codec(FORMAT, _read, recognises=lambda document: _found(document) is not None, is_asked_first=True)
