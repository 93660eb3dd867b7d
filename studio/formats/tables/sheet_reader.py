"""A spreadsheet's rows as a book."""

import re
from collections.abc import Collection
from dataclasses import replace
from itertools import count, islice
from typing import Any
from unicodedata import normalize

from studio.formats.books.cleaning import clean
from studio.formats.books.dialects import WORLD_INFO
from studio.formats.books.entry_layout import remember
from studio.formats.books.extension import ours_in
from studio.formats.books.numbering import as_index
from studio.formats.books.reader import BOOK_VALUES
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.files import MAX_NESTING
from studio.formats.io.json_text import object_at, parse_json
from studio.formats.private_notes import OWN_COLUMNS
from studio.formats.tables.cell_values import readings_of
from studio.formats.tables.rows import CsvRow
from studio.formats.tables.safe_csv import as_exact_cell, text_in_cell
from studio.formats.tables.sheet_cells import cell_for, choice_named, headers_for, value_in
from studio.formats.tables.table import Cell, Layout, Table
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry, new_entry_values
from studio.lore.field import Field
from studio.lore.record import JsonObject

ID, FOLDER, ENABLED, OTHER_DATA = "ID", "Folder", "Enabled", "Other data"
_WORDS = (fields.TITLE.name, fields.KEYS.name, fields.CONTENT.name)
_STEP = re.compile(r"(?:\\[\\/>]|(?! > )[^/])++")
_SPREADSHEET_ERROR = re.compile(r"#(NAME\?|REF!|VALUE!|DIV/0!|ERROR!|N/A)|Err:\d{3}")


def _is_enough(columns: Collection[str]) -> bool:
    return fields.CONTENT.name in columns and (fields.KEYS.name in columns or fields.TITLE.name in columns)


LAYOUT = Layout(
    {
        **{field.name: headers_for(field) for field in fields.ENTRY_FIELDS},
        ID: (ID, "uid", "entry id"),
        FOLDER: (FOLDER, "folder path", "folders", "path", "category", "section", "ordner", "kategorie"),
        ENABLED: (ENABLED, "enable", "active", "is enabled", "is active", "on", "aktiv"),
        OTHER_DATA: (OTHER_DATA,),
    },
    _is_enough,
)


def read_sheet(table: Table, name: str) -> Lorebook:
    _set_aside_namesakes(table)
    extras = [_other_data(table.cell(row, OTHER_DATA)) for row in table.rows]
    about = next((object_at(each, "book") for each in extras if "book" in each), {})
    tree = _Tree(_book(table, name, about), is_typed=ID not in table.places)
    present = [field for field in fields.ENTRY_FIELDS if field.name in table.places]
    usual, entries = new_entry_values(), []
    for place, (row, other_data) in enumerate(zip(table.rows, extras, strict=True)):
        folder_id = tree.folder_at(table.cell(row, FOLDER), place)
        values = usual | _values(table, row, present, object_at(other_data, "exact"))
        own, uid = table.other_cells(row), _uid(table.cell(row, ID).text)
        if own or uid != "" or any(values[name] for name in _WORDS):
            key = other_data.get("key")
            entry = Entry(
                book_id=tree.book.id,
                folder_id=folder_id,
                place=place,
                uid=uid,
                file_key=key if isinstance(key, str) else None,
                values=values,
                carried=_carried(object_at(other_data, "unknown"), own, values),
            )
            entries.append(entry)
        elif folder_id:
            tree.folders[folder_id] = replace(tree.folders[folder_id], enabled=not values["disabled"])
        elif not other_data:
            table.notices.repair("Rows with no title, keys or text were left out.", f"line {row.line:,}")
    entries = _numbered(entries, table.notices)
    _note_doubts(table, entries)
    return Lorebook(tree.book, tuple(entries), tuple(tree.folders.values()))


def after_a_trip(field: Field[Any], value: Any) -> Any:
    """Returns what a value is once it has been written to a cell and read again."""
    text = text_in_cell(as_exact_cell(str(cell_for(field, value))))
    try:
        return value_in(field, Cell(Table([""], {}, [], ",", NoticeCollector()), 0, 0, text))
    except FormatError:
        return field.default


class _Tree:
    def __init__(self, book: Book, *, is_typed: bool) -> None:
        self.book = book
        self._is_typed = is_typed  # by hand, so “Drafts” and “drafts” are one folder
        self.folders: dict[str, Folder] = {}
        self._ids: dict[tuple[str | None, str], str] = {}

    def folder_at(self, path: Cell, place: int) -> str | None:
        steps = (step[0].strip().removeprefix("> ").strip() for step in _STEP.finditer(path.text))
        names = [re.sub(r"\\([\\/>])", r"\1", step) for step in islice(filter(None, steps), MAX_NESTING + 1)]
        if len(names) > MAX_NESTING:
            raise path.fault(f"is nested deeper than the limit of {MAX_NESTING} levels", "Shorten it")
        parent = None
        for name in names:
            key = parent, normalize("NFKC", name).casefold() if self._is_typed else name
            if key not in self._ids:
                folder = Folder(book_id=self.book.id, folder_id=parent, place=place, name=name)
                self.folders[folder.id], self._ids[key] = folder, folder.id
            parent = self._ids[key]
        return parent


def _set_aside_namesakes(table: Table) -> None:
    """A “Role” column of captains and cooks is the author's own."""
    for field in (fields.ROLE, fields.POSITION):
        texts = {cell.text for cell in table.column(field.name)} - {""}
        is_ours = (text == cell_for(field, None) or choice_named(field, text) is not None for text in texts)
        if texts and not any(is_ours):
            del table.places[field.name]


def _book(table: Table, name: str, about: JsonObject) -> Book:
    used = {header for row in table.rows for header in table.other_cells(row)}
    own = [header for header in table.headers if header in used]
    if own:
        table.notices.info(
            "Columns that are not fields are kept as notes, and go back into spreadsheets.", *own
        )
    carried: dict[str, Any] = {"name": name, OWN_COLUMNS: own}
    if shell := object_at(about, "unknown"):
        carried |= {"shell": shell, "family": str(about.get("family"))}
    values = {key: about[key] for key, fits in BOOK_VALUES.items() if fits(about.get(key))}
    return Book(name=name, enabled=about.get("enabled") is not False, values=values, carried=carried)


def _other_data(cell: Cell) -> JsonObject:
    try:
        other_data = parse_json(cell.text, NoticeCollector()) if cell.text else {}
    except FormatError:
        other_data = None
    if not isinstance(other_data, dict):
        raise cell.fault("is not what Lore Studio wrote there", "Empty the cell, or rename the column")
    return other_data


def _values(table: Table, row: CsvRow, present: list[Field[Any]], exact: JsonObject) -> dict[str, Any]:
    values = {field.name: value_in(field, table.cell(row, field.name)) for field in present}
    if ENABLED in table.places and table.cell(row, ENABLED).truth() is False:
        values[fields.DISABLED.name] = True
    for name, raw in exact.items():
        if (field := fields.FIELD_BY_NAME.get(name)) and raw is not None:
            value = clean(field, raw).value
            # Otherwise the cell was edited since, and the cell wins.
            if after_a_trip(field, value) == values.get(name, field.default):
                values[name] = value
    return values


def _carried(unknown: JsonObject, own: dict[str, str], values: JsonObject) -> dict[str, Any]:
    """Puts unknown fields in the shape from which the other formats write them."""
    ours = ours_in(unknown) | ({OWN_COLUMNS: own} if own else {})
    if not unknown and not ours:
        return {}
    return {"dialect": WORLD_INFO.name, **remember(unknown, WORLD_INFO, values), "ours": ours}


def _uid(text: str) -> int | str:
    index = as_index(re.sub(r"(?<=\d)[.,]0{1,2}$", "", text))
    return text if index is None else index


def _numbered(entries: list[Entry], notices: NoticeCollector) -> list[Entry]:
    names = (as_index(name) for entry in entries for name in (entry.uid, entry.map_key))
    fresh = count(max((index for index in names if index is not None), default=-1) + 1)
    taken: set[int | str] = {""}
    for at, entry in enumerate(entries):
        if entry.uid in taken:
            entries[at] = replace(entry, uid=next(fresh), file_key=None)
            if entry.uid != "":
                notices.repair("Entries shared an ID and were renumbered.", entry.label)
        taken.add(entries[at].uid)
    return entries


def _note_doubts(table: Table, entries: list[Entry]) -> None:
    notices, places = table.notices, table.places
    if fields.KEYS.name not in places and fields.CONSTANT.name not in places:
        notices.info("No column is called “Keys”, so the entries cannot fire until they are given some.")
    if fields.GROUP.name in places and OTHER_DATA not in places and any(e.get(fields.GROUP) for e in entries):
        notices.info(
            f"“{table.headers[places[fields.GROUP.name]]}” was read as inclusion groups, of which only one "
            f"entry fires at a time. To get folders, name the column “{FOLDER}”."
        )
    chances = [cell.text for cell in table.column(fields.PROBABILITY.name) if cell.text]
    numbers = [min(readings_of(text).values(), default=100) for text in chances if "%" not in text]
    if numbers and 0 < max(numbers) <= 1:
        notices.info("Chances are percentages, so 0.5 is half of one percent. For one in two, write 50.")
    for entry in entries:
        texts = (entry.get(fields.TITLE), entry.get(fields.CONTENT), *entry.get(fields.KEYS))
        if any(map(_SPREADSHEET_ERROR.fullmatch, texts)):
            notices.info("A cell has a spreadsheet’s error, such as #NAME?, in place of text.", entry.label)
