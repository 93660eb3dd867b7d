"""Going back to a backup, by choice or because the project is damaged."""

import asyncio
from enum import Enum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from studio.common.errors import StudioError
from studio.project.safety import backups
from studio.ui.safety.backup_dialog import ask_backup, moment_of
from studio.ui.safety.shutdown import write_to_the_end
from studio.ui.widgets.dialogs import ask_choice, show_error

if TYPE_CHECKING:
    from studio.ui.shell.main_window import MainWindow


class Answer(Enum):
    RESTORE, COPY = "Restore the backup", "Save a copy…"


_DAMAGED = "The project is damaged"


class Recovery:
    def __init__(self, window: "MainWindow") -> None:
        self._window, self._projects = window, window.projects

    def ask(self) -> None:
        if project := self._projects.current:
            self._projects.tasks.start(self._ask(project.path))

    def offer_for_unopened(self, path: Path, cause: str) -> None:
        if backups.list_backups(path):
            self._projects.tasks.start(self._offer_for_unopened(path, cause))
        else:
            show_error(self._window, "The project was not opened", cause)

    def offer_for_open(self, cause: str) -> None:
        if project := self._projects.current:
            self._projects.tasks.start(self._offer_for_open(project.path, cause))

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
            f"{cause} A copy holds everything that you see now, but no earlier versions or deleted things."
        )
        if backup:
            message += f"\n\n{_offer_of(backup)}"
        answer = await ask_choice(
            self._window, _DAMAGED, message, Answer.COPY, *[Answer.RESTORE] * bool(backup)
        )
        if answer is Answer.COPY:
            self._window.guard.move_to_copy()
        elif answer and backup:
            self._restore(path, backup)

    def _restore(self, path: Path, backup: backups.Backup) -> None:
        if self._window.guard.may_leave(partial(self._restore, path, backup)):
            # The backup taken at closing could thin away the very one that was chosen.
            self._window.close_project(back_up=not self._projects.is_open(path))
            self._projects.tasks.start(self._replace(path, backup))

    async def _replace(self, path: Path, backup: backups.Backup) -> None:
        self._window.show_waiting("Restoring the backup…", f"{path.name} opens in a moment.")
        try:
            aside = await write_to_the_end(partial(backups.restore, path, backup))
        except StudioError as error:
            self._window.close_project()
            show_error(self._window, "The backup was not restored", str(error))
            return
        self._window.close_project()
        if self._projects.open(path) and (bench := self._window.bench):
            kept = aside.relative_to(path.parent)
            text = f"Restored the backup of {moment_of(backup)}. The file that it replaced is now {kept}."
            bench.session.announce(text)


def _offer_of(backup: backups.Backup) -> str:
    return f"The latest sound backup is of {moment_of(backup)}. Restoring it keeps the damaged file aside."
