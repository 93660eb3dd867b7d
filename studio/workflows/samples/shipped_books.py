"""The books that come with the program. The handbook is never stored, so it is always the shipped one."""

import tomllib
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from studio.common.locations import resources_folder
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry, new_entry_values
from studio.lore.record import JsonObject, new_id
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.tree.books import unused_book_name


def read_source(name: str) -> dict[str, Any]:
    """Reads a book's source by its path among the resources."""
    return tomllib.loads((resources_folder() / name).read_text(encoding="utf-8"))


def book_from(source: JsonObject) -> Book:
    return Book(name=source["name"], values={"description": source["description"]})


def nodes_from(book: Book, source: JsonObject) -> Iterator[Folder | Entry]:
    """An entry's `folder` is a path such as "Places/The village". Its other keys are field names."""
    folder_ids: dict[str, str] = {}
    for uid, given in enumerate(source["entry"]):
        values = new_entry_values() | source.get("every_entry", {}) | given
        names = values.pop("folder").split("/") if "folder" in values else []
        parent_id = None
        for depth, name in enumerate(names, start=1):
            path = "/".join(names[:depth])
            if path not in folder_ids:
                folder_ids[path] = new_id()
                enabled = path not in source.get("switched_off_folders", ())
                yield Folder(
                    id=folder_ids[path],
                    book_id=book.id,
                    folder_id=parent_id,
                    place=uid,
                    name=name,
                    enabled=enabled,
                )
            parent_id = folder_ids[path]
        yield Entry(book_id=book.id, folder_id=parent_id, place=uid, uid=uid, values=values)


def read_handbook() -> Lorebook:
    """Reads the handbook, with new ids each time."""
    source = read_source("handbook/handbook.toml")
    book = book_from(source)
    nodes = list(nodes_from(book, source))
    return Lorebook(
        book,
        tuple(node for node in nodes if isinstance(node, Entry)),
        tuple(node for node in nodes if isinstance(node, Folder)),
    )


def copy_handbook(library: Library) -> Edit:
    """Copies the handbook as an ordinary book, bound to nothing."""
    handbook = read_handbook()
    book = replace(handbook.book, name=unused_book_name(library, handbook.book.name))
    return Edit("copy the handbook", [book, *handbook.folders, *handbook.entries])


def search(handbook: Lorebook, query: str) -> list[Entry]:
    """Finds the entries that hold every word. Those with the words in their title or keys come first."""
    words = query.casefold().split()

    def holds(entry: Entry, *more: str) -> bool:
        text = " ".join((entry.label, *entry.get(fields.KEYS), *more)).casefold()
        return all(word in text for word in words)

    found = [entry for entry in handbook.entries if holds(entry, entry.get(fields.CONTENT))]
    return sorted(found, key=lambda entry: not holds(entry))
