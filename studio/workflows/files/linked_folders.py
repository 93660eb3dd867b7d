"""Folders of notes or cards that are watched for changes. They are only ever read."""

import os
from pathlib import Path

from studio.common.errors import StudioError
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import FileLink, Preference

_LINKED = "linked_folders"


def linked_folders(library: Library) -> dict[Path, str]:
    """Returns each one's stamp at its last review. A link ends when all that came from it is deleted."""
    if not (stored := library.preference(_LINKED)):
        return {}
    sources = library.source_links()
    return {Path(path): stamp for path, stamp in stored.items() if _holds_any(path, sources)}


def link_folder(library: Library, folder: Path, stamp: str | None) -> Edit:
    """No stamp ends the link."""
    stamps = {**library.preference(_LINKED, {}), str(folder.absolute()): stamp}
    value = {path: each for path, each in stamps.items() if each is not None}
    return Edit(f"change the link to {folder.name}", [Preference(id=_LINKED, value=value)])


def check_not_linked(library: Library, target: Path) -> None:
    for folder in linked_folders(library):
        if target.resolve().is_relative_to(folder.resolve()):
            raise StudioError(
                f"“{folder.name}” is a linked folder, and Lore Studio never writes into it. "
                "Choose another folder, or unlink this one in File ▸ Linked folders."
            )


def _holds_any(folder: str, links: list[FileLink]) -> bool:
    """Compares texts, since a menu asks after every edit, and thousands of Paths would slow typing."""
    start = os.path.normcase(folder).rstrip(os.sep) + os.sep
    return any((os.path.normcase(each.path) + os.sep).startswith(start) for each in links)
