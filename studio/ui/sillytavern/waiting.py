"""Waiting for an install, with progress and a way out."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialogButtonBox, QProgressBar, QWidget

from studio.services.progress import Cancelled, Progress
from studio.ui.widgets.basics import ElidedLabel
from studio.ui.widgets.dialogs import Dialog

T = TypeVar("T")


class WaitingDialog(Dialog):
    """Being modal, it also keeps the project still."""

    def __init__(self, parent: QWidget, progress: Progress, *, can_cancel: bool) -> None:
        super().__init__(parent, "SillyTavern", 420)
        self._progress, self._can_cancel = progress, can_cancel
        self.status = ElidedLabel()
        self.bar = QProgressBar(textVisible=False)
        self.bar.setAccessibleName("Progress")
        cancel = self.buttons.addButton("Cancel", QDialogButtonBox.ButtonRole.RejectRole)
        cancel.setAutoDefault(False)
        cancel.setEnabled(can_cancel)
        self.fill(self.status, self.bar)
        timer = QTimer(self, interval=80)
        timer.timeout.connect(self._show_progress)
        timer.start()
        self._show_progress()

    def reject(self) -> None:
        if self._can_cancel:
            super().reject()

    def _show_progress(self) -> None:
        sentence, done, total = self._progress.state
        self.status.setText(sentence or "Connecting…")
        self.bar.setRange(0, total)
        self.bar.setValue(done)


async def wait_for(
    parent: QWidget, progress: Progress, job: Callable[[], T], *, can_cancel: bool = True
) -> T:
    """Raises Cancelled at once, even while the job still waits for a silent server."""
    outcome: Future[T] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

    answer = asyncio.wrap_future(outcome)
    dialog = WaitingDialog(parent, progress, can_cancel=can_cancel)
    dialog.rejected.connect(progress.cancelled.set)
    dialog.rejected.connect(answer.cancel)
    dialog.present()
    # A pool's thread would hold up quitting until the server timed out.
    threading.Thread(target=work, name="sillytavern", daemon=can_cancel).start()
    try:
        return await answer
    except asyncio.CancelledError:
        if progress.cancelled.is_set():
            raise Cancelled("Cancelled.") from None
        progress.cancelled.set()  # the project has closed
        raise
    finally:
        if shiboken6.isValid(dialog):
            dialog.accept()
