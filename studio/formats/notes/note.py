"""A note on its way to being an entry, and how the entry follows its note afterwards."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any

from studio.formats.codec import Format, NoticeCollector
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.contents import Contents
from studio.lore.entry import Entry, new_entry_values

FOLDER = Format("notes", "Folder of Markdown notes", (), is_folder=True)
DOCUMENT = Format("document", "Document", (".md", ".markdown", ".txt", ".text", ".docx", ".html", ".htm"))
EMBEDS_LEFT_OUT = "Pictures, embeds, queries and template code were left out of the text."
OPEN_COMMENT = "A comment is never closed, so all the text after it went to the private Notes."

_AS_READ = "as_read"  # in an entry's `carried`
_TEXTS = (fields.TITLE, fields.CONTENT, fields.NOTES)


@dataclass(frozen=True)
class Note:
    source: str  # its file, or its headings
    folders: tuple[str, ...]
    title: str
    keys: tuple[str, ...]
    text: str
    private: tuple[str, ...] = ()


def are_notes(contents: Contents) -> bool:
    return contents.format in (FOLDER.name, DOCUMENT.name)


def contents_of(notes: Sequence[Note], book: Book, kind: Format, notices: NoticeCollector) -> Contents:
    folders: dict[tuple[str, ...], Folder] = {}
    places: Counter[str | None] = Counter()
    entries: list[Entry] = []
    for note in notes:
        parent = None
        for depth, folder_name in enumerate(note.folders, 1):
            if (path := note.folders[:depth]) not in folders:
                folders[path] = Folder(
                    book_id=book.id, folder_id=parent, place=places[parent], name=folder_name
                )
                places[parent] += 1
            parent = folders[path].id
        values = new_entry_values() | {
            fields.TITLE.name: note.title,
            fields.KEYS.name: list(note.keys),
            fields.CONTENT.name: note.text,
        }
        if note.private:
            values[fields.NOTES.name] = "\n\n".join(note.private)
        entry = Entry(
            book_id=book.id, folder_id=parent, place=places[parent], uid=len(entries), values=values
        )
        entries.append(stamped(entry, note.source))
        places[parent] += 1
        if not note.text:
            notices.info("Some entries have no text, only private Notes. Give them text.", note.title)
        if not note.keys:
            notices.info("Some entries have no name that can be a key. Give them keys.", note.title)
    return Contents(format=kind.name, lorebooks=(Lorebook(book, tuple(entries), tuple(folders.values())),))


def stamped(entry: Entry, source: str) -> Entry:
    """Records what the note said, to tell later whether the note or the entry was changed."""
    digests = {each.name: _digest(entry.get(each)) for each in _TEXTS}
    return replace(entry, carried={_AS_READ: {"source": source, "keys": entry.get(fields.KEYS), **digests}})


def source_of(entry: Entry) -> str:
    """Returns an empty text for an entry that came from no note."""
    return str(object_at(entry.carried, _AS_READ).get("source", ""))


def updated(mine: Entry, theirs: Entry) -> tuple[Entry, bool]:
    """Returns my entry with what has changed in its note, and whether that overwrites my own words."""
    before, overwrites = object_at(mine.carried, _AS_READ), False
    values: dict[str, Any] = dict(mine.values)
    for each in _TEXTS:
        own, new = mine.get(each), theirs.get(each)
        if _digest(new) != before.get(each.name) and own != new and (new or before):
            values[each.name] = new
            overwrites |= bool(own) and _digest(own) != before.get(each.name)
    old_keys, new_keys = before.get("keys", []), theirs.get(fields.KEYS)
    keys = [key for key in mine.get(fields.KEYS) if key in new_keys or key not in old_keys]
    values[fields.KEYS.name] = keys + [key for key in new_keys if key not in (*old_keys, *keys)]
    return replace(mine, values=values, carried={**mine.carried, **theirs.carried}), overwrites


def _digest(text: str) -> str:
    return hashlib.blake2b(text.encode(errors="replace"), digest_size=8).hexdigest()
