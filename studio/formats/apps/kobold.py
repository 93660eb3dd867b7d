"""World info of KoboldAI, its United edition and Lite, alone or in a saved story. Import only."""

import re
from collections.abc import Iterator
from typing import Any

from studio.formats.apps.app import (
    App,
    AppFile,
    AppFolder,
    Stated,
    comma_keys,
    first_of,
    has_row,
    is_plain_object,
    rows_at,
    text_of,
)
from studio.formats.apps.reader import read_listing
from studio.formats.books.cleaning import as_switch
from studio.formats.codec import Codec, Format, OpenedFile
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.fields import Logic
from studio.lore.record import JsonObject

FORMAT = Format("kobold", "KoboldAI world info")
_SIGNS = ("keyanti", "wigroup", "widisabled", "init", "manual_text", "use_wpp", "used_in_game")
_SPENT = {
    "title", "content", "key", "keysecondary", "selective", "constant", "probability", "widisabled", "folder",
    "wigroup", "uid", "num", "init", "token_length", "used_in_game",
}  # fmt: skip
_LABEL = re.compile(r"[^\s:.!?]+(?: [^\s:.!?]+){0,3}")  # a longer comment is a private note, and no title
_NO_FOLDER = ("", "root")


def _read_row(row: JsonObject) -> Stated:
    required, barred = comma_keys(row.get("keysecondary")), comma_keys(row.get("keyanti"))
    comment = text_of(row.get("comment"))
    return {
        fields.TITLE: row.get("title") or (comment if _LABEL.fullmatch(comment) else None),
        fields.CONTENT: first_of(row, "content", "manual_text"),
        fields.KEYS: comma_keys(row.get("key")),
        fields.SECONDARY_KEYS: required or barred,
        fields.LOGIC: int(Logic.NOT_ANY) if barred and not required else None,
        fields.SELECTIVE: row.get("selective") if required or barred else None,
        fields.CONSTANT: row.get("constant"),
        fields.DISABLED: row.get("widisabled"),
        fields.PROBABILITY: first_of(row, "probability"),
        fields.WHOLE_WORDS: False,
    }


def _remarks(row: JsonObject) -> Iterator[str]:
    if (
        comma_keys(row.get("keysecondary"))
        and comma_keys(row.get("keyanti"))
        and as_switch(row.get("selective"))
    ):
        yield "An entry has one list of secondary keys here, so its anti-keys are kept but not tested."


APP = App(FORMAT, "KoboldAI", _read_row, _remarks, "folder", spent=_SPENT)


def _is_row(row: JsonObject) -> bool:
    is_classic = isinstance(row.get("key"), str) and {"folder", "selective"} <= row.keys()
    return {"key", "content"} <= row.keys() and (is_classic or not row.keys().isdisjoint(_SIGNS))


def _is_story(document: Any) -> bool:
    return is_plain_object(document) and ("worldinfo" in document or "worldinfo_v2" in document)


def _recognises(document: Any) -> bool:
    if is_plain_object(document) and not _is_story(document):
        entries = document.get("entries")
        return has_row(list(entries.values()) if isinstance(entries, dict) else entries, _is_row)
    return _is_story(document) or has_row(document, _is_row)


def _filed(row: Any, names: JsonObject) -> Any:
    """Gives the row its folder by name. The editions give a number, a name or a group."""
    if not isinstance(row, dict):
        return row
    folder = text_of(first_of(row, "wigroup", "folder"))
    return row | {"folder": text_of(object_at(names, folder).get("name")) or folder}


def _is_blank(row: Any) -> bool:
    """Tells whether the row is the editor's empty last line."""
    return isinstance(row, dict) and row.get("init") is False and not first_of(row, "key", "content")


def _read(source: OpenedFile) -> Contents:
    document = source.document if isinstance(source.document, dict) else {"entries": source.document}
    rows = rows_at(object_at(document, "worldinfo_v2") or document, "entries") or rows_at(
        document, "worldinfo"
    )
    if _is_story(document):
        source.notices.info("This is a KoboldAI story. Only its world info was read, not its memory or text.")
    rows = [_filed(row, object_at(document, "wifolders_d")) for row in rows if not _is_blank(row)]
    folders = dict.fromkeys(row["folder"] for row in rows if isinstance(row, dict))
    app_folders = [AppFolder(name, name) for name in folders if name not in _NO_FOLDER]
    return read_listing(APP, AppFile(rows, app_folders, name=document.get("story_name")), source)


CODEC = Codec(FORMAT, _read, recognises=_recognises, is_asked_first=True)
