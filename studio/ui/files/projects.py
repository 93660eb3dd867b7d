"""Making, opening and copying projects."""

from collections.abc import Callable, Sequence
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.locations import data_folder
from studio.lore.errors import StudioError
from studio.lore.record import Record
from studio.project.database import explained
from studio.project.detect import PROJECT_ENDING
from studio.project.project import Project
from studio.ui.settings import Settings
from studio.ui.tasks import Tasks
from studio.ui.widgets.dialogs import ask_files, ask_save_path, show_error
from studio.workflows.sample import SAMPLE_NAME, sample_records
from studio.workflows.wording import unused_name

_KIND = "Lore Studio projects"


class Projects:
    """The open project is given up only once the next one has opened."""

    def __init__(self, window: QWidget, settings: Settings, adopt: Callable[[Project], None]) -> None:
        self.current: Project | None = None
        self.tasks = Tasks(lambda message: show_error(window, "That did not work", message))
        self._window, self._settings, self._adopt = window, settings, adopt

    def open(self, path: Path) -> bool:
        if self._is_open(path):
            return True
        return self._switch(lambda: Project(path), "The project was not opened")

    def open_last(self) -> bool:
        """The sample, on the first launch. A project that has gone is not silently passed over."""
        recent = self._settings.recent_projects()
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
        self.tasks.start(self._ask_copy())

    def _is_open(self, path: Path) -> bool:
        return self.current is not None and self.current.path.resolve() == path.resolve()

    def _create_in_data_folder(self, path: Path, records: Sequence[Record]) -> bool:
        def create() -> Project:
            with explained(path):
                path.parent.mkdir(parents=True, exist_ok=True)
            return Project.create(path, records)

        return self._switch(create, "The project was not made")

    def _switch(self, opener: Callable[[], Project], failure: str) -> bool:
        try:
            self.current = opener()
        except StudioError as error:
            show_error(self._window, failure, str(error))
            return False
        self._settings.note_project(self.current.path)
        self._adopt(self.current)
        return True

    async def _ask_new(self) -> None:
        suggestion = self._settings.last_folder() / f"My world{PROJECT_ENDING}"
        if path := await ask_save_path(self._window, "New project", suggestion, _KIND):
            self._settings.note_folder_of(path)
            if self._is_open(path):
                raise StudioError(f"{path.name}: this is the open project. Give the new one another name.")
            self._switch(lambda: Project.create(path), "The project was not made")

    async def _ask_open(self) -> None:
        filters = f"{_KIND} (*{PROJECT_ENDING});;All files (*)"
        for path in await ask_files(self._window, "Open a project", self._settings.last_folder(), filters):
            self._settings.note_folder_of(path)
            self.open(path)

    async def _ask_copy(self) -> None:
        if project := self.current:
            suggestion = self._settings.last_folder() / f"{project.path.stem} copy{PROJECT_ENDING}"
            if path := await ask_save_path(self._window, "Save a copy", suggestion, _KIND):
                self._settings.note_folder_of(path)
                project.save_copy(path)
