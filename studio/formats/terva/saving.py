"""Puts a lore folder on disk, among whatever is there already."""

import json
import os
from contextlib import suppress
from functools import partial
from pathlib import Path

from studio.common.atomic import retry_while_in_use, write_atomic
from studio.common.errors import Notice, StudioError, shown_name
from studio.formats.codec import FolderImage, NoticeCollector
from studio.formats.io.backups import is_export_of, keep_copy, note_export
from studio.formats.io.decoding import check_rewritable, decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import dump_json
from studio.formats.terva import places
from studio.formats.terva.frontmatter import FENCE
from studio.formats.terva.layout import MANIFEST_FILE, SETTINGS_FILE
from studio.formats.terva.manifest import read_manifest, sha256

_KEPT = "What was replaced or removed is kept in backups, which terva ignores."


class FolderSave:
    """Making one only looks, and refuses a target that cannot take the files. `run` writes.

    `source` tells this book's earlier exports from other books'. A project keeps each entry's earlier text,
    so with `from_project` the files that the book was read from need no backup.
    """

    def __init__(
        self, target: Path, image: FolderImage, source: str = "", *, from_project: bool = False
    ) -> None:
        self._target, self._image, self._source = target, image, source
        self._name = shown_name(target)
        self._check_target()
        self._manifest = read_manifest(target)
        with errors_named(self._name):
            found = places.lore_files(target) if target.is_dir() else []
            present = {*found, *(path for path in image.files if (target / path).is_file())}
            self._on_disk = {path: file_bytes(target / path) for path in sorted(present)}
        self._old_manifest = self._on_disk.pop(MANIFEST_FILE, b"")
        self._untouched = {
            path for path, data in self._on_disk.items() if self._manifest.is_as_written(path, data)
        }
        self._imported = {
            path for path, data in self._on_disk.items() if image.imported.get(path) == sha256(data)
        }
        self._replaced = [path for path, data in self._on_disk.items() if image.files.get(path, data) != data]
        spellings = {path.casefold(): path for path in image.files}
        self._others = [
            path
            for path in self._on_disk
            if path not in image.files and not self._is_same_file(path, spellings.get(path.casefold()))
        ]
        self._is_own = is_export_of(source, target, self._old_manifest)
        self._new_manifest = json.loads(image.files[MANIFEST_FILE])
        self._own_files = self._files_of_this_book()
        self._replaceable = (self._own_files if self._is_own else set()) | (
            self._imported if from_project else set()
        )
        for path in self._imported.intersection(self._replaced):
            self._check_encoding(path)

    @property
    def foreign_changes(self) -> list[str]:
        """Files that would be replaced, although we did not write what they hold."""
        return [path for path in self._replaced if path not in self._untouched]

    @property
    def all_changes(self) -> list[str]:
        """Files that would be replaced or removed."""
        return [*self._replaced, *filter(self._is_outdated, self._others)]

    def run(self) -> tuple[Notice, ...]:
        notices, image = NoticeCollector(), self._image
        self._make_folders()
        for path, data in image.files.items():
            if path != MANIFEST_FILE and self._on_disk.get(path) != data:
                self._back_up(path, notices)
                write_atomic(self._target / path, data)
        self._clear_up(notices)
        # Last, so that after a failure it still names the files that are left to remove.
        others = (path for path in self._others if path in self._untouched and not self._is_outdated(path))
        for path in others:
            self._new_manifest["items"][path] = self._manifest.items[path] | {
                "book": self._manifest.book_of(path)
            }
        manifest = dump_json(self._new_manifest)
        if not self._is_own and self._old_manifest not in (b"", manifest):
            notices.info(_KEPT, keep_copy(self._target / MANIFEST_FILE, self._old_manifest).name)
        write_atomic(self._target / MANIFEST_FILE, manifest)
        note_export(self._source, self._target, manifest)
        return notices.all()

    def _files_of_this_book(self) -> set[str]:
        """Those of its earlier export that are unchanged. A name alone says little: books share names."""
        name = self._new_manifest["book"]["name"]
        named = {path for path in self._untouched if self._manifest.book_of(path) == name}
        if self._is_own:  # it may have been renamed
            return named | {path for path in self._untouched if "book" not in self._manifest.items[path]}
        return named if (named & self._image.files.keys()) - {SETTINGS_FILE} else set()

    def _check_encoding(self, path: str) -> None:
        remarks = NoticeCollector()
        with errors_named(path):
            decode_text(self._on_disk[path], remarks)
            check_rewritable(remarks.legacy_encoding)

    def _is_outdated(self, path: str) -> bool:
        """Whether a file that the book lacks is one of its old entries, and not one that stays behind."""
        is_lore = path == SETTINGS_FILE or FENCE.encode() in self._on_disk[path][:100]
        return (path in self._imported or path in self._own_files) and is_lore and "/." not in f"/{path}"

    def _back_up(self, path: str, notices: NoticeCollector) -> None:
        if path in self._on_disk and path not in self._replaceable:
            backup = keep_copy(self._target / path, self._on_disk[path])
            notices.info(_KEPT, backup.relative_to(self._target).as_posix())

    def _check_target(self) -> None:
        target, image = self._target, self._image
        if target.exists() and not target.is_dir():
            raise StudioError(f"{self._name}: this is a file, and terva’s lore needs a folder.")
        if (inner := places.lore_folders(target)[0].path) != target:
            raise StudioError(f"{self._name}: terva would not look here. Export to {inner} instead.")
        root = Path(os.path.realpath(target))
        for path in (*image.files, *image.folders):
            if not Path(os.path.realpath(target / path)).is_relative_to(root):
                raise StudioError(f"{self._name}: not written, because {path} leads outside the folder.")
        for path in image.files:
            if os.path.isdir(target / path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
                raise StudioError(f"{self._name}: not written, because {path} is a folder.")

    def _is_same_file(self, path: str, other: str | None) -> bool:
        """As two spellings are, on a disk that ignores letter case."""
        try:
            return other is not None and (self._target / path).samefile(self._target / other)
        except OSError:
            return False

    def _make_folders(self) -> None:
        for path in ("", *self._image.folders):
            try:
                (self._target / path).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                what = path or self._name
                raise StudioError(f"{what}: the folder cannot be made ({error.strerror}).") from error

    def _clear_up(self, notices: NoticeCollector) -> None:
        for path in self._others:
            if self._is_outdated(path):
                self._remove(path, notices)
            elif path in self._untouched:
                notices.info("Kept, as they are another book’s. terva loads them beside this one.", path)
            elif self._manifest.wrote(path):
                notices.info("Kept, as changed since the last export. The book has no such file now.", path)
            else:
                notices.info(
                    "Kept, as Lore Studio did not write them. terva loads them beside the book.", path
                )
        with errors_named(self._name):
            folders = places.list_folder(self._target).folders
        for path in reversed(folders):
            if path in self._manifest.items and path not in self._image.folders:
                with suppress(OSError):  # it still holds something
                    (self._target / path).rmdir()

    def _remove(self, path: str, notices: NoticeCollector) -> None:
        if path in self._imported:  # a handwritten file never just goes
            self._replaceable.discard(path)
        self._back_up(path, notices)
        try:
            retry_while_in_use(partial((self._target / path).unlink, missing_ok=True))
        except OSError as error:
            raise StudioError(f"{path}: the old file cannot be removed ({error.strerror}).") from error


def lands_in_trusted_place(target: Path, image: FolderImage) -> bool:
    return any(places.is_trusted_place(target / path) for path in ("", *image.folders))
