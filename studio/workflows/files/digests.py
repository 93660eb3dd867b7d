"""Fingerprints that tell whether a file, or a book, has changed since an export."""

import hashlib
import json
import os
from contextlib import suppress
from pathlib import Path

from studio.formats.codec import FormatError
from studio.formats.private_notes import without_notes
from studio.formats.terva.entry import ENCODING_ERROR
from studio.formats.terva.places import lore_files
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card
from studio.lore.entry import Entry

Exportable = Book | Folder | Entry | Card


def file_digest(path: Path) -> str:
    """Hashes a file, or a folder's lore files. A file that is missing or unreadable gives nothing."""
    try:
        if path.is_dir():
            listed = [(name, file_digest(path / name)) for name in lore_files(path)]
            return hashlib.sha256(json.dumps(listed).encode()).hexdigest()
        with path.open("rb") as file:
            return hashlib.file_digest(file, "sha256").hexdigest()
    except (OSError, FormatError):
        return ""


def stamp_of(folder: Path) -> str:
    """Changes when a file that is not hidden does, and reads none. A folder that is gone gives nothing."""
    facts = []
    for parent, folders, names in os.walk(folder.absolute()):
        folders[:] = (name for name in folders if not name.startswith("."))
        for file in (Path(parent, name) for name in names if not name.startswith(".")):
            with suppress(OSError):
                status = file.stat()
                facts.append((str(file), status.st_size, status.st_mtime_ns))
    return hashlib.sha256(ascii(sorted(facts)).encode()).hexdigest() if facts else ""


class ContentDigests:
    """Remembers each record's share, so that one edit to a large book hashes one record."""

    def __init__(self) -> None:
        self._shares: dict[tuple[str, bool], tuple[Exportable, int]] = {}

    def of(self, lorebook: Lorebook | None, card: Card | None, *, with_notes: bool = False) -> str:
        records: list[Exportable] = [card] if card else []
        if lorebook:
            records += (lorebook.book, *lorebook.folders, *lorebook.entries)
        return f"{sum(self._share(record, with_notes) for record in records):x}"

    def _share(self, record: Exportable, with_notes: bool) -> int:
        known = self._shares.get((record.id, with_notes))
        if known is None or known[0] is not record:
            exported = record if with_notes or isinstance(record, Folder) else without_notes(record)
            text = json.dumps([record.id, *_exported_parts(exported)], sort_keys=True)
            digest = hashlib.blake2b(text.encode(), digest_size=12).digest()
            known = self._shares[record.id, with_notes] = (record, int.from_bytes(digest))
        return known[1]


def _exported_parts(record: Exportable) -> tuple[object, ...]:
    # Places pass through a REAL column, so 1 and 1.0 must give one digest.
    match record:
        case Entry():
            values = {name: value for name, value in record.values.items() if name != ENCODING_ERROR}
            picture = [record.picture_id] if record.picture_id else []  # stored digests have none
            return record.folder_id, float(record.place), record.uid, values, *picture
        case Folder():
            return record.folder_id, float(record.place), record.name, record.enabled
        case Book():
            return record.name, record.enabled, record.values
        case Card():
            return record.picture_id, record.values
