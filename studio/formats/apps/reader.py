"""Reads an application's rows by spelling them as World Info."""

from dataclasses import replace
from typing import Any

from studio.common.errors import NoticeKind
from studio.formats.apps.app import (
    ABSENT_KEYS,
    COPIES,
    FOLDER_ROWS,
    IN_FOLDER,
    KEPT,
    KEY_ORDER,
    RULES,
    TREE,
    UNKNOWN_FIELDS,
    App,
    AppFile,
    AppFolder,
    agreeing,
    native_tree,
    tree_digest,
)
from studio.formats.books.cleaning import clean
from studio.formats.books.dialects import EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_writer import Target
from studio.formats.books.extension import OURS, ours_in, set_ours
from studio.formats.books.folders import MARKS
from studio.formats.books.reader import BOOK_VALUES, read_book
from studio.formats.codec import FormatError, NoticeCollector, OpenedFile
from studio.formats.io.files import MAX_ENTRIES, MAX_NESTING
from studio.formats.io.json_text import object_at, same
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.record import JsonObject


def read_listing(app: App, listing: AppFile, source: OpenedFile) -> Contents:
    notices = source.notices
    if len(listing.rows) + len(listing.app_folders) > MAX_ENTRIES:
        raise FormatError(f"the book has more entries than the limit of {MAX_ENTRIES:,}.")
    rows = [row for row in listing.rows if isinstance(row, dict)]
    folders, homes = native_tree(listing.app_folders, [app.folder_id_of(row) for row in rows])
    book_marks, row_marks = _marks(listing.root, rows, folders, homes)
    gates = [
        replace(app_folder, enabled=_is_open(at, folders))
        for at, app_folder in enumerate(listing.app_folders, 1)
    ]
    app_folders = [None if home is None else gates[home - 1] for home in homes]
    entries = [_entry(app, *each) for each in zip(rows, row_marks, app_folders, strict=True)]
    others = [row for row in listing.rows if not isinstance(row, dict)]
    name = listing.name if isinstance(listing.name, str) and listing.name.strip() else None
    document = _shell(app, listing, name, book_marks) | {"entries": entries + others}
    lorebook = read_book(document, name or source.stem, Target(app.format.name, WORLD_INFO), notices)
    for row, entry in zip(rows, lorebook.entries, strict=True):
        _remark(app, row, entry.label, notices)
    if app.write_row:
        ordered = zip(rows, lorebook.entries, strict=True)
        kept = (replace(entry, carried={**entry.carried, KEY_ORDER: list(row)}) for row, entry in ordered)
        lorebook = replace(lorebook, entries=tuple(kept))
    return Contents(format=app.format.name, lorebooks=(lorebook,))


def _is_open(number: int | None, folders: list[Any]) -> bool:
    """Tells whether a folder and all those around it are switched on."""
    for _ in range(MAX_NESTING):
        if number is None or not folders[number - 1]["enabled"]:
            return number is None
        number = folders[number - 1]["parent"]
    return True


def _marks(
    root: JsonObject, rows: list[dict[str, Any]], folders: list[Any], homes: list[int | None]
) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    """Returns our marks while the application's folders are as we left them, and else those folders."""
    ours = ours_in(root)
    if ours.get(TREE) == tree_digest(folders, homes):
        return _marks_in(ours), [_marks_in(ours_in(row)) for row in rows]
    return {"folders": folders} if folders else {}, [{"folder": home} for home in homes]


def _marks_in(ours: JsonObject) -> dict[str, Any]:
    return {key: ours[key] for key in MARKS if key in ours}


def _entry(
    app: App, row: dict[str, Any], marks: dict[str, Any], app_folder: AppFolder | None
) -> dict[str, Any]:
    extras = ours_in(row)
    values = _with_extras(app, app.values_of(row), object_at(extras, RULES))
    kept = _kept_of(app, _less_ours(row), values)
    if app_folder and app.write_row:
        kept[IN_FOLDER] = True
    values[fields.ADD_MEMO.name] = bool(values[fields.TITLE.name])
    if app_folder and not app_folder.enabled and not values[fields.DISABLED.name]:
        values[fields.DISABLED.name] = marks["enabled"] = True
    entry = object_at(extras, UNKNOWN_FIELDS) | {
        WORLD_INFO.own[name].key: value for name, value in values.items()
    }
    if UID.name in extras:
        entry[UID.name] = extras[UID.name]
    ours = ours_in(entry) | marks | ({app.format.name: kept} if kept else {})
    set_ours(entry, {key: raw for key, raw in ours.items() if raw is not None})
    return entry


def _with_extras(app: App, plain: dict[str, Any], rules: JsonObject) -> dict[str, Any]:
    """An extra field that contradicts the row is out of date: the entry was edited in the application."""
    write_row = app.write_row
    if write_row is None or not rules:
        return plain
    extras = {
        each.name: each.missing if rules[each.name] is None else clean(each, rules[each.name]).value
        for each in fields.ENTRY_FIELDS
        if each.name in rules
    }
    seen = app.values_of(write_row(plain, {}))
    return agreeing(plain, extras, lambda values: app.values_of(write_row(values, {})) == seen)


def _less_ours(holder: JsonObject) -> dict[str, Any]:
    bare = dict(holder)
    if OURS in object_at(holder, EXTENSIONS):
        set_ours(bare, {})
        if not bare[EXTENSIONS]:
            del bare[EXTENSIONS]
    return bare


def _kept_of(app: App, row: dict[str, Any], values: JsonObject) -> dict[str, Any]:
    """Returns how the row differs from the one that its values alone would give."""
    if app.write_row is None:
        return {
            key: raw for key, raw in row.items() if key not in app.spent and raw not in ("", [], {}, None)
        }
    fresh = app.write_row(values, {})
    copies = [twin for twin, own in app.twins.items() if twin in row and own in row and row[twin] == row[own]]
    parts = {
        KEPT: {
            key: raw
            for key, raw in row.items()
            if key not in copies and not (key in fresh and same(raw, fresh[key]))
        },
        ABSENT_KEYS: [key for key in fresh if key not in row],
        COPIES: copies,
    }
    return {name: part for name, part in parts.items() if part}


def _shell(app: App, listing: AppFile, name: str | None, marks: JsonObject) -> dict[str, Any]:
    root = listing.root
    shell = dict(object_at(ours_in(root), UNKNOWN_FIELDS)) | ({"name": name} if name else {})
    for ours, theirs in app.book_keys.items():
        if BOOK_VALUES[ours](root.get(theirs)):
            shell[ours] = root[theirs]
    kept: dict[str, Any] = {}
    if app.write_row:
        app_folders = [
            {"row": app_folder.row, "after": app_folder.after} for app_folder in listing.app_folders
        ]
        kept = {
            app.format.name: {KEPT: _less_ours(root)} | ({FOLDER_ROWS: app_folders} if app_folders else {})
        }
    set_ours(shell, {**ours_in(shell), **marks, **kept})
    return shell


def _remark(app: App, row: JsonObject, label: str, notices: NoticeCollector) -> None:
    for each, raw in app.read(row).items():
        if raw is not None and (cleaned := clean(each, raw)).repaired:
            notices.repair(cleaned.remark.format(name=each.label), label)
    for twin, own in app.twins.items():
        if row.get(twin) and row.get(own) and row[twin] != row[own]:
            notices.info(f"“{own}” and “{twin}” disagree; “{own}” counts.", label)
    for text in app.remarks(row):
        notices.add(NoticeKind.INFO, text, label)
