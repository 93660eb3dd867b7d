"""Making, opening and copying projects."""

import asyncio
import os
from collections.abc import Callable, Sequence
from contextlib import closing
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu, QWidget

from studio.common.errors import StudioError
from studio.common.locations import data_folder
from studio.lore.record import Record
from studio.project.database import DamagedProjectError, StorageError, connect, copy_database, explained
from studio.project.detect import PROJECT_ENDING
from studio.project.project import Project
from studio.project.safety.backups import keep_replaced
from studio.project.safety.lock import ProjectLock
from studio.ui import settings
from studio.ui.core.actions import ActionRegistry
from studio.ui.core.tasks import Tasks
from studio.ui.feature import Shell
from studio.ui.widgets.basics import Handler
from studio.ui.widgets.dialogs import agrees, ask_choice, ask_files, ask_save_path, show_details, show_error
from studio.ui.widgets.menus import add_action, menu_text
from studio.ui.widgets.waiting import busy
from studio.workflows.samples.sample import SAMPLE_NAME, sample_records
from studio.workflows.wording import unused_name

_KIND = "Lore Studio projects"
_LARGE_BYTES = 3_000_000  # some thousands of entries


class Answer(Enum):
    COPY, RETRY, DISCARD = "Save a copy…", "Try again", "Discard the edits"


class Projects(QObject):
    """The open project is given up only once the next one has opened, and its edits are saved or given up."""

    damage_found = Signal(object, str)  # the path of a project that did not open, and the cause

    def __init__(self, window: QWidget, show: Callable[[Project], Shell], show_welcome: Handler) -> None:
        super().__init__(window)
        self.shell: Shell | None = None
        self.tasks = Tasks(lambda message: show_error(window, "That did not work", message))
        self._window, self._show, self._show_welcome = window, show, show_welcome
        self._may_lose_edits = self._is_asking = False

    def add_actions(self, registry: ActionRegistry) -> None:
        registry.add("project.new", "&New project…", self.ask_new, "file-plus")
        registry.add(
            "project.open", "&Open a project…", self.ask_open, "folder-open", QKeySequence.StandardKey.Open
        )
        registry.add_live_menu("project.recent", "Open &recent", self._fill_recent)

    def open(self, path: Path) -> bool:
        return self.is_open(path) or self._switch(path, Project, "The project was not opened")

    def open_last(self) -> bool:
        """Opens the last project, or the sample on the first launch. A missing project is reported."""
        recent = settings.recent_projects()
        return self.open(recent[0]) if recent else self.open_sample()

    def open_sample(self) -> bool:
        """Opens the sample, which is made only once: it is the user's to change and to keep."""
        path = sample_path()
        return self.open(path) if path.exists() else self._create_in_data_folder(path, sample_records())

    def open_untitled(self) -> bool:
        name = unused_name("Untitled", (path.stem for path in data_folder().glob(f"*{PROJECT_ENDING}")))
        return self._create_in_data_folder(data_folder() / f"{name}{PROJECT_ENDING}", ())

    def ask_new(self) -> None:
        self.tasks.start(self._ask_new())

    def ask_open(self) -> None:
        self.tasks.start(self._ask_open())

    async def save_copy(self) -> Path | None:
        """Asks where to save a copy, which holds any edits that are not saved."""
        if self.shell is None:
            return None
        session, project = self.shell.session, self.shell.session.project
        if path := await self._ask_path("Save a copy", f"{project.path.stem} copy"):
            with busy(self._window, f"Saving {path.name}…", is_slow=_is_large(project.path)):
                has_history = project.save_copy(path)
            if not has_history:
                session.announce(f"Saved {path.name}, without the history, which is unreadable.")
        return path

    async def move_to_copy(self) -> None:
        if path := await self.save_copy():
            self._leave_unsaved(partial(self.open, path))

    def is_open(self, path: Path) -> bool:
        return self.shell is not None and self.shell.session.project.path.resolve() == path.resolve()

    def may_leave(self, resume: Handler) -> bool:
        """Tells whether all is saved. If not, it asks, and calls `resume` once that is settled."""
        if self.shell is None or self._may_lose_edits:
            return True
        self.shell.rest_focus()
        if self.shell.session.retry():
            return True
        if not self._is_asking:
            self._is_asking = True
            self.tasks.start(self._ask_about_unsaved(self.shell.session.project.unsaved.cause, resume))
        return False

    def shut_down(self, *, back_up: bool = True) -> None:
        """Closes the project without asking about unsaved edits."""
        if self.shell:
            self.shell.shut_down(back_up=back_up)
            self.shell = None

    def return_to_welcome(self, *, back_up: bool = True) -> None:
        self.shut_down(back_up=back_up)
        self._show_welcome()

    async def _ask_about_unsaved(self, cause: str, resume: Handler) -> None:
        message = f"{cause} Your latest edits are only in this window. A copy saved elsewhere will have them."
        try:
            answer = await ask_choice(self._window, "Some edits are not saved", message, *Answer)
        finally:
            self._is_asking = False
        if answer is Answer.RETRY:
            resume()
        elif answer is Answer.DISCARD or (answer is Answer.COPY and await self.save_copy()):
            self._leave_unsaved(resume)

    def _leave_unsaved(self, leave: Handler) -> None:
        self._may_lose_edits = True
        try:
            leave()
        finally:
            self._may_lose_edits = False

    def _fill_recent(self, menu: QMenu) -> None:
        for path in settings.recent_projects():
            add_action(
                menu, f"{menu_text(path.stem)}\t{menu_text(path.parent.name)}", partial(self.open, path)
            )
        menu.addSeparator()
        add_action(menu, "The sample project", self.open_sample)

    def _create_in_data_folder(self, path: Path, records: Sequence[Record]) -> bool:
        def create(path: Path) -> Project:
            with explained(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            return Project.create(path, records)

        return self._switch(path, create, f"No project could be made in {path.parent}")

    def _switch(self, path: Path, opener: Callable[[Path], Project], failure: str) -> bool:
        if not self.may_leave(partial(self._switch, path, opener, failure)):
            return False
        with busy(self._window, f"Opening {path.name}…", is_slow=_is_large(path)):
            return self._take_up(path, opener, failure)

    def _take_up(self, path: Path, opener: Callable[[Path], Project], failure: str) -> bool:
        try:
            project = opener(path)
        except DamagedProjectError as error:
            self.damage_found.emit(path, str(error))
            return False
        except StudioError as error:
            if opener is Project and _is_unwritable(path, error):
                self.tasks.start(self._offer_copy(path, str(error)))
            else:
                show_error(self._window, failure, str(error))
            return False
        settings.note_project(project.path)
        self.shut_down()
        self.shell = self._show(project)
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


def sample_path() -> Path:
    return data_folder() / f"{SAMPLE_NAME}{PROJECT_ENDING}"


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
