"""Turns a book into the files of a lore folder."""

from collections import defaultdict
from typing import Any

from studio.common.english import counted
from studio.formats.books.reader import BOOK_VALUES
from studio.formats.books.writer import lone_book
from studio.formats.codec import Export, FolderImage, Format, NoticeCollector
from studio.formats.io.json_text import dump_json
from studio.formats.terva.card import note_card_changes
from studio.formats.terva.entry import FILE_ERROR, FILE_NAME, LONGEST_QUIET_TEXT, as_file
from studio.formats.terva.entry_file import write_entry
from studio.formats.terva.layout import MANIFEST_FILE, SETTINGS_FILE, lay_out
from studio.formats.terva.lore_json import CASE_SENSITIVE, WHOLE_WORDS, has_lore_json, write_lore_json
from studio.formats.terva.manifest import sha256
from studio.formats.terva.unsupported import unsupported_in_file
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry

FORMAT = Format("terva", "terva lore folder", endings=("",), is_folder=True)
# In a book's `carried`: its lore.json as it stood.
LORE_JSON_TEXT = "lore_json"
IMPORTED = "imported"  # also there: the SHA-256 of each entry file that was read and that we had not written


def write_folder(export: Export, notices: NoticeCollector) -> FolderImage:
    lorebook = lone_book(export)
    book, paths = lorebook.book, lay_out(lorebook)
    files: dict[str, bytes] = {}
    items: dict[str, dict[str, Any]] = {}
    for node in lorebook.walk():
        path = paths[node.id]
        if isinstance(node, Folder):
            items[path] = {"name": node.name, "enabled": node.enabled}
        else:
            files[path] = write_entry(node, is_shut_off=lorebook.is_shut_off(node))
            items[path] = {"uid": node.uid, "sha256": sha256(files[path])}
            _note_entry(node, path, notices)
    _note_unsupported(lorebook, notices)
    if has_lore_json(book):
        files[SETTINGS_FILE] = write_lore_json(book.values, book.carried.get(LORE_JSON_TEXT))
        items[SETTINGS_FILE] = {"sha256": sha256(files[SETTINGS_FILE])}
    elif book.carried.get("format") != FORMAT.name:
        notices.info(
            f"The book has no {SETTINGS_FILE}. Unless another tier has one, terva scans 2 messages, "
            "with no budget, recursion or whole words."
        )
    files[MANIFEST_FILE] = dump_json({"book": _about(book), "items": items})
    folders = tuple(paths[folder.id] for folder in lorebook.folders)
    return FolderImage(files, folders, book.carried.get(IMPORTED, {}))


def remarks_on_other_format(export: Export, target: Format, notices: NoticeCollector) -> None:
    if (lorebook := export.lorebook) is None:
        return
    if target.holds_card and target.holds_book:
        note_card_changes(lorebook, notices)
    for setting in (CASE_SENSITIVE, WHOLE_WORDS):
        if setting.read(lorebook.book.values):
            notices.loss(f"This format has no place for “{setting.name}” of terva’s {SETTINGS_FILE}.")


def _about(book: Book) -> dict[str, Any]:
    said_elsewhere = ("name", "entries", "originalData", *BOOK_VALUES)
    shell = {key: raw for key, raw in book.carried.get("shell", {}).items() if key not in said_elsewhere}
    about = {"name": book.name, "enabled": book.enabled, "description": book.values.get("description")}
    about |= {"shell": shell, "family": book.carried.get("family")} if shell else {}
    return {key: value for key, value in about.items() if value is not None}


def _note_entry(entry: Entry, path: str, notices: NoticeCollector) -> None:
    lore = as_file(entry.values)
    if lore.enabled and not lore.is_complete:
        text = (
            "terva rejects an entry with no keys, so its file says “enabled: false”."
            if lore.content
            else "terva rejects an entry with no text, so its file says “enabled: false”."
        )
        notices.repair(text, entry.label)
    if not lore.enabled and FILE_ERROR in entry.values:
        notices.repair("Files that terva rejected are written so that they pass, and stay off.", entry.label)
    if lore.enabled and len(lore.content.encode()) > LONGEST_QUIET_TEXT:
        notices.info(f"terva warns of a text over {LONGEST_QUIET_TEXT:,} bytes, but loads it.", entry.label)
    if entry.values.get(FILE_NAME) not in (None, path.rpartition("/")[2]):
        notices.repair("Files were renamed, to be distinct and safe on every system.", path)


def _note_unsupported(lorebook: Lorebook, notices: NoticeCollector) -> None:
    labels: defaultdict[str, list[str]] = defaultdict(list)
    for entry in filter(lorebook.is_on, lorebook.entries_in_tree_order()):
        for lack in unsupported_in_file(entry):
            labels[lack].append(entry.label)
    for sentence, named in labels.items():
        notices.loss(f"{sentence}. This affects {counted(len(named), 'entry')}.", *named)
