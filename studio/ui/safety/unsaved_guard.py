"""Nobody leaves a project with unsaved edits unasked."""

from typing import TYPE_CHECKING

from studio.ui.widgets.basics import Handler
from studio.ui.widgets.dialogs import ask_choice

if TYPE_CHECKING:
    from studio.ui.main_window import MainWindow

COPY, RETRY, DISCARD = "Save a copy…", "Try again", "Discard the edits"


class UnsavedGuard:
    def __init__(self, window: "MainWindow") -> None:
        self._window = window
        self._is_waived = self._is_asking = False

    def may_leave(self, resume: Handler) -> bool:
        """If not, the user is asked, and `resume` is called once the edits are saved or given up."""
        bench = self._window.bench
        if bench is None or self._is_waived:
            return True
        bench.finish_editing()
        if bench.session.retry():
            return True
        if not self._is_asking:
            self._is_asking = True
            self._window.projects.tasks.start(self._ask(bench.session.project.unsaved.cause, resume))
        return False

    def move_to_copy(self) -> None:
        self._window.projects.tasks.start(self._move_to_copy())

    async def _move_to_copy(self) -> None:
        projects = self._window.projects
        if path := await projects.save_copy():
            self._waive_for(lambda: projects.open(path))

    async def _ask(self, cause: str, resume: Handler) -> None:
        message = f"{cause} Your latest edits are only in this window. A copy saved elsewhere will hold them."
        try:
            answer = await ask_choice(self._window, "Some edits are not saved", message, COPY, RETRY, DISCARD)
        finally:
            self._is_asking = False
        if answer == RETRY:
            resume()
        elif answer == DISCARD or (answer == COPY and await self._window.projects.save_copy()):
            self._waive_for(resume)

    def _waive_for(self, leave: Handler) -> None:
        self._is_waived = True
        try:
            leave()
        finally:
            self._is_waived = False
