"""Folders, switches and the tree's arrangement, which no format has, kept in our extension.

The book lists its folders and each entry names its own, so that marks follow an entry through other editors.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from studio.formats.books.cleaning import is_number
from studio.formats.codec import NoticeCollector
from studio.formats.io.files import MAX_NESTING
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook, Node
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

MARKS = ("folders", "folder", "enabled")


def write_marks(lorebook: Lorebook) -> tuple[dict[str, Any], dict[str, dict[str, Any]]]:
    """Returns the book's marks, and each entry's by its id."""
    folders = [node for node in lorebook.walk() if isinstance(node, Folder)]
    numbers: dict[str | None, int] = {folder.id: number for number, folder in enumerate(folders, 1)}
    places = {
        node.id: place for parent in (None, *numbers) for place, node in enumerate(lorebook.children(parent))
    }
    book: dict[str, Any] = {} if lorebook.book.enabled else {"enabled": False}
    if folders:
        book["folders"] = [
            {
                "id": numbers[folder.id],
                "parent": numbers.get(folder.folder_id),
                "place": places[folder.id],
                "name": folder.name,
                "enabled": folder.enabled,
            }
            for folder in folders
        ]
    entries: dict[str, dict[str, Any]] = {entry.id: {} for entry in lorebook.entries}
    for entry in lorebook.entries:
        if entry.folder_id in numbers:
            entries[entry.id]["folder"] = numbers[entry.folder_id]
        if lorebook.is_shut_off(entry) and not entry.get(fields.DISABLED):
            entries[entry.id]["enabled"] = True
    return book, entries


def read_tree(
    book: Book, marks: JsonObject, marked: Sequence[tuple[Entry, JsonObject]], notices: NoticeCollector
) -> Lorebook:
    """`marked` has the entries from top to bottom, each with its marks and its place in that order."""
    folders = _read_folders(book, marks.get("folders", []), notices)
    book = replace(book, enabled=marks.get("enabled") is not False)
    if not folders and book.enabled:
        return Lorebook(book, tuple(entry for entry, _ in marked))
    entries = []
    for entry, own in marked:
        folder = folders.get(str(own.get("folder")))
        entries.append(replace(entry, folder_id=folder.id) if folder else entry)
    lorebook = _reopened(_arranged(book, entries, list(folders.values())), notices)
    on_by_itself = {entry.id for entry, own in marked if own.get("enabled") is True}
    restored = (
        entry.with_value(fields.DISABLED, False)
        if entry.id in on_by_itself and lorebook.is_shut_off(entry)
        else entry
        for entry in lorebook.entries
    )
    return replace(lorebook, entries=tuple(restored))


def _read_folders(book: Book, listed: Any, notices: NoticeCollector) -> dict[str, Folder]:
    rows = [row for row in listed if isinstance(row, dict)] if isinstance(listed, list) else []
    by_number = {str(row["id"]): row for row in rows if row.get("id") is not None}
    folders = {
        number: Folder(
            book_id=book.id,
            name=name if isinstance(name := row.get("name"), str) else "Folder",
            place=place if is_number(place := row.get("place")) else 0,  # type: ignore[arg-type]
            enabled=row.get("enabled") is not False,
        )
        for number, row in by_number.items()
    }
    parents = {
        number: str(row["parent"]) for number, row in by_number.items() if row.get("parent") is not None
    }
    unknown = [number for number in list(parents) if _cut_loose(number, parents, folders)]
    if unknown or not isinstance(listed, list) or len(folders) != len(listed):
        notices.repair("The list of folders was damaged; whatever had no place went to the top of the book.")
    return {
        number: replace(folder, folder_id=folders[parents[number]].id) if number in parents else folder
        for number, folder in folders.items()
    }


def _cut_loose(number: str, parents: dict[str, str], folders: dict[str, Folder]) -> bool:
    """Moves a folder to the top if its parent is unknown, itself, or absurdly far down."""
    above = parents[number]
    if above in folders:
        for _ in range(MAX_NESTING):
            if above == number:
                break
            if above not in parents:
                return False
            above = parents[above]
    del parents[number]
    return True


def _arranged(book: Book, entries: list[Entry], folders: list[Folder]) -> Lorebook:
    """Each folder takes its place among its siblings, and the entries fill the rest in order."""
    siblings: dict[str | None, list[Node]] = defaultdict(list)
    for entry in entries:
        siblings[entry.folder_id].append(entry)
    for folder in sorted(folders, key=lambda folder: folder.place):
        row = siblings[folder.folder_id]
        row.insert(int(min(max(folder.place, 0), len(row))), folder)
    nodes = [replace(node, place=place) for row in siblings.values() for place, node in enumerate(row)]
    return Lorebook(
        book,
        tuple(node for node in nodes if isinstance(node, Entry)),
        tuple(node for node in nodes if isinstance(node, Folder)),
    )


def _reopened(lorebook: Lorebook, notices: NoticeCollector) -> Lorebook:
    """An entry that is on in the file fires in its host, so nothing around it can be off."""
    live = [
        entry for entry in lorebook.entries if lorebook.is_shut_off(entry) and not entry.get(fields.DISABLED)
    ]
    if not live:
        return lorebook
    notices.repair(
        "Entries were switched on elsewhere inside a switched-off folder or book. "
        "That is now on, and the other entries in it are off one by one.",
        *(entry.label for entry in live),
    )
    opened = {folder.id for entry in live for folder in lorebook.folder_path(entry)}
    folders = (
        replace(folder, enabled=True) if folder.id in opened else folder for folder in lorebook.folders
    )
    return Lorebook(replace(lorebook.book, enabled=True), lorebook.entries, tuple(folders))
