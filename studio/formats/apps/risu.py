"""RisuAI's lorebook export, its bare list of entries, and the lorebook of a module saved as JSON."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from studio.formats.apps.app import (
    App,
    AppFile,
    AppFolder,
    Stated,
    comma_keys,
    has_row,
    is_plain_object,
    rows_at,
    text_of,
)
from studio.formats.apps.reader import read_listing
from studio.formats.apps.unsupported import note_nested_folders, note_unsupported
from studio.formats.apps.writer import FolderSupport, write_listing
from studio.formats.books.cleaning import as_switch
from studio.formats.books.off_line import OFF_LINE, split_head, with_off_line, without_off_line
from studio.formats.books.writer import lone_book
from studio.formats.codec import Codec, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io.json_text import dump_json, object_at, text_at
from studio.formats.risu.decorators import DEPTH, read_rules
from studio.formats.risu.importing import old_chance
from studio.formats.risu.translation import head_for, read_head, with_head
from studio.formats.risu.unsupported import FEATURES, changed_rules
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.fields import Logic
from studio.lore.keys import looks_like_regex, split_keys
from studio.lore.record import JsonObject

FORMAT = Format("risu", "RisuAI lorebook")
_NEW_ROOT = {"type": "risu", "ver": 1, "data": None}
_NEW_FOLDER = {
    "key": "", "secondkey": "", "insertorder": 100, "comment": "", "content": "", "mode": "folder",
    "alwaysActive": False, "selective": False,
}  # fmt: skip
HEAD = "decorators"  # in a row that is taken apart, and so in what is kept of one
DEPTH_REMARK = "RisuAI counts @@depth from the oldest message. Other hosts count that depth from the newest."
_SETTINGS, _CASE = "extentions", "risu_case_sensitive"  # spelled so


def _keys(raw: Any, *, are_patterns: bool) -> Any:
    return split_keys(raw) if are_patterns and isinstance(raw, str) else comma_keys(raw)


def taken_apart(row: JsonObject) -> dict[str, Any]:
    """Gives the decorators a key of their own, so that they can be kept while the text is edited."""
    if not isinstance(row.get("content"), str):
        return {**row, HEAD: ""}
    head, text = split_head(row["content"])
    return {**row, "content": text, HEAD: head}


def put_together(row: JsonObject) -> dict[str, Any]:
    whole = {key: raw for key, raw in row.items() if key != HEAD}
    return whole | {"content": text_at(row, HEAD) + text_of(row.get("content"))} if row.get(HEAD) else whole


def _read_row(row: JsonObject) -> Stated:
    content, are_patterns = row.get("content"), as_switch(row.get("useRegex"))
    seconds = _keys(row.get("secondkey"), are_patterns=are_patterns)
    is_selective, chance = as_switch(row.get("selective")) if seconds else None, old_chance(row)
    head = without_off_line(text_at(row, HEAD))
    taken = [field for field, used in ((fields.LOGIC, is_selective), (fields.PROBABILITY, chance)) if used]
    rules, other_lines = read_head(head, taken)
    stated: Stated = {
        fields.TITLE: row.get("comment"),
        fields.CONTENT: other_lines + text_of(content) if other_lines else content,
        fields.DISABLED: head != text_at(row, HEAD),
        fields.KEYS: _keys(row.get("key"), are_patterns=are_patterns),
        fields.SECONDARY_KEYS: seconds,
        fields.SELECTIVE: is_selective,
        fields.CONSTANT: row.get("alwaysActive"),
        fields.ORDER: row.get("insertorder"),
        fields.PROBABILITY: chance,
        fields.CASE_SENSITIVE: object_at(row, _SETTINGS).get(_CASE) or None,
    }
    return stated | rules


def _are_patterns(keys: list[str]) -> bool:
    return bool(keys) and all(map(looks_like_regex, keys))


def _spell(values: JsonObject, kept: JsonObject) -> dict[str, Any]:
    keys, seconds = fields.KEYS.read(values), fields.SECONDARY_KEYS.read(values)
    is_required = fields.SELECTIVE.read(values) and fields.LOGIC.read(values) == Logic.AND_ANY
    text = with_head(head_for(values, text_at(kept, HEAD)), fields.CONTENT.read(values))
    row = {
        "key": ", ".join(keys),
        "secondkey": ", ".join(seconds),
        "insertorder": fields.ORDER.read(values),
        "comment": fields.TITLE.read(values),
        "content": with_off_line(text) if fields.DISABLED.read(values) else text,
        "mode": "normal",
        "alwaysActive": fields.CONSTANT.read(values),
        "selective": is_required and bool(seconds),
        "useRegex": _are_patterns(keys),
        _SETTINGS: object_at(kept, _SETTINGS) | {_CASE: bool(fields.CASE_SENSITIVE.read(values))},
    }
    return taken_apart(row)


def _remarks(row: JsonObject) -> Iterator[str]:
    if row.get("mode") == "child":
        yield "In RisuAI a “child” entry stands for an earlier one; here it has only its own text."
    if not row.get(HEAD):
        return
    stated, rules = _read_row(row), read_rules(row[HEAD])
    if text_of(stated[fields.CONTENT]).lstrip().startswith("@@"):
        yield "Decorators (@@ lines) that no field can hold stay in the text. Other hosts follow few of them."
    if stated.get(fields.DEPTH) and rules.place == DEPTH:
        yield DEPTH_REMARK


def _app_folder(row: JsonObject) -> AppFolder:
    return AppFolder(row.get("key"), text_of(row.get("comment")), row=row)


def _folder_row(app_folder: AppFolder) -> dict[str, Any]:
    row, was = dict(app_folder.row or _NEW_FOLDER), _app_folder(app_folder.row or _NEW_FOLDER)
    changes = (("key", was.id, app_folder.id), ("comment", was.name, app_folder.name))
    return row | {key: new for key, old, new in changes if old != new}


APP = App(FORMAT, "RisuAI", _read_row, _remarks, "folder", _spell, features=FEATURES)
FOLDER_SUPPORT = FolderSupport(_app_folder, lambda uuid: f"\uf000folder:{uuid}", among_rows=True)


def _is_row(row: JsonObject) -> bool:
    return not row.keys().isdisjoint(("insertorder", "secondkey", "alwaysActive"))


def _recognises(document: Any) -> bool:
    if is_plain_object(document):
        lists = (document.get("data"), document.get("entries"))
        return document.get("type") in ("risu", "risuModule") or any(has_row(each, _is_row) for each in lists)
    return has_row(document, _is_row)


def _read(source: OpenedFile) -> Contents:
    document, root, name = source.document, _NEW_ROOT, None
    if isinstance(document, list):
        source.notices.info(
            "This is a bare list, which RisuAI does not import. An export is a whole lorebook."
        )
        items = document
    elif document.get("type") == "risuModule":
        source.notices.info("This is a RisuAI module. Only its lorebook was read.")
        module = object_at(document, "module") or document
        items, name = rows_at(module, "lorebook"), module.get("name")
    else:
        key = "data" if "data" in document else "entries"
        items = rows_at(document, key)
        root = {name: raw for name, raw in document.items() if name != "entries"} | {"data": None}
    rows: list[Any] = []
    app_folders = []
    for item in items:
        if isinstance(item, dict) and item.get("mode") == "folder":
            app_folders.append(replace(_app_folder(item), after=len(rows)))
        else:
            rows.append(taken_apart(item) if isinstance(item, dict) else item)
    return read_listing(APP, AppFile(rows, app_folders, root, name), source)


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    listing = write_listing(APP, lorebook, _NEW_ROOT, FOLDER_SUPPORT)
    note_unsupported(APP, lorebook, changed_rules, notices)
    note_nested_folders(APP, lorebook, notices)
    if off := [entry.label for entry in lorebook.entries_in_tree_order() if not lorebook.is_on(entry)]:
        notices.info(
            f"RisuAI has no switch, so the text of an entry that is off has the line {OFF_LINE}.", *off
        )
    rows = list(map(put_together, listing.rows))
    for app_folder in reversed(listing.app_folders):
        rows.insert(min(app_folder.after, len(listing.rows)), _folder_row(app_folder))
    return dump_json({**listing.root, "type": "risu", "data": rows})


CODEC = Codec(FORMAT, _read, _write, recognises=_recognises, is_asked_first=True)
