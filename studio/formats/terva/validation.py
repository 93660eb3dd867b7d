"""What terva itself would say of a lore folder, file by file, with nothing mended."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from studio.common.errors import shown_name
from studio.formats.codec import FormatError
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.terva import places
from studio.formats.terva.entry import LONGEST_QUIET_TEXT
from studio.formats.terva.frontmatter import parse_bytes
from studio.formats.terva.layout import MANIFEST_FILE, SETTINGS_FILE
from studio.formats.terva.lore_json import read_lore_json


class FileProblem(NamedTuple):
    folder: Path
    path: str  # inside the folder
    message: str
    is_error: bool = True  # else a warning, and terva loads the file


def file_problems(source: Path) -> list[FileProblem]:
    """Checks a lore folder or a workspace. Like terva, it reports only each file's first problem."""
    with errors_named(shown_name(source)):
        folders = places.lore_folders(source.absolute())
        return [problem for folder in folders for problem in _problems_in(folder.path)]


def _problems_in(folder: Path) -> Iterator[FileProblem]:
    for path in (each for each in places.lore_files(folder) if each != MANIFEST_FILE):
        try:
            size = _loaded_bytes(path, file_bytes(folder / path))
        except FormatError as cause:
            yield FileProblem(folder, path, str(cause).rstrip("."))
        else:
            if size > LONGEST_QUIET_TEXT:
                message = f"its text has {size:,} bytes, over {LONGEST_QUIET_TEXT:,}"
                yield FileProblem(folder, path, message, is_error=False)


def _loaded_bytes(path: str, data: bytes) -> int:
    if path == SETTINGS_FILE:
        read_lore_json(data.decode(errors="replace"))
        return 0
    file = parse_bytes(data)
    if file.error:
        raise FormatError(file.error)
    return len(file.lore.content.encode(errors="surrogateescape")) if file.lore.enabled else 0
