"""Importing a folder of cards, or many files, as one edit."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from pathlib import Path

from studio.common.english import counted
from studio.common.errors import StudioError, UnrelatedFile
from studio.common.progress import Progress
from studio.formats import registry
from studio.formats.io import png
from studio.formats.io.files import errors_named
from studio.formats.notes.folder import OBSIDIAN, list_notes
from studio.formats.terva import places
from studio.formats.terva.layout import MANIFEST_FILE, README, SETTINGS_FILE, is_entry_file
from studio.lore.record import Record
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.project.records import FileLink
from studio.workflows.files.importing import ReadFile, earlier_import, plan_import, read_for_import
from studio.workflows.files.reimport import was_imported

_FEW = 12  # a card with its books and chats is imported file by file, so each can be merged or opened
_FEW_CARDS = 3
_CARD_ENDINGS = (".png", ".apng", ".charx", ".byaf", ".webp")
_ENDINGS = (".json", ".jsonl", ".png", ".apng", ".charx", ".lorebook", ".byaf", ".webp")
_TABLE_ENDINGS = (".csv", ".tsv")
_JSON_START = re.compile(rb'(\xef\xbb\xbf)?\s*\{\s*"')


@dataclass
class FolderImport:
    """`run` needs no project, so it can run in the background, and be watched and cancelled meanwhile."""

    paths: Sequence[Path]
    even_if_known: bool = False
    encoding: str | None = None  # of the files that are not Unicode
    is_review: bool = False  # of a linked folder, so what was deleted here does not come back
    progress: Progress = field(default_factory=lambda: Progress("Looking for files…"))
    imported: list[ReadFile] = field(default_factory=list)
    known: list[Path] = field(default_factory=list)
    changed: list[ReadFile] = field(default_factory=list)  # since their import, so they are to be reviewed
    deleted: int = 0
    unrelated: int = 0
    failures: list[str] = field(default_factory=list)
    notices: list[str] = field(default_factory=list)
    _sources: set[Path] = field(default_factory=set)  # of what the project holds

    def run(self, records: Sequence[Record]) -> Edit:
        """Plans the import against the project's records."""
        found = [each for path in self.paths for each in self._files_in(path)]
        files: list[tuple[ReadFile, str]] = []
        for done, (path, name) in enumerate(found):
            self.progress.step(f"Read {done:,} of {len(found):,} files…", done, len(found))
            files += filter(None, [self._read(path, name)])
        scratch, put = Library(records), list[Record]()
        self._sources = {Path(link.path) for link in scratch.all(FileLink)}
        # Cards go first and chats last, so that each file finds those that it names.
        for file, name in sorted(files, key=lambda each: _rank(each[0])):
            self.progress.step("Adding them…")
            put += self._plan(scratch, file, name)
        return Edit(f"import {counted(len(self.imported), 'file')}", put, origin=Origin.FILE)

    @property
    def summary(self) -> str:
        contents = [file.contents for file in self.imported]
        tally = (
            (sum(len(each.cards) for each in contents), "card"),
            (sum(len(each.lorebooks) for each in contents), "book"),
            (sum(len(each.transcripts) for each in contents), "chat"),
            (sum(bool(each.story) for each in contents), "ledger"),
        )
        found = ", ".join(counted(number, noun) for number, noun in tally if number)
        rest = (
            (len(self.failures), "{} failed."),
            (len(self.known), "Skipped {} already in this project."),
            (self.deleted, "Skipped {} that you deleted here."),
            (len(self.changed), "Found changes in {}."),
            (self.unrelated, "Ignored {} with no card, book or chat."),
        )
        sentences = [sentence.format(counted(number, "file")) for number, sentence in rest if number]
        opening = f"Imported {' and '.join(found.rsplit(', ', 1))}." if found else "Nothing was imported."
        return " ".join([opening, *sentences])

    def _files_in(self, path: Path) -> Iterator[tuple[Path, str]]:
        """Lists the files, each with the name that messages give it."""
        if not _is_plain_folder(path):
            yield path, path.name
            return
        for file in _walk(path, self.failures):
            self.progress.check()
            if _may_be_ours(file):
                yield file, file.relative_to(path).as_posix()
            else:
                self.unrelated += 1

    def _read(self, path: Path, name: str) -> tuple[ReadFile, str] | None:
        try:
            return read_for_import(path, self.encoding), name
        except StudioError as error:
            if isinstance(error, UnrelatedFile) or (os.path.isfile(path) and not _may_be_ours(path)):  # noqa: PTH113 (never raises)
                self.unrelated += 1
            else:
                self.failures.append(f"{name}: {str(error).removeprefix(f'{path.name}: ')}")
            return None

    def _plan(self, scratch: Library, file: ReadFile, name: str) -> Sequence[Record]:
        if not self.even_if_known and earlier_import(scratch, file):
            self.known.append(file.path)
            return ()
        if not self.even_if_known and file.path in self._sources and was_imported(scratch, file):
            self.changed.append(file)
            return ()
        if self.is_review and file.path in self._sources and not file.contents.transcripts:
            self.deleted += 1
            return ()
        planned = plan_import(scratch, file)
        scratch.apply_edit(planned.edit)
        self.imported.append(file)
        self.notices += [f"{name}: {notice}" for notice in planned.notices]
        return planned.edit.put


def are_many(paths: Sequence[Path]) -> bool:
    are_cards = all(path.suffix.lower() in _CARD_ENDINGS for path in paths)
    return len(paths) > (_FEW_CARDS if are_cards else _FEW) or any(map(_is_plain_folder, paths))


def _rank(file: ReadFile) -> tuple[bool, bool]:
    return bool(file.contents.transcripts), not file.contents.cards


def _is_plain_folder(path: Path) -> bool:
    """Tells a folder of files from a file, and from a folder of notes or terva lore, which is one book."""
    if not os.path.isdir(path):  # noqa: PTH112 (never raises)
        return False
    try:
        if places.lore_folders(path)[0].path != path or (path / MANIFEST_FILE).exists():
            return False
    except OSError:
        return True
    files = list(_walk(path, []))
    if not any(is_entry_file(file.name) or file.suffix.lower() == ".markdown" for file in files):
        return not (path.name == places.LORE and {file.name for file in files} <= {SETTINGS_FILE})
    if (path / OBSIDIAN).is_dir() or places.is_lore(path):
        return False
    # Notes have pictures and tables beside them, and cards may have a few notes.
    with errors_named(path.name):
        notes = max(sum(Path(each).name.lower() != README for each in list_notes(path).notes), 1)
    others = (file for file in files if file.suffix.lower() in (*_ENDINGS, *_TABLE_ENDINGS))
    return len(list(islice(filter(_is_readable, others), notes))) == notes


def _is_readable(file: Path) -> bool:
    try:
        return _may_be_ours(file) and bool(registry.read_file(file))
    except StudioError:
        return False


def _walk(folder: Path, failures: list[str]) -> Iterator[Path]:
    """Hidden folders, such as a repository's, are left alone, and links to folders are not followed."""

    def note(error: OSError) -> None:
        failures.append(f"{Path(error.filename).name}: the folder cannot be read ({error.strerror}).")

    for parent, folders, names in os.walk(folder, onerror=note):
        folders[:] = sorted(name for name in folders if not name.startswith("."))
        yield from (Path(parent, name) for name in sorted(names, key=str.casefold))


def _may_be_ours(file: Path) -> bool:
    if file.name.startswith("._") or not os.path.isfile(file):  # noqa: PTH113 (never raises)
        return False  # macOS leaves a "._" twin beside each file on a foreign disk
    if file.suffix.lower() in (*_ENDINGS, *_TABLE_ENDINGS):
        return True
    start = _start_of(file)
    return start.startswith(png.SIGNATURE) or _JSON_START.match(start) is not None


def _start_of(file: Path) -> bytes:
    try:
        if not file.is_file():
            return b""
        with file.open("rb") as stream:
            return stream.read(2048)
    except OSError:
        return b""
