"""Puts a lore folder on disk, among whatever is there already."""

import os
from contextlib import suppress
from itertools import count
from pathlib import Path

from studio.activation.terva.layout import MANIFEST_FILE
from studio.formats.atomic import write_atomic
from studio.formats.files import blaming, file_bytes
from studio.formats.format import FolderImage
from studio.formats.notes import Notes
from studio.formats.terva import places
from studio.formats.terva.manifest import read_manifest, sha256
from studio.lore.errors import Notice, StudioError, shown_name


class FolderSave:
    """Making one only looks, and refuses a target that cannot take the files. `run` writes."""

    def __init__(self, target: Path, image: FolderImage) -> None:
        self._target, self._image = target, image
        self._name = shown_name(target)
        self._check_target()
        self._manifest = read_manifest(target)
        with blaming(self._name):
            found = places.lore_files(target) if target.is_dir() else []
            present = {*found, *(path for path in image.files if (target / path).is_file())} - {MANIFEST_FILE}
            self._on_disk = {path: file_bytes(target / path) for path in sorted(present)}
        self._untouched = {
            path for path, data in self._on_disk.items() if self._manifest.is_as_written(path, data)
        }
        self._replaced = [path for path, data in self._on_disk.items() if image.files.get(path, data) != data]
        spellings = {path.casefold(): path for path in image.files}
        self._others = [
            path
            for path in self._on_disk
            if path not in image.files and not self._is_same_file(path, spellings.get(path.casefold()))
        ]

    @property
    def foreign_changes(self) -> list[str]:
        """Files that would be replaced, although we did not write what they hold."""
        return [path for path in self._replaced if path not in self._untouched]

    @property
    def all_changes(self) -> list[str]:
        """Files that would be replaced or removed."""
        return [*self._replaced, *(path for path in self._others if path in self._untouched)]

    def run(self) -> tuple[Notice, ...]:
        notes, image = Notes(), self._image
        self._make_folders()
        for path, data in image.files.items():
            if path != MANIFEST_FILE and self._on_disk.get(path) != data:
                write_atomic(self._target / path, data)
        for path, data in image.extras.items():
            if not os.path.lexists(self._target / path):
                write_atomic(self._target / path, data)
        for path in self.foreign_changes:
            if self._manifest.wrote(path):
                notes.loss("Files that had been changed since the last export were replaced.", path)
        self._clear_up(notes)
        # Last, so that after a failure it still names the files that are left to remove.
        write_atomic(self._target / MANIFEST_FILE, image.files[MANIFEST_FILE])
        return notes.notices()

    def _check_target(self) -> None:
        target, image = self._target, self._image
        if target.exists() and not target.is_dir():
            raise StudioError(f"{self._name}: this is a file, and terva’s lore needs a folder.")
        if (inner := places.lore_folders(target)[0].path) != target:
            raise StudioError(f"{self._name}: terva would not look here. Export to {inner} instead.")
        root = Path(os.path.realpath(target))
        for path in (*image.files, *image.extras, *image.folders):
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
        holders = (path.rpartition("/")[0] for path in self._image.extras)
        for path in dict.fromkeys(("", *self._image.folders, *holders)):
            try:
                (self._target / path).mkdir(parents=True, exist_ok=True)
            except OSError as error:
                what = path or self._name
                raise StudioError(f"{what}: the folder cannot be made ({error.strerror}).") from error

    def _clear_up(self, notes: Notes) -> None:
        for path in self._others:
            if path in self._untouched:
                try:
                    (self._target / path).unlink(missing_ok=True)
                except OSError as error:
                    raise StudioError(
                        f"{path}: the old file cannot be removed ({error.strerror})."
                    ) from error
            elif self._image.imported.get(path) == sha256(self._on_disk[path]):
                self._retire(path)
                notes.info("Renamed to *.bak, which terva passes over. The book has no such file now.", path)
            elif self._manifest.wrote(path):
                notes.info("Kept, as changed since the last export. The book has no such file now.", path)
            elif path not in self._image.extras:
                notes.info("Kept, as Lore Studio did not write them. terva loads them beside the book.", path)
        with blaming(self._name):
            folders = places.list_folder(self._target).folders
        for path in reversed(folders):
            if path in self._manifest.items and path not in self._image.folders:
                with suppress(OSError):  # it still holds something
                    (self._target / path).rmdir()

    def _retire(self, path: str) -> None:
        """An imported file whose entry has moved or gone. We did not write it, so it is not removed."""
        names = (f"{path}.{number}.bak" if number > 1 else f"{path}.bak" for number in count(1))
        free = next(name for name in names if not os.path.lexists(self._target / name))
        try:
            (self._target / path).rename(self._target / free)
        except OSError as error:
            raise StudioError(f"{path}: the old file cannot be renamed ({error.strerror}).") from error


def lands_in_trusted_place(target: Path, image: FolderImage) -> bool:
    return any(places.is_trusted_place(target / path) for path in ("", *image.folders))
