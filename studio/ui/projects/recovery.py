"""Going back to a backup, by choice or because the project is damaged."""

import asyncio
from collections.abc import Sequence
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QLocale
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QListWidget, QMainWindow, QWidget

from studio.common.errors import StudioError
from studio.project.safety import backups
from studio.project.safety.backups import Backup
from studio.project.schema import backups_folder
from studio.ui.feature import Shell
from studio.ui.projects.projects import Projects
from studio.ui.safety.backup_scheduler import BackupScheduler
from studio.ui.safety.shutdown import write_to_the_end
from studio.ui.safety.unsaved import UnsavedBar
from studio.ui.widgets.basics import label
from studio.ui.widgets.dialogs import Dialog, answer_of, ask_choice, show_error
from studio.ui.widgets.empty_state import EmptyState

_ADVICE = "The whole project goes back to that moment. What it has now is kept as one more backup."
_NONE_YET = "There are no backups yet. One is made every ten minutes while you write."


class Answer(Enum):
    RESTORE, COPY = "Restore the backup", "Save a copy…"


_DAMAGED = "The project is damaged"


class Recovery:
    def __init__(self, window: QMainWindow, projects: Projects) -> None:
        self._window, self._projects = window, projects
        projects.damage_found.connect(self._note_damage)

    def install(self, shell: Shell) -> None:
        """Adds the ways to copy and restore the project. Their tasks are the window's, and outlast it."""
        projects, start, path = self._projects, self._projects.tasks.start, shell.session.project.path
        add, keys = shell.registry.add, (QKeySequence.StandardKey.SaveAs, "Ctrl+Shift+S")
        add("project.copy", "Save a &copy…", lambda: start(projects.save_copy()), "copy", keys)
        add("project.restore", "Restore a &backup…", lambda: start(self._ask(path)))
        shell.part(UnsavedBar).copy_wanted.connect(lambda: start(projects.move_to_copy()))
        shell.part(BackupScheduler).damage_found.connect(lambda why: start(self._offer_for_open(path, why)))

    def _note_damage(self, path: Path, cause: str) -> None:
        if backups.list_backups(path):
            self._projects.tasks.start(self._offer_for_unopened(path, cause))
        else:
            show_error(self._window, "The project was not opened", cause)

    async def _ask(self, path: Path) -> None:
        listed = await asyncio.to_thread(backups.list_backups, path)
        if backup := await ask_backup(self._window, path, listed):
            await asyncio.to_thread(backups.require_sound, backup.path)
            self._restore(path, backup)

    async def _offer_for_unopened(self, path: Path, cause: str) -> None:
        backup = await asyncio.to_thread(backups.latest_sound, path)
        if backup is None:
            show_error(self._window, _DAMAGED, f"{cause} None of its backups can be read either.")
        elif await ask_choice(self._window, _DAMAGED, f"{cause} {_offer_of(backup)}", Answer.RESTORE):
            self._restore(path, backup)

    async def _offer_for_open(self, path: Path, cause: str) -> None:
        """What the window holds is newer than any backup, so a copy of that comes first."""
        backup = await asyncio.to_thread(backups.latest_sound, path)
        message = (
            f"{cause} A copy has everything that you see now, but no earlier versions or deleted things."
        )
        if backup:
            message += f"\n\n{_offer_of(backup)}"
        answer = await ask_choice(
            self._window, _DAMAGED, message, Answer.COPY, *[Answer.RESTORE] * bool(backup)
        )
        if answer is Answer.COPY:
            await self._projects.move_to_copy()
        elif answer and backup:
            self._restore(path, backup)

    def _restore(self, path: Path, backup: backups.Backup) -> None:
        if self._projects.may_leave(partial(self._restore, path, backup)):
            # The backup taken at closing could thin away the very one that was chosen.
            self._projects.return_to_welcome(back_up=not self._projects.is_open(path))
            self._projects.tasks.start(self._replace(path, backup))

    async def _replace(self, path: Path, backup: backups.Backup) -> None:
        title, advice = "Restoring the backup…", f"{path.name} opens in a moment."
        self._window.setCentralWidget(EmptyState("clock-counter-clockwise-bold", title, advice))
        self._window.menuBar().setEnabled(False)  # no project may be opened meanwhile
        self._window.setAcceptDrops(False)
        try:
            aside = await write_to_the_end(partial(backups.restore, path, backup))
        except StudioError as error:
            self._projects.return_to_welcome()
            show_error(self._window, "The backup was not restored", str(error))
            return
        self._projects.return_to_welcome()
        if self._projects.open(path) and (shell := self._projects.shell):
            kept = aside.relative_to(path.parent)
            text = f"Restored the backup of {moment_of(backup)}. The file that it replaced is now {kept}."
            shell.session.announce(text)


def _offer_of(backup: backups.Backup) -> str:
    return (
        f"The latest good backup is from {moment_of(backup)}. "
        "If you restore it, the damaged file is kept too."
    )


def moment_of(backup: Backup) -> str:
    return f"{backup.at.day} {backup.at:%B %Y, %H:%M}"


async def ask_backup(parent: QWidget, project: Path, backups: Sequence[Backup]) -> Backup | None:
    dialog = Dialog(parent, "Restore a backup", 520)
    choices = QListWidget()
    choices.setAccessibleName("Backups")
    choices.addItems([_row_of(backup) for backup in backups])
    choices.setCurrentRow(0)
    choices.setMinimumHeight(240)
    choices.itemDoubleClicked.connect(dialog.accept)
    dialog.add_accept("Restore").setEnabled(bool(backups))
    advice = label(_ADVICE if backups else _NONE_YET, wrap=True)
    where = label(
        f"They are kept beside the project, in “{backups_folder(project).name}”.", "muted", wrap=True
    )
    dialog.fill(advice, choices, where, grow=choices)
    choices.setFocus()
    return backups[choices.currentRow()] if await answer_of(dialog) else None


def _row_of(backup: Backup) -> str:
    note = f"before upgrading from {backup.note}" if backup.note.startswith("format ") else backup.note
    size = QLocale().formattedDataSize(backup.size, 1, QLocale.DataSizeFormat.DataSizeSIFormat)
    return "  ·  ".join(part for part in (moment_of(backup), size, note) if part)
