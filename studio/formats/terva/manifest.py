"""`.lore-studio.json`, which terva passes over: the files that we wrote, and what no file has a place for.

It has `book`, and `items` by path, from the top of the tree to its bottom. An item has a file's `sha256`
and an entry's `uid`, or a folder's `name` and `enabled`. A file that another book left there has its `book`.
"""

import hashlib
import json
from pathlib import Path
from typing import Any, NamedTuple

from studio.formats.codec import FormatError
from studio.formats.io.files import file_bytes
from studio.formats.io.json_text import object_at
from studio.formats.terva.layout import MANIFEST_FILE


class Manifest(NamedTuple):
    book: dict[str, Any]
    items: dict[str, dict[str, Any]]
    is_damaged: bool = False

    def wrote(self, path: str) -> bool:
        return "sha256" in self.items.get(path, {})

    def book_of(self, path: str) -> Any:
        return self.items.get(path, {}).get("book", self.book.get("name"))

    def is_as_written(self, path: str, data: bytes) -> bool:
        return self.items.get(path, {}).get("sha256") == sha256(data)


def sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def read_manifest(folder: Path) -> Manifest:
    if not (folder / MANIFEST_FILE).is_file():
        return Manifest({}, {})
    try:
        document = json.loads(file_bytes(folder / MANIFEST_FILE))
    except (FormatError, ValueError, RecursionError):
        return Manifest({}, {}, is_damaged=True)
    items = object_at(document, "items")
    return Manifest(object_at(document, "book"), {path: object_at(items, path) for path in items})
