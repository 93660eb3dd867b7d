"""Named copies of a book as it once stood.

A snapshot's data is zlib-compressed JSON, a value to a line: a header with the version and the book, then
one for each folder and entry. Projects keep these for years, so every version must stay readable. Lines,
because parsing one great value would hold the GIL, and with it the window.
"""

import json
import time
import zlib
from dataclasses import replace

from studio.common.errors import StudioError
from studio.engine.request import ReplayRequest
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, StoredForm
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Snapshot
from studio.workflows.simulate.source_data import EngineRecords

_VERSION = 1
_BOOK = StoredForm(Book, "id name enabled values carried")
_FOLDER = StoredForm(Folder, "id folder_id place name enabled")
_ENTRY = StoredForm(Entry, "id folder_id place uid file_key picture_id values carried")


def snapshot_edit(lorebook: Lorebook, name: str) -> Edit:
    """Reads no library, so it can run on another thread."""
    lines: list[JsonObject] = [{"version": _VERSION, "book": _BOOK.dump(lorebook.book)}]
    lines += [{"folder": _FOLDER.dump(folder)} for folder in lorebook.folders]
    lines += [{"entry": _ENTRY.dump(entry)} for entry in lorebook.entries]
    text = "\n".join([json.dumps(line, separators=(",", ":")) for line in lines])
    snapshot = Snapshot(
        book_id=lorebook.book.id,
        name=name,
        taken_at=time.time(),
        entry_count=len(lorebook.entries),
        data=zlib.compress(text.encode("ascii")),
    )
    return Edit("take snapshot", [snapshot])


def rename_snapshot(snapshot: Snapshot, name: str) -> Edit:
    return Edit("rename snapshot", [replace(snapshot, name=name)])


def delete_snapshot(snapshot: Snapshot) -> Edit:
    return Edit.deleting(f"the snapshot “{snapshot.name}”", [snapshot])


def snapshots_of(library: Library, book_id: str | None = None) -> list[Snapshot]:
    """Returns the snapshots of one book, or of all, the newest first."""
    chosen = [each for each in library.all(Snapshot) if book_id in (None, each.book_id)]
    return sorted(chosen, key=lambda snapshot: snapshot.taken_at)[::-1]


def unpack_snapshot(snapshot: Snapshot) -> Lorebook:
    try:
        header, *lines = [json.loads(line) for line in zlib.decompress(snapshot.data).splitlines()]
        if header["version"] > _VERSION:
            raise StudioError(f"The snapshot “{snapshot.name}” was taken by a newer Lore Studio.")
        book = _BOOK.load(header["book"])
        entries = tuple(_ENTRY.load(line["entry"], book_id=book.id) for line in lines if "entry" in line)
        folders = tuple(_FOLDER.load(line["folder"], book_id=book.id) for line in lines if "folder" in line)
    except (zlib.error, ValueError, KeyError, TypeError) as error:
        raise StudioError(f"The snapshot “{snapshot.name}” is damaged, and cannot be read.") from error
    return Lorebook(book, entries, folders)


def with_former_book(request: ReplayRequest, former: Lorebook) -> ReplayRequest:
    """Returns the request with one of its books as it once stood."""
    is_in_card = any(card.book_id == former.book.id for card in request.cards)
    former = EngineRecords().lorebook(former, is_in_card=is_in_card)
    present = next(bound.lorebook for bound in request.books if bound.lorebook.book.id == former.book.id)
    # An entry that has not changed stays the very same object, which the worker already holds.
    known = {entry.id: entry for entry in present.entries}
    entries = tuple(known[entry.id] if known.get(entry.id) == entry else entry for entry in former.entries)
    # Rolls derive from the book's name, and a renaming is no reason for them to differ.
    stand_in = Lorebook(replace(former.book, name=present.book.name), entries, former.folders)
    books = (
        replace(bound, lorebook=stand_in) if bound.lorebook.book.id == former.book.id else bound
        for bound in request.books
    )
    return replace(request, books=tuple(books))
