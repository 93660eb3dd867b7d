"""Marinara Engine's own lorebook export. Import only."""

import re
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from regress import Regex, RegressError

from studio.formats.apps.app import (
    App,
    AppFile,
    AppFolder,
    Stated,
    has_row,
    is_plain_object,
    rows_at,
    text_of,
)
from studio.formats.apps.reader import read_listing
from studio.formats.books.cleaning import as_switch, as_texts, clean
from studio.formats.codec import Codec, Format, OpenedFile
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.field import Field
from studio.lore.fields import Logic, Position
from studio.lore.keys import looks_like_regex
from studio.lore.record import JsonObject

FORMAT = Format("marinara", "Marinara lorebook")
_ALIKE: dict[str, Field[Any]] = {
    "name": fields.TITLE, "content": fields.CONTENT, "constant": fields.CONSTANT,
    "selective": fields.SELECTIVE, "probability": fields.PROBABILITY, "matchWholeWords": fields.WHOLE_WORDS,
    "caseSensitive": fields.CASE_SENSITIVE, "outletName": fields.OUTLET_NAME, "depth": fields.DEPTH,
    "order": fields.ORDER, "sticky": fields.STICKY, "cooldown": fields.COOLDOWN, "delay": fields.DELAY,
    "group": fields.GROUP, "groupWeight": fields.GROUP_WEIGHT, "preventRecursion": fields.PREVENT_RECURSION,
    "excludeRecursion": fields.EXCLUDE_RECURSION, "delayUntilRecursion": fields.DELAY_UNTIL_RECURSION,
}  # fmt: skip
_CHOICES: dict[str, tuple[Field[Any], dict[str, int]]] = {
    "position": (fields.POSITION, dict.fromkeys(("2", "2.0"), Position.AT_DEPTH)),
    "role": (fields.ROLE, {"system": 0, "user": 1, "assistant": 2}),
    "selectiveLogic": (
        fields.LOGIC,
        {"and": Logic.AND_ANY, "or": Logic.AND_ANY, "and_all": Logic.AND_ALL, "not": Logic.NOT_ANY,
         "not_all": Logic.NOT_ALL},
    ),
}  # fmt: skip
_SOURCES = {
    "character_description": fields.MATCH_DESCRIPTION,
    "character_personality": fields.MATCH_PERSONALITY,
    "character_scenario": fields.MATCH_SCENARIO,
    "persona_description": fields.MATCH_PERSONA,
}
_FILTERS = {
    "characterFilterIds": "characterFilterMode",
    "characterTagFilters": "characterTagFilterMode",
    "generationTriggerFilters": "generationTriggerFilterMode",
}
_SPENT = {
    *_ALIKE, *_CHOICES, "keys", "secondaryKeys", "useRegex", "enabled", "scanDepth", "folderId",
    "id", "lorebookId", "createdAt", "updatedAt", "embedding", "embeddingSpaceId",  # its database's own
}  # fmt: skip
_BOOK_KEYS = {
    "description": "description",
    "scan_depth": "scanDepth",
    "token_budget": "tokenBudget",
    "recursive_scanning": "recursiveScanning",
}
_WHOLE_CHAT = 1000  # the greatest scan depth


def _read_row(row: JsonObject) -> Stated:
    stated = {each: row.get(key) for key, each in _ALIKE.items()}
    for key, (each, numbers) in _CHOICES.items():
        number = numbers.get(str(row.get(key)).lower())
        stated[each] = row.get(key) if number is None else int(number)
    sources = as_texts(row.get("additionalMatchingSources") or [])
    stated |= {each: name in sources for name, each in _SOURCES.items()}
    return stated | {
        fields.KEYS: _keys(row, "keys"),
        fields.SECONDARY_KEYS: _keys(row, "secondaryKeys"),
        fields.DISABLED: not as_switch(row.get("enabled"), unsaid=True),
        fields.SCAN_DEPTH: _scan_depth(row),
    }


def _scan_depth(holder: JsonObject) -> Any:
    """In Marinara 0 scans the whole chat, and in SillyTavern nothing."""
    return _WHOLE_CHAT if holder.get("scanDepth") in (0, "0") else holder.get("scanDepth")


def _keys(row: JsonObject, name: str) -> Any:
    if not (row.get(name) and as_switch(row.get("useRegex"))):
        return row.get(name)
    flags = "" if as_switch(row.get("caseSensitive")) else "i"
    return [_as_regex(key.strip(), flags) for key in as_texts(row[name]) if key.strip()]


def _as_regex(key: str, flags: str) -> str:
    """A pattern that does not compile is plain text in Marinara too."""
    try:
        Regex(key)
    except (RegressError, UnicodeError):
        return key
    escaped = re.sub(r"\\.|/", lambda found: "\\/" if found[0] == "/" else found[0], key)
    return key if looks_like_regex(key) else f"/{escaped}/{flags}"


def _remarks(row: JsonObject) -> Iterator[str]:
    unfollowed = [
        key for key, mode in _FILTERS.items() if row.get(key) and row.get(mode) not in (None, "any")
    ]
    unfollowed += [key for key in ("ephemeral", "activationConditions", "images") if row.get(key)]
    unfollowed += ["schedule"] * any(object_at(row, "schedule").values())
    unfollowed += ["decisionStatement"] * (row.get("decisionMode") in ("require", "trigger"))
    unfollowed += [
        name for name in as_texts(row.get("additionalMatchingSources") or []) if name not in _SOURCES
    ]
    for name in unfollowed:
        yield f"Marinara’s “{name}” is kept, but not followed."


APP = App(FORMAT, "Marinara", _read_row, _remarks, "folderId", spent=_SPENT, book_keys=_BOOK_KEYS)


def _is_row(row: JsonObject) -> bool:
    return {"lorebookId", "keys", "secondaryKeys", "useRegex"} <= row.keys()


def _recognises(document: Any) -> bool:
    if not is_plain_object(document):
        return has_row(document, _is_row)
    return document.get("type") == "marinara_lorebook" or has_row(document.get("entries"), _is_row)


def _app_folder(row: JsonObject) -> AppFolder:
    is_on = as_switch(row.get("enabled"), unsaid=True)
    return AppFolder(
        row.get("id"), text_of(row.get("name")) or "Folder", is_on, parent=row.get("parentFolderId")
    )


def _read(source: OpenedFile) -> Contents:
    document = source.document if isinstance(source.document, dict) else {"entries": source.document}
    data = object_at(document, "data") or document
    book = object_at(data, "lorebook") or data
    folders = [row for row in rows_at(data, "folders") if isinstance(row, dict)]
    folders.sort(key=lambda row: clean(fields.ORDER, row.get("order") or 0).value)
    root = {**book, "scanDepth": _scan_depth(book)}
    rows = rows_at(data, "entries") or rows_at(book, "entries")
    contents = read_listing(APP, AppFile(rows, [*map(_app_folder, folders)], root, book.get("name")), source)
    if as_switch(book.get("enabled"), unsaid=True):
        return contents
    source.notices.info("The book is switched off in Marinara, and so it is here.")
    (lorebook,) = contents.lorebooks
    return replace(contents, lorebooks=(replace(lorebook, book=replace(lorebook.book, enabled=False)),))


CODEC = Codec(FORMAT, _read, recognises=_recognises, is_asked_first=True)
