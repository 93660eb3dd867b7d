"""Waiting for work on another thread, with progress and a way out."""

import asyncio
import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

import shiboken6
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QDialogButtonBox, QProgressBar, QWidget

from studio.common.progress import Cancelled, Progress
from studio.ui.widgets.basics import ElidedLabel
from studio.ui.widgets.dialogs import Dialog

T = TypeVar("T")

PATIENCE_SECONDS = 0.4


class WaitingDialog(Dialog):
    """Being modal, it also keeps the project still."""

    def __init__(
        self,
        parent: QWidget,
        title: str,
        state: Callable[[], tuple[str, int, int]],
        *,
        can_cancel: bool = True,
    ) -> None:
        """`state` gives a sentence, the steps done, and the steps in all or 0."""
        super().__init__(parent, title, 420)
        self._state, self._can_cancel = state, can_cancel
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
        sentence, done, total = self._state()
        self.status.setText(sentence)
        self.bar.setRange(0, total)
        self.bar.setValue(done)


async def watch(
    parent: QWidget,
    title: str,
    progress: Progress,
    job: Callable[[], T],
    *,
    can_cancel: bool = True,
    slow_timer: float = 0,
) -> T:
    """Raises Cancelled at once, even if the job cannot stop. The dialog opens after `patience` seconds."""
    answer = _on_own_thread(job, is_expendable=can_cancel)
    dialog = None
    try:
        if slow_timer:
            await asyncio.wait([answer], timeout=slow_timer)
        if not answer.done():
            dialog = WaitingDialog(parent, title, lambda: progress.state, can_cancel=can_cancel)
            dialog.rejected.connect(progress.cancelled.set)
            dialog.rejected.connect(answer.cancel)
            dialog.present()
        return await answer
    except asyncio.CancelledError:
        if progress.cancelled.is_set():
            raise Cancelled("Cancelled.") from None
        progress.cancelled.set()  # the project has closed
        answer.cancel()
        raise
    finally:
        if dialog is not None and shiboken6.isValid(dialog):
            dialog.accept()


async def watch_if_slow(parent: QWidget, sentence: str, job: Callable[[], T]) -> T:
    """For a job that changes nothing, and is mostly over before a dialog could be read."""
    progress = Progress()
    progress.step(sentence)
    return await watch(parent, "One moment", progress, job, slow_timer=PATIENCE_SECONDS)


def _on_own_thread(job: Callable[[], T], *, is_expendable: bool) -> asyncio.Future[T]:
    """A pool's thread would hold up quitting until the job had ended."""
    outcome: Future[T] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

    answer = asyncio.wrap_future(outcome)
    threading.Thread(target=work, name="watched", daemon=is_expendable).start()
    return answer
