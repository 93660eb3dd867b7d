"""Keeps dated copies of a project beside it, and clears away half-written files. It can run on any thread."""

import re
import shutil
import time
from collections.abc import Callable, Hashable, Iterable, Sequence
from contextlib import closing, suppress
from dataclasses import dataclass
from datetime import datetime, timedelta
from pathlib import Path

from studio.common.atomic import check_writable
from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.formats.io.backups import keep_copy, kept_in, present_bytes
from studio.project.database import connect, copy_database, explained, replacing
from studio.project.detect import is_project_file
from studio.project.project import read_project
from studio.project.records import FileLink
from studio.project.safety import integrity
from studio.project.safety.lock import ProjectLock
from studio.project.schema import BACKUP_STAMP, backups_folder

INTERVAL = timedelta(minutes=10)
BEFORE_RESTORING, BEFORE_REPLACING = "before restoring", "before replacing"
_NAME = re.compile(r"(\d{4}-\d\d-\d\d \d\d\.\d\d\.\d\d)(?: (.+))?\.lore")
_PAGES_PER_STEP = 1024
# How many periods keep their newest backup. Only periods that have one count, so a long break costs none.
_KEPT: tuple[tuple[int, Callable[[datetime], Hashable]], ...] = (
    (6, lambda at: at),
    (12, lambda at: (at.date(), at.hour)),
    (7, lambda at: at.date()),
    (5, lambda at: at.isocalendar()[:2]),
    (24, lambda at: (at.year, at.month)),
)


@dataclass(frozen=True)
class Backup:
    path: Path
    at: datetime  # local time
    note: str  # why it was made, such as "format 0003". Only those without one are thinned.
    size: int = 0  # bytes


def list_backups(project: Path) -> list[Backup]:
    """Lists the backups, the newest first."""
    found = []
    for path in backups_folder(project).glob("*.lore"):
        if match := _NAME.fullmatch(path.name):
            with suppress(ValueError, OSError):
                at = datetime.fromisoformat(match[1].replace(".", ":"))
                found.append(Backup(path, at, match[2] or "", path.stat().st_size))
    return sorted(found, key=lambda backup: backup.at, reverse=True)


def is_due(project: Path, now: datetime) -> bool:
    return not any(now - INTERVAL < backup.at <= now for backup in list_backups(project))


def back_up(project: Path, now: datetime, progress: Progress | None = None) -> None:
    """Keeps the copy only if it is sound, and only then thins the others."""
    progress = progress or Progress()
    target = backups_folder(project) / f"{now:{BACKUP_STAMP}}.lore"
    with explained(project), closing(connect(project, mode="ro")) as source:
        target.parent.mkdir(exist_ok=True)
        # One read transaction, or every keystroke meanwhile would start the copy over.
        source.execute("BEGIN")
        source.execute("SELECT count(*) FROM sqlite_master").fetchone()
        with replacing(target, named=project) as copy:
            source.backup(copy, pages=_PAGES_PER_STEP, progress=lambda *_: progress.check())
            source.rollback()  # on a network, edits wait while the project is being read
            integrity.check(copy, project, progress)
    # Those from the future, after the clock was put back, must not crowd out the new one.
    for backup in surplus([each for each in list_backups(project) if each.at <= now]):
        with suppress(OSError):
            backup.path.unlink()


def surplus(backups: Sequence[Backup]) -> list[Backup]:
    """Picks the backups that thinning removes, from a list that has the newest first."""
    automatic = [backup for backup in backups if not backup.note]
    kept: set[Backup] = set()
    for count, period_of in _KEPT:
        newest: dict[Hashable, Backup] = {}
        for backup in automatic:
            newest.setdefault(period_of(backup.at), backup)
        kept.update(list(newest.values())[:count])
    return [backup for backup in automatic if backup not in kept]


def require_sound(path: Path) -> None:
    integrity.check_file(path)
    read_project(path)


def latest_sound(project: Path) -> Backup | None:
    return next((backup for backup in list_backups(project) if _is_sound(backup.path)), None)


def restore(project: Path, backup: Backup) -> Path:
    """Puts a backup in the place of a closed project. Returns where the file that it replaced now is."""
    require_sound(backup.path)
    with ProjectLock(project), explained(project), closing(connect(backup.path, mode="ro")) as source:
        aside = _set_aside(project, BEFORE_RESTORING)
        copy_database(source, project)
    return aside


def keep_replaced(target: Path) -> list[str]:
    """Keeps the file that a new project is about to replace. Returns a sentence that says where."""
    check_writable(target)
    if not is_project_file(target):
        return kept_in(keep_copy(target, data) if (data := present_bytes(target)) else None)
    with ProjectLock(target), explained(target):
        backups_folder(target).mkdir(exist_ok=True)
        aside = _set_aside(target, BEFORE_REPLACING)
    return [f"The project that was there is kept as {aside.relative_to(target.parent)}."]


def _set_aside(project: Path, reason: str) -> Path:
    """The project is copied and not moved, so that its name is never without a file."""
    folder, stamp = backups_folder(project), f"{datetime.now():{BACKUP_STAMP}}"
    if _is_sound(project):
        aside = _unused(folder, f"{stamp} {reason}")
        with closing(connect(project)) as source:
            copy_database(source, aside)
        return aside
    aside = _unused(folder / "damaged", stamp)
    aside.parent.mkdir(exist_ok=True)
    shutil.copyfile(project, aside)
    for ending in ("-wal", "-journal"):
        with suppress(FileNotFoundError):
            shutil.copyfile(f"{project}{ending}", f"{aside}{ending}")
    return aside


def _unused(folder: Path, stem: str) -> Path:
    path, number = folder / f"{stem}.lore", 1
    while path.exists():
        number += 1
        path = folder / f"{stem} {number}.lore"
    return path


def _is_sound(path: Path) -> bool:
    try:
        require_sound(path)
    except StudioError:
        return False
    return True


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
