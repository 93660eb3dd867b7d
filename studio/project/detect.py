"""Tells a project from other files, without loading the database libraries."""

from pathlib import Path

from studio.common.errors import StudioError

PROJECT_ENDING = ".lore"
_SQLITE_HEADER = b"SQLite format 3\0"


def is_project_file(path: Path) -> bool:
    try:
        if not path.is_file():  # reading from a pipe would use up its start
            return False
        with path.open("rb") as file:
            return file.read(len(_SQLITE_HEADER)) == _SQLITE_HEADER
    except OSError:
        return False


def refuse_project(target: Path) -> None:
    if is_project_file(target):
        raise StudioError(f"{target.name}: this file is a project, and an export never replaces one.")
