"""Clears away the half-written files that a killed process leaves. Can run on any thread."""

import re
import time
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from studio.project.records import FileLink
from studio.project.schema import backups_folder

# As `database.replacing` and `replace_with_bytes` name them.
_DRAFT = re.compile(r"\.[\w-]+\.lore-draft(-journal|-wal|-shm)?|\.lore-studio-[0-9a-f]{12}\.tmp")
ABANDONED_AFTER_SECONDS = 600  # a younger one may be another window's work in progress


def clear_temp_files(project: Path, links: Iterable[FileLink]) -> None:
    """Looks beside the project, among its backups, and wherever it has been exported to."""
    exported = [Path(link.path) for link in links if link.exported]
    for folder in {project.parent, backups_folder(project), *exported, *(each.parent for each in exported)}:
        with suppress(OSError):  # not a folder, or no longer there
            for path in folder.iterdir():
                if _DRAFT.fullmatch(path.name):
                    _remove_if_abandoned(path)


def _remove_if_abandoned(path: Path) -> None:
    with suppress(OSError):
        if time.time() - path.stat().st_mtime > ABANDONED_AFTER_SECONDS:
            path.unlink()
