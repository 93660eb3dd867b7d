"""A ledger as CSV: a row for each change."""

import re
import unicodedata
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from studio.common.errors import shown_name
from studio.continuity.ledger import Ledger, folded, scene_labels
from studio.continuity.prose.timeline import chat_passages
from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, Story, Verb
from studio.formats.codec import Codec, Container, Format, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.decoding import NotText, decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.tables.cell_values import plain_name
from studio.formats.tables.reader import read_table
from studio.formats.tables.rows import CsvRow
from studio.formats.tables.safe_csv import as_exact_cell, csv_bytes
from studio.formats.tables.table import Cell, Layout, Table
from studio.formats.unsupported_files import foreign_file
from studio.lore.contents import Contents
from studio.lore.record import new_id

T = TypeVar("T")

FORMAT = Format("ledger", "Continuity ledger", (".csv",))
_HEADERS = {
    "scene": ("scene", "scenes", "scene name", "scene title"),
    "entity": ("entity", "entities", "entity name"),
    "category": ("category", "categories"),
    "change": ("change", "changes", "change type", "operation", "op", "action"),
    "value": ("value", "values"),
}
_MESSAGE = "message"  # an optional column
_NEEDED = f"A ledger has the columns {', '.join(_HEADERS)}."
# One that lacks a column is still known for a ledger, so that the message can name the column.
LAYOUT = Layout(
    _HEADERS | {_MESSAGE: (_MESSAGE, "messages", "message number", "message no", "from message", "msg")},
    lambda columns: sum(name in _HEADERS for name in columns) >= len(_HEADERS) - 1,
)
_CATEGORIES = {f"{each}{plural}": each for each in Category for plural in ("", "s")}
_VERBS = {each.value: each for each in Verb}
_RETURNING = "A scene name that returns starts a new scene. Rows must be in the story’s order."
_BETWEEN_VALUES = re.compile(r"(?<!\\);")
_OF_PEOPLE = {Category.KNOWLEDGE, Category.RELATIONSHIP, Category.POSTURE, Category.EMOTIONAL}


def read_ledger_file(path: Path) -> Contents:
    """Reads a file that must be a ledger."""
    notices = NoticeCollector()
    with errors_named(shown_name(path)):
        data = file_bytes(path)
        try:
            text = decode_text(data, notices)
        except NotText:
            raise FormatError(
                f"this is {foreign_file(data) or 'not text'}. Save the ledger as CSV."
            ) from None
        if (table := read_table(text, LAYOUT, notices)) is None:
            cause = "no ledger’s header row was found" if text.strip() else "the file is empty"
            raise FormatError(f"{cause}. {_NEEDED}")
        contents = _read(OpenedFile(table, path.stem, notices))
    return replace(contents, notices=notices.all(), legacy_encoding=notices.legacy_encoding)


def ledger_csv(ledger: Ledger, separator: str = ",") -> bytes:
    labels = scene_labels(ledger.line.scenes)
    chats = map(chat_passages, ledger.line.chats.values())
    numbers = {each.id: each.number for passages in chats for each in passages}
    changes = list(ledger.changes())
    has_numbers = any(each.message_id in numbers for each in changes)

    def row(change: StateChange) -> list[str | float | None]:
        name, value = ledger.entities[change.entity_id].name, change.value.replace(";", "\\;")
        texts = map(as_exact_cell, (labels[change.scene_id], name, change.category, change.verb, value))
        return [*texts, *[numbers.get(change.message_id or "")] * has_numbers]

    return csv_bytes([[*_HEADERS, *[_MESSAGE] * has_numbers], *map(row, changes)], separator)


def _read(source: OpenedFile) -> Contents:
    table: Table = source.document
    if missing := [name for name in _HEADERS if name not in table.places]:
        raise FormatError(f"the header row has no column “{missing[0]}”. {_NEEDED}")
    if not table.rows:
        source.notices.info("The ledger has a header row and no changes.")
    reading = _Reading(table, Story(name=source.stem))
    for row in table.rows:
        reading.take(row)
    entities = _with_kinds(reading.entities, reading.changes)
    parts = (*reading.scenes, *entities, *reading.changes)
    return Contents(format=FORMAT.name, story=(reading.story, *parts), message_numbers=reading.numbers)


class _Reading:
    def __init__(self, table: Table, story: Story) -> None:
        self.story, self._table = story, table
        self.scenes: list[Scene] = []
        self.entities: dict[str, Entity] = {}
        self.changes: list[StateChange] = []
        self.numbers: dict[str, int] = {}
        self._scene_names: set[str] = set()

    def take(self, row: CsvRow) -> None:
        scene, entity, category, change, value = (self._table.cell(row, name) for name in _HEADERS)
        if not (entity.text or category.text or change.text or value.text):
            if scene.text:
                self._scene(scene)  # one in which nothing changes
            return
        first, *more = _values_in(value.text) or [""]
        made = StateChange(
            story_id=self.story.id,
            scene_id=self._scene(scene).id,
            place=len(self.changes),
            entity_id=self._entity(entity).id,
            category=_word(category, _CATEGORIES, "is not a category", ", ".join(Category)),
            verb=_word(change, _VERBS, "is not a kind of change", ", ".join(Verb)),
            value=first,
        )
        if not folded(made.value) and made.verb != Verb.SET:
            raise FormatError(
                f"line {row.line:,} has no value to {made.verb}. To empty a cell, use set with no value."
            )
        if value.place >= len(row.cells):
            self._table.notices.repair(
                "A row that ends before its value empties the cell.", f"line {row.line:,}"
            )
        start = len(self.changes)
        self.changes.append(made)
        for text in more:
            verb = Verb.REMOVE if made.verb == Verb.REMOVE else Verb.ADD
            self.changes.append(replace(made, id=new_id(), place=len(self.changes), verb=verb, value=text))
        if number := _number(self._table.cell(row, _MESSAGE)):
            self.numbers |= dict.fromkeys((each.id for each in self.changes[start:]), number)

    def _scene(self, cell: Cell) -> Scene:
        if not folded(cell.text) and self.scenes:  # as merged cells are saved
            self._table.notices.repair("Rows with no scene were given the one above.", f"line {cell.line:,}")
            return self.scenes[-1]
        key = folded(name := _name(cell, "scene"))
        if not self.scenes or key != folded(self.scenes[-1].name):
            if key in self._scene_names:
                self._table.notices.info(_RETURNING, f"line {cell.line:,}: {name}")
            self._scene_names.add(key)
            self.scenes.append(Scene(story_id=self.story.id, name=name, place=len(self.scenes)))
        return self.scenes[-1]

    def _entity(self, cell: Cell) -> Entity:
        if (key := folded(name := _name(cell, "entity"))) not in self.entities:
            self.entities[key] = Entity(story_id=self.story.id, name=name)
        return self.entities[key]


def _name(cell: Cell, what: str) -> str:
    if not folded(cell.text):
        raise FormatError(f"line {cell.line:,} names no {what}. Fill in the cell, or delete the row.")
    return _composed(" ".join(cell.text.split()))


def _number(cell: Cell) -> int | None:
    number = cell._replace(text=cell.text.removeprefix("#")).number()
    if number is not None and not (number >= 1 and number % 1 == 0):
        raise cell.fault(
            "is not a message’s number", "Count the chat’s messages from 1, or leave the cell empty"
        )
    return None if number is None else int(number)


def _values_in(text: str) -> list[str]:
    """Semicolons stand between values, as in the window's cells. An export writes a value's own as “\\;”."""
    parts = _BETWEEN_VALUES.split(_composed(text))
    return [part.strip().replace("\\;", ";") for part in parts if folded(part)]


def _composed(text: str) -> str:
    """macOS may store an accent apart from its letter."""
    return unicodedata.normalize("NFC", text)


def _word(cell: Cell, known: Mapping[str, T], fault: str, choices: str) -> T:
    if (word := plain_name(cell.text)) not in known:
        raise cell.fault(fault, f"Write one of: {choices}")
    return known[word]


def _with_kinds(entities: Mapping[str, Entity], changes: list[StateChange]) -> list[Entity]:
    """What is held is an object, and where someone is is a place, unless it thinks or feels."""
    people = {each.entity_id for each in changes if each.category in _OF_PEOPLE}
    kinds: dict[str, EntityKind] = {}
    for category, kind in ((Category.LOCATION, EntityKind.PLACE), (Category.POSSESSION, EntityKind.OBJECT)):
        kinds |= {folded(each.value): kind for each in changes if each.category == category}
    return [
        replace(each, kind=kinds[key]) if key in kinds and each.id not in people else each
        for key, each in entities.items()
    ]


def _open(source: OpenedFile) -> OpenedFile | None:
    return source.holding(read_table(source.document, LAYOUT, source.notices))


CODEC = Codec(FORMAT, _read, opens={Container.TEXT: _open})
