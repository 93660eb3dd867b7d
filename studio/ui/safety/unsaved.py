"""Shows edits that are not on disk, and asks before they are left behind."""

from enum import Enum
from typing import TYPE_CHECKING

from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QFrame

from studio.ui.core.session import Session
from studio.ui.widgets.basics import Handler, label, link_button, restyle, row
from studio.ui.widgets.dialogs import ask_choice
from studio.ui.widgets.empty_state import IconBadge

_RETRY_MS = 5000


class UnsavedBar(QFrame):
    copy_wanted = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session = session
        self.text = label(wrap=True)
        self.retries = QTimer(self, interval=_RETRY_MS)
        self.retries.timeout.connect(session.retry)
        parts = (
            IconBadge("warning-octagon", 18, "danger"),
            self.text,
            link_button("Try again", session.retry),
            link_button("Save a copy…", self.copy_wanted.emit),
        )
        self.setLayout(row(*parts, margins=(14, 4, 8, 4), grow=self.text))
        restyle(self, "look", "error")
        self.hide()
        session.saved_changed.connect(self._refresh)

    def _refresh(self) -> None:
        cause = self._session.project.unsaved.cause
        self.text.setText(f"Not saved. {cause} Your edits are kept in this window until they can be saved.")
        self.setVisible(not self._session.is_saved)
        if self._session.is_saved:
            self.retries.stop()
        else:
            self.retries.start()


if TYPE_CHECKING:
    from studio.ui.shell.main_window import MainWindow


class Answer(Enum):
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
            answer = await ask_choice(
                self._window, "Some edits are not saved", message, Answer.COPY, Answer.RETRY, Answer.DISCARD
            )
        finally:
            self._is_asking = False
        if answer is Answer.RETRY:
            resume()
        elif answer is Answer.DISCARD or (answer is Answer.COPY and await self._window.projects.save_copy()):
            self._waive_for(resume)

    def _waive_for(self, leave: Handler) -> None:
        self._is_waived = True
        try:
            leave()
        finally:
            self._is_waived = False
