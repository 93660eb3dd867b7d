"""Books that ship with the studio, written as TOML."""

import tomllib
from collections.abc import Iterator
from typing import Any

from studio.common.locations import resources_folder
from studio.lore.book import Book, Folder
from studio.lore.entry import Entry, new_entry_values
from studio.lore.record import JsonObject, new_id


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
