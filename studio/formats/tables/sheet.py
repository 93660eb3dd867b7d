"""A book as CSV: a row for each entry, and a column for each field that is in use."""

import re
from typing import Any

from studio.formats.books.dialects import EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.books.reader import BOOK_VALUES
from studio.formats.books.writer import lone_book
from studio.formats.codec import Codec, Container, Export, Format, NoticeCollector, OpenedFile
from studio.formats.io.json_text import dump_json, object_at
from studio.formats.private_notes import OWN_COLUMNS
from studio.formats.tables.reader import read_table
from studio.formats.tables.safe_csv import as_exact_cell, csv_bytes
from studio.formats.tables.sheet_cells import cell_for, header_of
from studio.formats.tables.sheet_reader import (
    ENABLED,
    FOLDER,
    ID,
    LAYOUT,
    OTHER_DATA,
    after_a_trip,
    read_sheet,
)
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry

FORMAT = Format("csv", "Spreadsheet", (".csv",))
_FIRST = (fields.TITLE.name, fields.KEYS.name, fields.CONTENT.name, FOLDER, ENABLED, fields.CONSTANT.name)
_ALWAYS = {*_FIRST, fields.ORDER.name, fields.POSITION.name, ID}
_RULES = [field for field in fields.ENTRY_FIELDS if field is not fields.DISABLED]
_ORDER = tuple(dict.fromkeys((*_FIRST, *(field.name for field in _RULES), ID, OTHER_DATA)))
_WORLD_INFO_KEYS = {slot.key for slot in WORLD_INFO.own.values()}
_LONGEST_CELL = 32_767

Row = dict[str, Any]  # by the reader's names for columns


def _open(source: OpenedFile) -> OpenedFile | None:
    return source.holding(read_table(source.document, LAYOUT, source.notices))


def _read(source: OpenedFile) -> Contents:
    return Contents(format=FORMAT.name, lorebooks=(read_sheet(source.document, source.stem),))


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    used = _ALWAYS | {
        field.name for field in _RULES if any(each.get(field) != field.default for each in lorebook.entries)
    }
    rows = _rows(lorebook, used, notices)
    cells = (header for row in rows for header in row.get(OWN_COLUMNS, ()))
    own = list(dict.fromkeys((*lorebook.book.carried.get(OWN_COLUMNS, ()), *cells)))
    used |= {OTHER_DATA for row in rows if row.get(OTHER_DATA)}
    names = [name for name in _ORDER if name in used]
    headers = [header_of(field) if (field := fields.FIELD_BY_NAME.get(name)) else name for name in names]
    # A column of the author's must not be taken for the field of that name.
    own_headers = [f"{each}, own" if each in headers else each for each in own]
    table = [[*headers, *own_headers]]
    for row in rows:
        row[OTHER_DATA] = dump_json(row[OTHER_DATA], indent=None).decode() if row.get(OTHER_DATA) else ""
        table.append([*map(row.get, names), *map(row.get(OWN_COLUMNS, {}).get, own)])
        if any(isinstance(cell, str) and len(cell) > _LONGEST_CELL for cell in table[-1]):
            text = (
                f"Excel cuts off a cell of more than {_LONGEST_CELL:,} characters. "
                "The file has the whole text."
            )
            notices.loss(text, row.get(fields.TITLE.name) or str(row.get(ID, lorebook.book.name)))
    exact = ([as_exact_cell(cell) if isinstance(cell, str) else cell for cell in row] for row in table)
    return csv_bytes(exact, "\t" if export.ending == ".tsv" else ",")


def _rows(lorebook: Lorebook, used: set[str], notices: NoticeCollector) -> list[Row]:
    paths: dict[str | None, str] = {None: ""}
    taken: set[str] = set()
    rows = []
    for node in lorebook.walk():
        if isinstance(node, Entry):
            rows.append(_entry_row(node, used) | {FOLDER: paths[node.folder_id]})
            continue
        paths[node.id] = _path(node, paths[node.folder_id], taken, notices)
        if not (node.enabled and lorebook.children(node.id)):
            rows.append({FOLDER: paths[node.id], ENABLED: cell_for(fields.CONSTANT, node.enabled)})
    if about := _about(lorebook.book):
        rows = rows or [{}]
        rows[0][OTHER_DATA] = object_at(rows[0], OTHER_DATA) | {"book": about}
    return rows


def _path(folder: Folder, above: str, taken: set[str], notices: NoticeCollector) -> str:
    wanted = " ".join(re.sub("[\0\ud800-\udfff]", "?", folder.name).split()) or "Folder"
    name, number = wanted, 1
    while (path := f"{above} / " * bool(above) + re.sub(r"[\\/>]", r"\\\g<0>", name)) in taken:
        number += 1
        name = f"{wanted} ({number})"
    if name != folder.name:
        notices.loss("Folders were renamed, since each needs a plain path of its own.", name)
    taken.add(path)
    return path


def _entry_row(entry: Entry, used: set[str]) -> Row:
    row: Row = {ID: entry.uid, ENABLED: cell_for(fields.CONSTANT, not entry.get(fields.DISABLED))}
    exact = {}
    for field in _RULES:
        if field.name in used:
            row[field.name] = cell_for(field, value := entry.get(field))
            if isinstance(value, str | list | dict) and value and after_a_trip(field, value) != value:
                exact[field.name] = value
    unknown = _unknown_fields(entry)
    ours = ours_in(unknown)
    row[OWN_COLUMNS] = {header: str(text) for header, text in object_at(ours, OWN_COLUMNS).items()}
    set_ours(unknown, {key: raw for key, raw in ours.items() if key != OWN_COLUMNS})
    unknown = {key: raw for key, raw in unknown.items() if raw or key != EXTENSIONS}
    other_data = {"exact": exact, "unknown": unknown, "key": entry.file_key}
    return row | {OTHER_DATA: {key: raw for key, raw in other_data.items() if raw}}


def _unknown_fields(entry: Entry) -> dict[str, Any]:
    if not entry.carried:
        return {}
    written = write_entry(entry, {UID.name: entry.uid}, {}, 0, Target("", WORLD_INFO), NoticeCollector())
    return {key: raw for key, raw in written.items() if key not in _WORLD_INFO_KEYS}


def _about(book: Book) -> dict[str, Any]:
    about = {key: book.values[key] for key in BOOK_VALUES if book.values.get(key) is not None}
    said_elsewhere = ("entries", "originalData", *BOOK_VALUES)
    if shell := {key: raw for key, raw in book.carried.get("shell", {}).items() if key not in said_elsewhere}:
        about |= {"unknown": shell, "family": book.carried.get("family")}
    return about | ({} if book.enabled else {"enabled": False})


CODEC = Codec(FORMAT, _read, _write, opens={Container.TEXT: _open})
