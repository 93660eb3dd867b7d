"""A button that asks the model, and cancels for as long as that takes."""

import asyncio
from collections.abc import Callable, Coroutine
from typing import Any

import shiboken6
from PySide6.QtCore import Signal
from PySide6.QtGui import QHideEvent
from PySide6.QtWidgets import QProgressBar, QWidget

from studio.common.errors import StudioError
from studio.ui.core.session import Session
from studio.ui.widgets.basics import button, row


class AskButton(QWidget):
    failed = Signal(str)

    def __init__(
        self,
        session: Session,
        text: str,
        work: Callable[[], Coroutine[Any, Any, None]],
        icon_name: str = "sparkle",
    ) -> None:
        super().__init__()
        self._session, self._text, self._work = session, text, work
        self._task: asyncio.Task[None] | None = None
        self.button = button(text, self.toggle, icon_name)
        self.progress = QProgressBar(textVisible=False, maximum=0)
        self.progress.setAccessibleName("Waiting for the model")
        self.progress.setFixedWidth(56)
        self.setLayout(row(self.progress, self.button))
        self.progress.hide()

    def toggle(self) -> None:
        if self._task:
            self.cancel()
        else:
            self._task = self._session.tasks.start(self._run())
            self._task.add_done_callback(self._finished)
            self._show_state()

    def cancel(self) -> None:
        if self._task:
            self._task.cancel()

    def hideEvent(self, event: QHideEvent) -> None:
        """Cancels the request when its purpose leaves the view, but not when the window is minimised."""
        if not event.spontaneous():
            self.cancel()

    async def _run(self) -> None:
        try:
            await self._work()
        except StudioError as error:
            self.failed.emit(str(error))

    def _finished(self, task: asyncio.Task[None]) -> None:
        self._task = None
        if shiboken6.isValid(self):
            self._show_state()

    def _show_state(self) -> None:
        self.button.setText("Stop" if self._task else self._text)
        self.progress.setVisible(self._task is not None)
