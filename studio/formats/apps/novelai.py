"""NovelAI's lorebook: alone, inside a PNG, or in a story or scenario."""

import base64
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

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
from studio.formats.apps.unsupported import has_chance, note_nested_folders, note_unsupported, tested_keys
from studio.formats.apps.writer import ROW_ID, FolderSupport, stable_uuid, write_listing
from studio.formats.books.cleaning import as_switch, as_texts
from studio.formats.books.writer import lone_book
from studio.formats.cards.cover import make_cover
from studio.formats.cards.png_chunks import NOVELAI_KEYWORD
from studio.formats.codec import Codec, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io import png
from studio.formats.io.json_text import dump_json, object_at
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry
from studio.lore.fields import Logic
from studio.lore.keys import looks_like_regex
from studio.lore.record import JsonObject

FORMAT = Format("novelai", "NovelAI lorebook", (".lorebook", ".png"))
_NEW_ROOT: JsonObject = {
    "lorebookVersion": 4,
    "entries": None,
    "settings": {"orderByKeyLocations": False},
    "categories": [],
}
_NEW_CATEGORY = {"name": "", "id": "", "enabled": True, "createSubcontext": False, "categoryBiasGroups": []}
_NEW_PLACEMENT = {
    "prefix": "", "suffix": "\n", "tokenBudget": 2048, "reservedTokens": 0, "budgetPriority": 400,
    "trimDirection": "trimBottom", "insertionType": "newline", "maximumTrimType": "sentence",
    "insertionPosition": -1,
}  # fmt: skip
_NEW_BIAS = {
    "phrases": [], "ensureSequenceFinish": False, "generateOnce": True, "bias": 0, "enabled": True,
    "whenInactive": False,
}  # fmt: skip
_USUAL_RANGE = 1000
_MOST_PAIRS = 200


def _terms(key: str) -> list[str]:
    """Returns what a key requires all of."""
    terms = [term.strip() for term in key.split("&")]
    return terms if len(terms) > 1 and all(terms) and not looks_like_regex(key) else [key]


def _factored(raw: Any) -> Stated | None:
    """Keys joined by “&” as keys and secondary keys, where those say exactly the same."""
    keys = [tuple(_terms(key)) for key in as_texts(raw or [])]
    if not 0 < len(keys) <= _MOST_PAIRS or any(len(terms) < 2 for terms in keys):
        return None
    firsts = list(dict.fromkeys(terms[0] for terms in keys))
    rests = list(dict.fromkeys(terms[1:] for terms in keys))
    if len(set(keys)) != len(firsts) * len(rests):
        return None
    if all(len(rest) == 1 for rest in rests):
        return {fields.KEYS: firsts, fields.SECONDARY_KEYS: [rest[0] for rest in rests]}
    if len(rests) == 1:
        return {fields.KEYS: firsts, fields.SECONDARY_KEYS: list(rests[0]), fields.LOGIC: int(Logic.AND_ALL)}
    return None


def _joined(values: JsonObject) -> list[str] | None:
    """Keys and secondary keys as keys joined by “&”, where NovelAI can say that."""
    keys, logic = [key for key in fields.KEYS.read(values) if key.strip()], fields.LOGIC.read(values)
    seconds = [key for key in fields.SECONDARY_KEYS.read(values) if key.strip()]
    is_tested = fields.SELECTIVE.read(values) and not fields.CONSTANT.read(values)
    if not (is_tested and keys and seconds) or any(map(looks_like_regex, (*keys, *seconds))):
        return None
    if logic == Logic.AND_ALL:
        return [" & ".join((key, *seconds)) for key in keys]
    if logic == Logic.AND_ANY and len(keys) * len(seconds) <= _MOST_PAIRS:
        return [f"{key} & {second}" for key in keys for second in seconds]
    return None


def _read_row(row: JsonObject) -> Stated:
    priority, always = object_at(row, "contextConfig").get("budgetPriority"), row.get("forceActivation")
    stated: Stated = {
        fields.TITLE: row.get("displayName"),
        fields.CONTENT: row.get("text"),
        fields.KEYS: row.get("keys"),
        fields.CONSTANT: always,
        fields.DISABLED: not as_switch(row.get("enabled"), unsaid=True),
        fields.ORDER: _NEW_PLACEMENT["budgetPriority"] if priority is None else priority,
        fields.EXCLUDE_RECURSION: not as_switch(row.get("nonStoryActivatable")),
    }
    return stated if as_switch(always) else stated | (_factored(row.get("keys")) or {})


def _spell(values: JsonObject, kept: JsonObject) -> dict[str, Any]:
    placement = object_at(kept, "contextConfig") or _NEW_PLACEMENT
    return {
        "text": fields.CONTENT.read(values),
        "contextConfig": placement | {"budgetPriority": fields.ORDER.read(values)},
        "lastUpdatedAt": 0,
        "displayName": fields.TITLE.read(values),
        "id": values.get(ROW_ID, ()),  # on the way in: like no id in a file
        "keys": _joined(values) or fields.KEYS.read(values),
        "searchRange": _USUAL_RANGE,
        "enabled": not fields.DISABLED.read(values),
        "forceActivation": fields.CONSTANT.read(values),
        "keyRelative": False,
        "nonStoryActivatable": not fields.EXCLUDE_RECURSION.read(values),
        "category": "",
        "loreBiasGroups": [_NEW_BIAS],
    }


def _remarks(row: JsonObject) -> Iterator[str]:
    keys, placement = as_texts(row.get("keys") or []), object_at(row, "contextConfig")
    if any(len(_terms(key)) > 1 for key in keys) and not as_switch(row.get("forceActivation")):
        yield (
            "Keys joined by “&” were read as keys and secondary keys."
            if _factored(keys)
            else "In NovelAI “&” joins words that must all be present; here such a key is plain text."
        )
    if text_of(placement.get("prefix")).strip() or text_of(placement.get("suffix")).strip():
        yield "A prefix or suffix is kept for NovelAI, but is not part of the text here."
    if row.get("advancedConditions"):
        yield "Advanced conditions are kept for NovelAI, but are not followed here."
    if row.get("searchRange") not in (None, _USUAL_RANGE):
        yield "A search range in characters is kept for NovelAI; here the scan depth in messages counts."


def _unsupported(entry: Entry) -> Iterator[str]:
    if tested_keys(entry) and entry.get(fields.KEYS) and _joined(entry.values) is None:
        yield "NovelAI cannot test these secondary keys, so the keys alone fire"
    if any(len(_terms(key)) > 1 for key in entry.get(fields.KEYS)):
        yield "NovelAI reads “&” in a key as “both of these”"
    if has_chance(entry):
        yield "NovelAI ignores the chance, so every match fires"
    if entry.get(fields.PREVENT_RECURSION):
        yield "NovelAI lets any entry’s text fire others"
    if entry.get(fields.WHOLE_WORDS) is not None:
        yield "NovelAI has no whole-word setting"
    if "{{" in entry.get(fields.CONTENT) or entry.get(fields.CONTENT).startswith("@@"):
        yield "NovelAI leaves macros and decorators in the text"


def _app_folder(row: JsonObject) -> AppFolder:
    return AppFolder(
        row.get("id"), text_of(row.get("name")), as_switch(row.get("enabled"), unsaid=True), row=row
    )


def _category(app_folder: AppFolder) -> dict[str, Any]:
    row, was = dict(app_folder.row or _NEW_CATEGORY), _app_folder(app_folder.row or _NEW_CATEGORY)
    changes = (
        ("name", was.name, app_folder.name),
        ("id", was.id, app_folder.id),
        ("enabled", was.enabled, app_folder.enabled),
    )
    return row | {key: new for key, old, new in changes if old != new}


APP = App(FORMAT, "NovelAI", _read_row, _remarks, "category", _spell)


def _book_in(document: Any) -> JsonObject | None:
    if isinstance(document, list):
        return {**_NEW_ROOT, "entries": document} if has_row(document, _is_row) else None
    if not is_plain_object(document):
        return None
    if "lorebookVersion" in document or has_row(document.get("entries"), _is_row):
        return dict(document)
    if "storyContainerVersion" in document or "scenarioVersion" in document:
        return object_at(document, "lorebook") or object_at(object_at(document, "content"), "lorebook")
    return None


def _is_row(row: JsonObject) -> bool:
    return {"keys", "text"} <= row.keys() and "content" not in row


def _read(source: OpenedFile) -> Contents:
    document, name = source.document, None
    book = _book_in(document) or _NEW_ROOT
    if isinstance(document, dict) and "entries" not in document and "lorebookVersion" not in document:
        source.notices.info("This is a NovelAI story or scenario. Only its lorebook was read.")
        name = document.get("title") or object_at(document, "metadata").get("title")
    app_folders = [_app_folder(row) for row in rows_at(book, "categories") if isinstance(row, dict)]
    root: JsonObject = {**book, "entries": None} | ({"categories": []} if app_folders else {})
    return read_listing(APP, AppFile(rows_at(book, "entries"), app_folders, root, name), source)


def _with_own_ids(listing: AppFile, lorebook: Lorebook) -> AppFile:
    """A copy made here has its original's id, and NovelAI would keep only one of the two."""
    filed = [entry.carried["at"] for entry in lorebook.entries if "at" in entry.carried]
    if len(set(filed)) == len(filed) == len(lorebook.entries):
        return listing
    seen: set[str] = set()
    rows = []
    for index, row in enumerate(listing.rows):
        is_taken = "id" in row and str(row["id"]) in seen
        seen.add(str(row.get("id")))
        rows.append(row | {"id": stable_uuid(f"{lorebook.book.id} {index}")} if is_taken else row)
    return replace(listing, rows=rows)


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    listing = write_listing(APP, lorebook, _NEW_ROOT, FolderSupport(_app_folder, has_switch=True))
    listing = _with_own_ids(listing, lorebook)
    note_unsupported(APP, lorebook, _unsupported, notices)
    note_nested_folders(APP, lorebook, notices)
    document = {**listing.root, "entries": listing.rows}
    document.setdefault("lorebookVersion", _NEW_ROOT["lorebookVersion"])
    if listing.app_folders:
        document["categories"] = [_category(app_folder) for app_folder in listing.app_folders]
    if export.ending.lower() != ".png":
        return dump_json(document)
    text = base64.b64encode(dump_json(document, indent=None))
    return png.with_texts(make_cover(lorebook.book.name), {NOVELAI_KEYWORD: text}, removing=())


CODEC = Codec(
    FORMAT, _read, _write, recognises=lambda document: _book_in(document) is not None, is_asked_first=True
)
