"""Reads lore folders into books."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from itertools import count
from pathlib import Path
from typing import Any

from studio.formats.books.folders import read_tree
from studio.formats.codec import Codec, Container, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import file_bytes
from studio.formats.io.json_text import object_at
from studio.formats.terva import places
from studio.formats.terva.entry import ENCODING_ERROR, as_file
from studio.formats.terva.entry_file import read_entry
from studio.formats.terva.extra_frontmatter import ON_BY_ITSELF
from studio.formats.terva.frontmatter import FENCE, NO_KEYS, NO_TEXT, LoreFile, parse_bytes, parse_file
from studio.formats.terva.layout import MANIFEST_FILE, SETTINGS_FILE
from studio.formats.terva.lore_json import HAS_LORE_JSON, NEEDS_TRUST, read_lore_json
from studio.formats.terva.manifest import Manifest, read_manifest, sha256
from studio.formats.terva.places import FolderListing, LoreFolder
from studio.formats.terva.writer import (
    FORMAT,
    IMPORTED,
    LORE_JSON_TEXT,
    remarks_on_other_format,
    write_folder,
)
from studio.formats.terva.yaml_text import BeyondLimit
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.contents import Contents, Origin
from studio.lore.entry import Entry

_VERSION_CONTROL = {".git", ".hg", ".svn", ".jj"}


def _read(opened: OpenedFile) -> Contents:
    source, notices = opened.document, opened.notices
    folders = places.lore_folders(source)
    lorebooks = tuple(_FolderReading(folder, source, notices).lorebook() for folder in folders)
    origins = {
        lorebook.book.id: Origin(folder.path, folder.tier)
        for lorebook, folder in zip(lorebooks, folders, strict=True)
    }
    return Contents(format=FORMAT.name, lorebooks=lorebooks, origins=origins)


class _FolderReading:
    def __init__(self, folder: LoreFolder, source: Path, notices: NoticeCollector) -> None:
        self._folder, self._notices = folder, notices
        self._listing = places.list_folder(folder.path)
        self._manifest = read_manifest(folder.path)
        self._digests: dict[str, str] = {}
        inside = folder.path.is_relative_to(source) and folder.path != source
        self._prefix = f"{folder.path.relative_to(source).as_posix()}/" if inside else ""

    def lorebook(self) -> Lorebook:
        listing, manifest = self._listing, self._manifest
        is_marked = self._folder.path.name == places.LORE or {SETTINGS_FILE, MANIFEST_FILE} & {
            *listing.others
        }
        if not (listing.entries or is_marked):
            raise FormatError("this is a folder with no terva lore in it: no .md file, and no .terva/lore.")
        if manifest.is_damaged:
            self._notices.repair(
                f"{MANIFEST_FILE} is damaged, so folders’ switches and the tree’s order are lost."
            )
        book = self._book()
        entries = dict(self._entries(book))
        if imported := {path: self._digests[path] for path in entries if path in self._digests}:
            book = replace(book, carried={**book.carried, IMPORTED: imported})
        folders = _folders_worth_showing(listing, manifest)
        rows = _rows([*entries, *folders], manifest)
        marks = {
            "enabled": manifest.book.get("enabled"),
            "folders": [_folder_mark(path, rows[path], manifest) for path in folders],
        }
        marked = [
            (replace(entry, place=rows[path]), {"folder": _parent(path), "enabled": is_on_by_itself})
            for path, (entry, is_on_by_itself) in sorted(entries.items(), key=lambda item: rows[item[0]])
        ]
        unfinished = {entry.id for entry, is_on in entries.values() if is_on and not _is_complete(entry)}
        lorebook = _switched_on(read_tree(book, marks, marked, self._notices), unfinished)
        if self._folder.is_enabled:
            return lorebook
        self._notices.info(
            "An extension is disabled or has a bad extension.json; its book is off.", book.name
        )
        return replace(lorebook, book=replace(lorebook.book, enabled=False))

    def _book(self) -> Book:
        about, path = self._manifest.book, self._folder.path
        values: dict[str, Any] = {NEEDS_TRUST: True} if self._folder.needs_trust else {}
        carried = {
            "format": FORMAT.name,
            "shell": object_at(about, "shell"),
            "family": str(about.get("family", "")),
        }
        if isinstance(about.get("description"), str):
            values["description"] = about["description"]
        if SETTINGS_FILE in self._listing.others:
            try:
                data = file_bytes(self._folder.path / SETTINGS_FILE)
                self._note_digest(SETTINGS_FILE, data)
                text = data.decode(errors="replace")  # as terva reads it
                values |= read_lore_json(text) | {HAS_LORE_JSON: True}
                carried[LORE_JSON_TEXT] = text
            except FormatError as cause:
                said = str(cause).rstrip(".")
                self._notices.info(
                    f"terva ignores {self._prefix}{SETTINGS_FILE} and uses the next tier’s: {said}."
                )
        spoken_for = (MANIFEST_FILE, SETTINGS_FILE) if LORE_JSON_TEXT in carried else (MANIFEST_FILE,)
        others = (each for each in self._listing.others if _VERSION_CONTROL.isdisjoint(each.split("/")))
        if left := [self._prefix + each for each in others if each not in spoken_for]:
            self._notices.info("Files that are not lore stay in the folder, and are never exported.", *left)
        name = about.get("name") if path.name == places.LORE else None
        return Book(
            name=name if isinstance(name, str) else places.name_for(path), values=values, carried=carried
        )

    def _entries(self, book: Book) -> Iterator[tuple[str, tuple[Entry, bool]]]:
        for path, uid in _uids(self._listing.entries, self._manifest).items():
            try:
                data = file_bytes(self._folder.path / path)
                text = self._text(data, path)
                file = parse_file(text)
                is_as_saved = text.encode(errors="replace") == data
                encoding_error = "" if file.error or is_as_saved else parse_bytes(data).error
            except BeyondLimit as cause:
                raise FormatError(f"in {self._prefix}{path}, {cause}.") from cause
            except FormatError as cause:
                self._notices.loss(f"Left out: {cause}", self._prefix + path)
                continue
            self._note_error(file, self._prefix + path)
            is_on_by_itself = file.frontmatter.ours.get(ON_BY_ITSELF) is True and not file.error
            entry = read_entry(file, path.rpartition("/")[2], book.id, uid)
            if encoding_error:
                entry = replace(entry, values={**entry.values, ENCODING_ERROR: encoding_error})
                self._notices.repair(
                    f"terva skips a file because {encoding_error}, and so does a terva replay. "
                    "Its text is imported, and an export repairs the file.",
                    self._prefix + path,
                )
            yield path, (entry, is_on_by_itself)

    def _note_error(self, file: LoreFile, label: str) -> None:
        if file.error in (NO_KEYS, NO_TEXT):
            self._notices.info(f"terva rejects a file because {file.error}. Imported as it is.", label)
        elif file.error:
            self._notices.repair(
                f"terva rejects a file because {file.error}. Imported, but switched off.", label
            )

    def _note_digest(self, path: str, data: bytes) -> None:
        if not self._manifest.is_as_written(path, data):
            self._digests[path] = sha256(data)

    def _text(self, data: bytes, path: str) -> str:
        self._note_digest(path, data)
        with suppress(UnicodeDecodeError):  # terva's files are UTF-8, whatever characters they hold
            if data.lstrip().startswith(FENCE.encode()):
                return data.decode()
        remarks = NoticeCollector()
        text = decode_text(data, remarks)
        for notice in remarks.all():
            self._notices.repair(notice.text, self._prefix + path)
        return text


def _is_complete(entry: Entry) -> bool:
    return as_file(entry.values).is_complete


def _switched_on(lorebook: Lorebook, ids: set[str]) -> Lorebook:
    """Entries whose files we wrote as off, only so that terva would not reject them."""
    entries = (
        each.with_value(fields.DISABLED, False) if each.id in ids else each for each in lorebook.entries
    )
    return replace(lorebook, entries=tuple(entries))


def _parent(path: str) -> str:
    """As a folder's number among the marks. No path is empty or starts with a slash."""
    return "/" + path.rpartition("/")[0]


def _folder_mark(path: str, place: int, manifest: Manifest) -> dict[str, Any]:
    item = manifest.items.get(path, {})
    return {
        "id": f"/{path}",
        "parent": _parent(path) if "/" in path else None,
        "place": place,
        "name": item.get("name", path.rpartition("/")[2]),
        "enabled": item.get("enabled"),
    }


def _folders_worth_showing(listing: FolderListing, manifest: Manifest) -> list[str]:
    """Leaves out folders that hold only pictures, or another program's files."""
    used = {path.rpartition("/")[0] for paths in listing for path in paths}
    empty = (path for path in listing.folders if path not in used and "/." not in f"/{path}")
    shown: set[str] = set()
    for path in (*listing.entries, *empty, *(each for each in listing.folders if each in manifest.items)):
        while path and path not in shown:
            shown.add(path)
            path = path.rpartition("/")[0]
    return [path for path in listing.folders if path in shown]


def _rows(paths: list[str], manifest: Manifest) -> dict[str, int]:
    """Gives each one its place among its siblings: as we last wrote them, and then by name."""
    ranks = {path: rank for rank, path in enumerate(manifest.items)}
    counters: defaultdict[str, count[int]] = defaultdict(count)
    ordered = sorted(paths, key=lambda path: (ranks.get(path, len(ranks)), path))
    return {path: next(counters[_parent(path)]) for path in ordered}


def _uids(paths: list[str], manifest: Manifest) -> dict[str, int | str]:
    known: dict[str, Any] = {}
    taken = set()
    for path in paths:
        uid = manifest.items.get(path, {}).get("uid")
        if (type(uid) is str or (type(uid) is int and abs(uid) < 2**53)) and str(uid) not in taken:
            known[path] = uid
            taken.add(str(uid))
    fresh = (number for number in count() if str(number) not in taken)
    return {path: known[path] if path in known else next(fresh) for path in paths}


CODEC = Codec(
    FORMAT,
    _read,
    write_folder,
    opens={Container.FOLDER: lambda source: source},
    remarks_on=remarks_on_other_format,
)
