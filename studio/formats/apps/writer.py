"""Turns a book into an application's rows: as they stood where they came from it, else in full."""

import uuid
from collections import defaultdict
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Any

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
from studio.formats.books.dialects import EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_layout import PRIORITY
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.books.folders import write_marks
from studio.formats.books.reader import BOOK_VALUES
from studio.formats.books.writer import write_book
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

ROW_ID = "row_id"  # among the values that `App.spell` gets: a UUID for a row that has none
_AS_WORLD_INFO = Target("", WORLD_INFO)
_OWN_KEYS = {slot.key for slot in WORLD_INFO.own.values()}
_GONE = object()  # stands for a key that the old row lacked
EXTRA_FIELDS = [each for each in fields.ENTRY_FIELDS if each is not fields.ADD_MEMO]


@dataclass(frozen=True)
class FolderSupport:
    """What an application's folders can do."""

    read: Callable[[JsonObject], AppFolder]
    new_id: Callable[[str], str] = str  # from a UUID
    has_switch: bool = False
    among_rows: bool = False  # else they all stand first


def write_listing(
    app: App, lorebook: Lorebook, new_root: JsonObject, folder_support: FolderSupport | None
) -> AppFile:
    kept = object_at(ours_in(lorebook.book.carried.get("shell")), app.format.name)
    book_marks, entry_marks = write_marks(lorebook)
    entries, placed, app_folders, tree = arranged(app, lorebook, book_marks, folder_support)
    says_all = not tree
    rows = []
    for index, entry in enumerate(entries):
        app_folder, marks = app_folders.get(entry.folder_id), {} if says_all else entry_marks[entry.id]
        if app_folder and not app_folder.enabled:
            marks.pop("enabled", None)  # the folder keeps it off
        rows.append(_row(app, entry, marks | ({} if entry.uid == index else {UID.name: entry.uid})))
    _put_in_folders(app, rows, entries, app_folders)
    marks = {} if says_all else book_marks | {TREE: tree}
    root = _root(app, lorebook.book, object_at(kept, KEPT) or new_root, marks)
    return AppFile([_in_old_order(*each) for each in zip(rows, entries, strict=True)], placed, root)


def arranged(
    app: App, lorebook: Lorebook, book_marks: JsonObject, folder_support: FolderSupport | None
) -> tuple[list[Entry], list[AppFolder], dict[str | None, AppFolder], str]:
    """Returns the entries and folders in the file's order, and the folders by our ids.

    Last comes their digest, which is empty if the application's folders say all that our marks do.
    """
    kept = object_at(ours_in(lorebook.book.carried.get("shell")), app.format.name)
    app_folders = _app_folders(app, lorebook, kept, folder_support) if folder_support else {}
    for entries, placed in _arrangements(lorebook, app_folders, folder_support):
        ids = [
            str(app_folders[each.folder_id].id) if each.folder_id in app_folders else "" for each in entries
        ]
        folders, homes = native_tree(placed, ids)
        if book_marks == ({"folders": folders} if folders else {}):
            return entries, placed, app_folders, ""
    return entries, placed, app_folders, tree_digest(folders, homes)


def stable_uuid(record_id: str) -> str:
    return str(uuid.uuid5(uuid.NAMESPACE_OID, record_id))


def _kept_of(app: App, entry: Entry) -> dict[str, Any]:
    return object_at(entry.carried.get("ours"), app.format.name)


def _app_folders(
    app: App, lorebook: Lorebook, kept: JsonObject, folder_support: FolderSupport
) -> dict[str | None, AppFolder]:
    """A folder takes over the old one of its name, or else the one that its entries were in."""
    listed = kept[FOLDER_ROWS] if isinstance(kept.get(FOLDER_ROWS), list) else []
    free: dict[str, list[AppFolder]] = defaultdict(list)
    for each in listed:
        after = each.get("after") if isinstance(each, dict) else None
        old = replace(
            folder_support.read(object_at(each, "row")), after=after if isinstance(after, int) else 0
        )
        free[old.name].append(old)
    folders = [node for node in lorebook.walk() if isinstance(node, Folder)]
    paths = {folder.id: [*lorebook.folder_path(folder), folder] for folder in folders}
    names = {folder_id: " / ".join(each.name for each in path) for folder_id, path in paths.items()}
    named = {folder_id: free[name].pop(0) for folder_id, name in names.items() if free[name]}
    left = {str(old.id): old for olds in free.values() for old in olds}
    app_folders: dict[str | None, AppFolder] = {}
    for folder_id, path in paths.items():
        entries = (node for node in lorebook.children(folder_id) if isinstance(node, Entry))
        old_ids = (app.folder_id_of(object_at(_kept_of(app, entry), KEPT)) for entry in entries)
        new = AppFolder(folder_support.new_id(stable_uuid(folder_id)), "")
        app_folder = named.get(folder_id) or next((left.pop(each) for each in old_ids if each in left), new)
        enabled = not folder_support.has_switch or all(each.enabled for each in path)
        is_usable = app_folder.id not in (None, "") or not lorebook.children(folder_id)
        app_folders[folder_id] = replace(
            app_folder, id=app_folder.id if is_usable else new.id, name=names[folder_id], enabled=enabled
        )
    return app_folders


def _arrangements(
    lorebook: Lorebook, app_folders: dict[str | None, AppFolder], folder_support: FolderSupport | None
) -> list[tuple[list[Entry], list[AppFolder]]]:
    """Offers the file's old order, if it still gives each folder's, and then the tree's."""
    shown: list[Entry] = []
    placed = []
    for node in lorebook.walk():
        if isinstance(node, Entry):
            shown.append(node)
        elif folder_support:
            placed.append(replace(app_folders[node.id], after=len(shown) if folder_support.among_rows else 0))
    filed = sorted(shown, key=lambda entry: entry.carried.get("at", float("inf")))
    old = list(app_folders.values())
    is_alike = _by_folder(filed) == _by_folder(shown) and old == sorted(
        old, key=lambda app_folder: app_folder.after
    )
    return [(filed, old)] * is_alike + [(shown, placed)]


def _by_folder(entries: Sequence[Entry]) -> list[str]:
    return [entry.id for entry in sorted(entries, key=lambda entry: entry.folder_id or "")]


def _row(app: App, entry: Entry, marks: JsonObject) -> dict[str, Any]:
    values = {each.name: entry.get(each) for each in EXTRA_FIELDS}
    if marks.get("enabled"):
        values[fields.DISABLED.name] = True
    row = app.finish_row(spelled_row(app, values, _kept_of(app, entry), stable_uuid(entry.id)), entry)
    seen = app.values_of(row)
    rules = {name: value for name, value in values.items() if value != seen.get(name)}
    known = _OWN_KEYS | ({PRIORITY} & row.keys())
    unknown = _unknown_fields(app, write_entry(entry, {}, {}, 0, _AS_WORLD_INFO, NoticeCollector()), known)
    set_ours(
        row, {**marks, **{key: part for key, part in ((RULES, rules), (UNKNOWN_FIELDS, unknown)) if part}}
    )
    return row


def spelled_row(app: App, values: JsonObject, old: JsonObject, row_id: str) -> dict[str, Any]:
    """Returns the row for these values, with as much of the old one as still reads the same."""
    assert app.write_row is not None
    kept = object_at(old, KEPT)
    fresh = app.write_row({**values, ROW_ID: row_id}, kept)
    changes = kept | dict.fromkeys(_names(old, ABSENT_KEYS), _GONE)
    row = _present(fresh | changes)
    if changes and any(values.get(name, value) != value for name, value in app.values_of(row).items()):
        seen = app.values_of(fresh)
        row = _present(agreeing(fresh, changes, lambda row: app.values_of(_present(row)) == seen))
    return row | {twin: row[app.twins[twin]] for twin in _names(old, COPIES) if app.twins.get(twin) in row}


def _present(row: JsonObject) -> dict[str, Any]:
    return {key: raw for key, raw in row.items() if raw is not _GONE}


def _names(holder: JsonObject, key: str) -> list[str]:
    names = holder.get(key)
    return [name for name in names if isinstance(name, str)] if isinstance(names, list) else []


def _unknown_fields(app: App, holder: JsonObject, known: set[str]) -> dict[str, Any]:
    """Returns what World Info would hold beyond its fields and beyond this application's own."""
    unknown = {key: raw for key, raw in holder.items() if key not in known}
    set_ours(unknown, {key: raw for key, raw in ours_in(unknown).items() if key != app.format.name})
    return {key: raw for key, raw in unknown.items() if raw or key != EXTENSIONS}


def _put_in_folders(
    app: App, rows: list[dict[str, Any]], entries: Sequence[Entry], app_folders: dict[str | None, AppFolder]
) -> None:
    live = {str(app_folder.id) for app_folder in app_folders.values()}
    for row, entry in zip(rows, entries, strict=True):
        app_folder = app_folders.get(entry.folder_id)
        if app_folder and app.folder_id_of(row) != str(app_folder.id):
            row[app.folder_key] = app_folder.id
        elif not app_folder and row.get(app.folder_key):
            was_on_one = _kept_of(app, entry).get(IN_FOLDER) or app.folder_id_of(row) in live
            row[app.folder_key] = "" if was_on_one else row[app.folder_key]


def _in_old_order(row: dict[str, Any], entry: Entry) -> dict[str, Any]:
    order = entry.carried.get(KEY_ORDER, ())
    is_same_row = row.keys() - {EXTENSIONS} == set(order) - {EXTENSIONS}
    return {key: row[key] for key in order if key in row} | row if is_same_row else row


def _root(app: App, book: Book, old: JsonObject, marks: JsonObject) -> dict[str, Any]:
    root = dict(old)
    shell = write_book(Lorebook(replace(book, enabled=True)), _AS_WORLD_INFO, NoticeCollector())
    for ours, theirs in app.book_keys.items():
        if ours in shell:
            root[theirs] = shell[ours]
        elif BOOK_VALUES[ours](root.get(theirs)):
            del root[theirs]
    unknown = _unknown_fields(app, shell, {"entries", "name", *app.book_keys})
    set_ours(root, {**marks, **({UNKNOWN_FIELDS: unknown} if unknown else {})})
    return root
