"""Making, opening and copying projects."""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from studio.common.errors import StudioError
from studio.common.locations import data_folder
from studio.lore.record import Record
from studio.project.database import DamagedProjectError, StorageError, connect, copy_database, explained
from studio.project.detect import PROJECT_ENDING
from studio.project.project import Project
from studio.project.safety.backups import keep_replaced
from studio.project.safety.lock import ProjectLock
from studio.ui import settings
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.busy import busy
from studio.ui.widgets.dialogs import agrees, ask_files, ask_save_path, show_details, show_error
from studio.workflows.samples.sample import SAMPLE_NAME, sample_records
from studio.workflows.wording import unused_name

if TYPE_CHECKING:
    from studio.ui.shell.main_window import MainWindow

_KIND = "Lore Studio projects"
_LARGE_BYTES = 3_000_000  # some thousands of entries


class Projects:
    """The open project is given up only once the next one has opened."""

    def __init__(self, window: "MainWindow", adopt: Callable[[Project], None]) -> None:
        self.current: Project | None = None
        self.tasks = Tasks(lambda message: show_error(window, "That did not work", message))
        self._window, self._adopt = window, adopt

    def open(self, path: Path) -> bool:
        return self.is_open(path) or self._switch(path, Project, "The project was not opened")

    def open_last(self) -> bool:
        """The sample, on the first launch. A project that has gone is not silently passed over."""
        recent = settings.recent_projects()
        return self.open(recent[0]) if recent else self.open_sample()

    def open_sample(self) -> bool:
        """Made once: it is the user's to change, and to keep."""
        path = data_folder() / f"{SAMPLE_NAME}{PROJECT_ENDING}"
        return self.open(path) if path.exists() else self._create_in_data_folder(path, sample_records())

    def open_untitled(self) -> bool:
        name = unused_name("Untitled", (path.stem for path in data_folder().glob(f"*{PROJECT_ENDING}")))
        return self._create_in_data_folder(data_folder() / f"{name}{PROJECT_ENDING}", ())

    def ask_new(self) -> None:
        self.tasks.start(self._ask_new())

    def ask_open(self) -> None:
        self.tasks.start(self._ask_open())

    def ask_copy(self) -> None:
        self.tasks.start(self.save_copy())

    async def save_copy(self) -> Path | None:
        """Asks where. It holds any edits that are not saved."""
        if (project := self.current) is None:
            return None
        if path := await self._ask_path("Save a copy", f"{project.path.stem} copy"):
            with busy(self._window, f"Saving {path.name}…", is_slow=_is_large(project.path)):
                has_history = project.save_copy(path)
            if not has_history and (bench := self._window.bench):
                bench.session.announce(f"Saved {path.name}, without the history, which is unreadable.")
        return path

    def is_open(self, path: Path) -> bool:
        return self.current is not None and self.current.path.resolve() == path.resolve()

    def _create_in_data_folder(self, path: Path, records: Sequence[Record]) -> bool:
        def create(path: Path) -> Project:
            with explained(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            return Project.create(path, records)

        return self._switch(path, create, f"No project could be made in {path.parent}")

    def _switch(self, path: Path, opener: Callable[[Path], Project], failure: str) -> bool:
        if not self._window.guard.may_leave(partial(self._switch, path, opener, failure)):
            return False
        with busy(self._window, f"Opening {path.name}…", is_slow=_is_large(path)):
            return self._take_up(path, opener, failure)

    def _take_up(self, path: Path, opener: Callable[[Path], Project], failure: str) -> bool:
        try:
            self.current = opener(path)
        except DamagedProjectError as error:
            self._window.recovery.offer_for_unopened(path, str(error))
            return False
        except StudioError as error:
            if opener is Project and _is_unwritable(path, error):
                self.tasks.start(self._offer_copy(path, str(error)))
            else:
                show_error(self._window, failure, str(error))
            return False
        settings.note_project(self.current.path)
        self._adopt(self.current)
        return True

    async def _ask_path(self, title: str, name: str, original: Path | None = None) -> Path | None:
        path = await ask_save_path(self._window, title, f"{name}{PROJECT_ENDING}", _KIND)
        if path and not (self.is_open(path) or path == original):  # the callers refuse these
            for sentence in await asyncio.to_thread(keep_replaced, path):
                show_details(self._window, f"{path.name} is replaced", [sentence], "Backup")
        return path

    async def _offer_copy(self, path: Path, cause: str) -> None:
        message = f"{cause} Every edit is saved at once, so the studio can work only on a copy elsewhere."
        if not await agrees(self._window, "The project cannot be written to", message, "Open a copy…"):
            return
        if target := await self._ask_path("Open a copy", f"{path.stem} copy", path):
            if target.resolve() == path.resolve():
                raise StudioError(f"{path.name}: this is the project itself. Give the copy another name.")
            with busy(self._window, f"Saving {target.name}…", is_slow=_is_large(path)):
                _copy_unopened(path, target)
            self.open(target)

    async def _ask_new(self) -> None:
        if path := await self._ask_path("New project", "My world"):
            if self.is_open(path):
                raise StudioError(f"{path.name}: this is the open project. Give the new one another name.")
            self._switch(path, Project.create, "The project was not made")

    async def _ask_open(self) -> None:
        filters = f"{_KIND} (*{PROJECT_ENDING});;All files (*)"
        for path in await ask_files(self._window, "Open a project", filters):
            settings.note_folder_of(path)
            self.open(path)


def _is_unwritable(path: Path, error: StudioError) -> bool:
    is_readable = path.is_file() and os.access(path, os.R_OK)
    return is_readable and (isinstance(error, StorageError) or not os.access(path.parent, os.W_OK))


def _copy_unopened(path: Path, target: Path) -> None:
    with ProjectLock(target), explained(path), closing(connect(path, mode="ro")) as source:
        copy_database(source, target)


def _is_large(path: Path) -> bool:
    try:
        return path.stat().st_size > _LARGE_BYTES
    except OSError:  # opening it will say why
        return False
