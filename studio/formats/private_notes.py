"""Keeps an author's notes out of exports, and carries them when that is asked for.

Notes are the Notes field, a spreadsheet's own columns, unknown frontmatter, and what other applications keep
as notes. All but the field go back into the format that they came from.
"""

import re
from collections.abc import Collection, Iterator
from dataclasses import replace
from typing import Any, TypeVar, cast

from studio.formats.books.dialects import CARD, DIALECTS, EXTENSIONS, WORLD_INFO
from studio.formats.books.entry_layout import without_kept
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.codec import Export, Format, NoticeCollector
from studio.formats.io.json_text import object_at
from studio.formats.terva.entry import FILE_ERROR, FILE_NAME, WRAPPING
from studio.lore import card_fields, fields
from studio.lore.book import Book, Lorebook, Node
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

R = TypeVar("R", bound=Book | Card | Entry)

# In our extension.
OWN_COLUMNS = "columns"
UNKNOWN_YAML = "frontmatter"
_NOTES = fields.NOTES.name
_HOMES = {OWN_COLUMNS: "csv", UNKNOWN_YAML: "terva"}
_NO_APPLICATION = (fields.CHARACTER_FILTER.name, "v3")

_ADVICE = "“Include notes” (--with-notes) exports them."
_NOTES_COLUMN = "Lore Studio notes"  # a column that is headed “Notes” is the author's own
_FAMILIES = (WORLD_INFO.family, CARD.family)
_NOTE_NAME = re.compile(r"(?i)note|comment|remark|memo(?!r)|description|todo")
# Stricter, because World Info and cards promise to keep every unknown field.
_WHOSE = "(private|personal|internal|author|creator|editor|dev|gm|dm)s?[_ -]?"
_UNKNOWN_NOTE_NAME = re.compile(f"(?i)_*(({_WHOSE})?(notes?|remarks?|todo)|{_WHOSE}(comments?|memo))")
_FRONTMATTER = re.compile(r"(?s)\s*---.*?\n---\s*")
_SETTING_NAME = re.compile(
    r"(?i)key|trigger|tag|categor|folder|group|script|config|bias|condition|setting|filter|profile|schedule"
    r"|^(id|name|type|mode)$"
)
_PROSE = re.compile(r"\S\s+\S|[^\x00-\x7f]")


def with_notes_read(lorebook: Lorebook) -> Lorebook:
    """Moves the notes that an export carried back into the Notes field."""
    book, entries = lorebook.book, tuple(map(_entry_with_notes_read, lorebook.entries))
    shell = dict(book.carried.get("shell", {}))
    ours = ours_in(shell)
    if isinstance(text := ours.pop(_NOTES, ours_in(shell.get("originalData")).get(_NOTES)), str):
        set_ours(shell, ours)
        book = replace(book, values={**book.values, _NOTES: text}, carried={**book.carried, "shell": shell})
    if _NOTES_COLUMN in book.carried.get(OWN_COLUMNS, ()):
        own = [header for header in book.carried[OWN_COLUMNS] if header != _NOTES_COLUMN]
        book = replace(book, carried={**book.carried, OWN_COLUMNS: own})
    return Lorebook(book, entries, lorebook.folders)


def notes_of(record: Book | Card | Entry) -> str:
    return (card_fields.NOTES if isinstance(record, Card) else fields.NOTES).read(record.values)


def without_notes(record: R) -> R:
    """Returns the record less its Notes field."""
    values = dict(record.values)
    if not isinstance(record, Card):
        return record if values.pop(_NOTES, None) is None else replace(record, values=values)
    ours = ours_in(values)
    if ours.pop(_NOTES, None) is None:
        return record
    set_ours(values, ours)
    if record.version == 1 and not values[EXTENSIONS]:
        del values[EXTENSIONS]
    return replace(record, values=values)


def keeping_notes(newer: R, older: R) -> R:
    """A file comes without the Notes field, which is no reason to erase it."""
    if notes_of(newer) or not (text := notes_of(older)):
        return newer
    if isinstance(newer, Card):
        written = card_fields.NOTES.written(newer.values, text)
        return replace(newer, values={**newer.values, EXTENSIONS: written})
    return replace(newer, values={**newer.values, _NOTES: text})


def all_notes(record: Book | Entry) -> list[str]:
    """Returns the Notes field, and the notes that came from elsewhere."""
    sorter = _Sorter(Format("", ""))
    sorter.record(record)
    return sorter.removed


def prepare_notes(export: Export, target: Format, notices: NoticeCollector) -> Export:
    """Returns the export less its notes, or with them where the writers look for them."""
    sorter, named = _Sorter(target), list[str]()

    def sorted_out(record: R, name: str) -> R:
        before = len(sorter.removed)
        public = sorter.record(record)
        if len(sorter.removed) > before:
            named.append(name)
        return _with_notes_packed(record, target) if export.options.with_notes else public

    card, lorebook = export.card, export.lorebook
    if card:
        card = sorted_out(card, card.name)
    if lorebook and not export.options.with_notes:
        lorebook = _without_stray_files(lorebook, notices)
    if lorebook:
        book = sorted_out(lorebook.book, lorebook.book.name)
        entries = tuple(sorted_out(entry, entry.label) for entry in lorebook.entries)
        lorebook = Lorebook(book, entries, lorebook.folders)
    if named and export.options.with_notes:
        notices.info("The export has private notes, which anyone who gets it can read.", *named)
    elif named:
        notices.loss(f"Private notes are left out. {_ADVICE}", *named)
    return replace(export, card=card, lorebook=lorebook)


def _without_stray_files(lorebook: Lorebook, notices: NoticeCollector) -> Lorebook:
    """terva loads hidden files, and reports files without frontmatter, so both are entries."""
    if lorebook.book.carried.get("format") != _HOMES[UNKNOWN_YAML]:
        return lorebook
    plain = [each for each in lorebook.entries if _is_plain_note(each)]
    hidden: dict[str | None, Node] = {each.id: each for each in plain if len(plain) < len(lorebook.entries)}
    for node in lorebook.walk():
        name = str(node.values.get(FILE_NAME)) if isinstance(node, Entry) else node.name
        if (name.startswith(".") and name.strip(".")) or node.folder_id in hidden:
            hidden[node.id] = node
    if labels := [each.label for each in hidden.values() if isinstance(each, Entry)]:
        notices.loss(f"Hidden files, and files without frontmatter, are left out. {_ADVICE}", *labels)
    entries = tuple(each for each in lorebook.entries if each.id not in hidden)
    return Lorebook(lorebook.book, entries, tuple(each for each in lorebook.folders if each.id not in hidden))


def _is_plain_note(entry: Entry) -> bool:
    """Its file had no frontmatter, and it has not been given keys since."""
    had_none = FILE_NAME in entry.values and WRAPPING not in entry.carried and FILE_ERROR not in entry.values
    return had_none and not any(entry.get(fields.KEYS)) and not entry.get(fields.CONSTANT)


def _entry_with_notes_read(entry: Entry) -> Entry:
    ours = object_at(entry.carried, "ours")
    columns = object_at(ours, OWN_COLUMNS)
    if not isinstance(text := columns.get(_NOTES_COLUMN, ours.get(_NOTES)), str):
        return entry
    ours = _less(ours, (_NOTES, OWN_COLUMNS))
    if columns := _less(columns, (_NOTES_COLUMN,)):
        ours[OWN_COLUMNS] = columns
    return replace(entry.with_value(fields.NOTES, text), carried={**entry.carried, "ours": ours})


def _with_notes_packed(record: R, target: Format) -> R:
    if isinstance(record, Card) or not (text := notes_of(record)):
        return record
    if isinstance(record, Book):
        shell = dict(record.carried.get("shell", {}))
        set_ours(shell, ours_in(shell) | {_NOTES: text})
        return replace(record, carried={**record.carried, "shell": shell})
    ours = object_at(record.carried, "ours")
    if target.name == _HOMES[OWN_COLUMNS]:
        ours = ours | {OWN_COLUMNS: object_at(ours, OWN_COLUMNS) | {_NOTES_COLUMN: text}}
    else:
        ours = ours | {_NOTES: text}
    return replace(record, carried={**record.carried, "ours": ours})


class _Sorter:
    """Takes out of records the notes that do not belong in a format, and lists their texts."""

    def __init__(self, target: Format) -> None:
        self.removed: list[str] = []
        self._target = target
        self._public: Collection[Any] = ()  # a copy of what is exported anyway is no note

    def record(self, record: R) -> R:
        if isinstance(record, Entry):
            return cast(R, self._entry(record))
        return cast(R, self._book(record) if isinstance(record, Book) else self._card(cast(Card, record)))

    def _entry(self, entry: Entry) -> Entry:
        self._begin(entry, entry.get(fields.TITLE), entry.get(fields.CONTENT))
        # Frontmatter that is not YAML was imported as part of the text.
        broken = entry.values.get(FILE_ERROR) and _FRONTMATTER.match(entry.get(fields.CONTENT))
        if broken and self._target.name != _HOMES[UNKNOWN_YAML]:
            self.removed.append(broken[0])
            entry = entry.with_value(fields.CONTENT, broken.string[broken.end() :])
        carried = dict(entry.carried)
        if "ours" in carried:
            carried["ours"] = self._ours(carried["ours"])
        dialect = DIALECTS.get(carried.get("dialect", ""))
        if dialect and dialect.family != self._target.family and carried.get("format") != self._target.name:
            carried = without_kept(carried, self._is_unknown_note)
        return without_notes(entry if carried == entry.carried else replace(entry, carried=carried))

    def _book(self, book: Book) -> Book:
        self._begin(book, book.name, book.values.get("description"))
        if not (shell := dict(book.carried.get("shell", {}))):
            return without_notes(book)
        set_ours(shell, self._ours(ours_in(shell)))
        if book.carried.get("family") != self._target.family:
            shell = self._unknown_fields(shell)
        return without_notes(replace(book, carried={**book.carried, "shell": shell}))

    def _card(self, card: Card) -> Card:
        self._begin(card, *card.values.values())
        card = without_notes(card)
        values = dict(card.values)
        set_ours(values, self._ours(ours_in(values)))
        return replace(card, values=values)

    def _begin(self, record: Book | Card | Entry, *public: Any) -> None:
        self._public = public
        if (text := notes_of(record)).strip():
            self.removed.append(text)

    def _ours(self, ours: JsonObject) -> dict[str, Any]:
        kept = {}
        for key, raw in ours.items():
            if _HOMES.get(key, key) in (self._target.name, self._target.family) or key in _NO_APPLICATION:
                kept[key] = raw
            elif key in _HOMES or key == _NOTES:
                cells = raw.items() if isinstance(raw, dict) else ()
                self.removed += [f"{header}: {text}" for header, text in cells] or [str(raw).strip()]
            elif not (isinstance(raw, dict) and raw):
                kept[key] = raw
            elif rest := self._unknown_fields(raw) if key in _FAMILIES else self._application_data(raw):
                kept[key] = rest
        return kept

    def _unknown_fields(self, holder: JsonObject) -> dict[str, Any]:
        return {key: raw for key, raw in holder.items() if not self._is_unknown_note(key, raw)}

    def _is_unknown_note(self, key: str, raw: Any) -> bool:
        return bool(_UNKNOWN_NOTE_NAME.fullmatch(key)) and self._take(_texts_in(raw))

    def _application_data(self, holder: JsonObject) -> dict[str, Any]:
        """Text is a note if its name says so, or if it is prose and its name is no setting's."""
        kept = {}
        for key, raw in holder.items():
            if _NOTE_NAME.search(key):
                if self._take(_texts_in(raw)):
                    continue
            elif isinstance(raw, dict) and not _SETTING_NAME.search(key):
                raw = self._application_data(raw)
            elif not _SETTING_NAME.search(key) and self._take(filter(_PROSE.search, _texts_in(raw))):
                continue
            kept[key] = raw
        return kept

    def _take(self, texts: Iterator[str]) -> bool:
        private = [text for text in texts if text.strip() and text not in self._public]
        self.removed += private
        return bool(private)


def _texts_in(raw: Any) -> Iterator[str]:
    if isinstance(raw, str):
        yield raw
    elif isinstance(raw, dict | list):
        for each in raw.values() if isinstance(raw, dict) else raw:
            yield from _texts_in(each)


def _less(holder: JsonObject, keys: Collection[str]) -> dict[str, Any]:
    return {key: raw for key, raw in holder.items() if key not in keys}
