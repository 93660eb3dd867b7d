"""Waits for slow work: on another thread with progress and Cancel, or else behind a word on why."""

import asyncio
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from typing import TypeVar

import shiboken6
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication, QDialogButtonBox, QProgressBar, QWidget

from studio.common.progress import Cancelled, Progress
from studio.ui.widgets.basics import ElidedLabel, frame, label, row
from studio.ui.widgets.dialogs import Dialog
from studio.ui.widgets.empty_state import IconBadge

T = TypeVar("T")

UNNOTICED_SECONDS = 0.4


class WaitingDialog(Dialog):
    """Shows a Progress, and cancels it on request. The dialog is modal, so the user cannot edit meanwhile."""

    def __init__(self, parent: QWidget, title: str, progress: Progress, *, can_cancel: bool = True) -> None:
        super().__init__(parent, title, 420)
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
            self._progress.cancelled.set()
            super().reject()

    def _show_progress(self) -> None:
        sentence, done, total = self._progress.state
        self.status.setText(sentence)
        self.bar.setRange(0, total)
        self.bar.setValue(done)


@contextmanager
def waiting_dialog(
    parent: QWidget, title: str, progress: Progress, *, can_cancel: bool = True
) -> Iterator[WaitingDialog]:
    dialog = WaitingDialog(parent, title, progress, can_cancel=can_cancel)
    dialog.present()
    try:
        yield dialog
    finally:
        if shiboken6.isValid(dialog):
            dialog.accept()


async def watch(
    parent: QWidget,
    title: str,
    progress: Progress,
    job: Callable[[], T],
    *,
    can_cancel: bool = True,
    delay: float = 0,
) -> T:
    """Runs the job on a thread, with a dialog after `delay` seconds. Cancel raises Cancelled at once."""
    answer = asyncio.wrap_future(on_own_thread(job, is_expendable=can_cancel))
    return await watch_future(parent, title, progress, answer, can_cancel=can_cancel, delay=delay)


async def watch_future(
    parent: QWidget,
    title: str,
    progress: Progress,
    answer: asyncio.Future[T],
    *,
    can_cancel: bool = True,
    delay: float = 0,
) -> T:
    """Does the same for work that has started already."""
    try:
        if delay and (await asyncio.wait([answer], timeout=delay))[0]:
            return answer.result()
        with waiting_dialog(parent, title, progress, can_cancel=can_cancel) as dialog:
            dialog.rejected.connect(answer.cancel)
            return await answer
    except asyncio.CancelledError:
        if progress.cancelled.is_set():
            raise Cancelled from None
        progress.cancelled.set()  # the project has closed
        answer.cancel()
        raise


async def watch_if_slow(parent: QWidget, sentence: str, job: Callable[[], T]) -> T:
    """Runs a job that changes nothing, and is usually over before a dialog could be read."""
    return await watch(parent, "One moment", Progress(sentence), job, delay=UNNOTICED_SECONDS)


def on_own_thread(job: Callable[[], T], *, is_expendable: bool) -> Future[T]:
    """Starts the job on a new thread, since a pool's thread would delay quitting until the job ended."""
    outcome: Future[T] = Future()

    def work() -> None:
        if outcome.set_running_or_notify_cancel():
            try:
                outcome.set_result(job())
            except Exception as error:
                outcome.set_exception(error)

    threading.Thread(target=work, name="watched", daemon=is_expendable).start()
    return outcome


@contextmanager
def busy(near: QWidget, sentence: str, *, is_slow: bool) -> Iterator[None]:
    """Says why the window stands still, for work that only its own thread can do."""
    if not is_slow:
        yield
        return
    window = QApplication.activeModalWidget() or near.window()
    parts = (IconBadge("hourglass", 22, "accent"), label(sentence, "strong"))
    notice = frame(row(*parts, spacing=10, margins=(20, 16, 24, 16)), "busy")
    notice.setParent(window)
    notice.adjustSize()
    notice.move(window.rect().center() - notice.rect().center())
    notice.show()
    QApplication.setOverrideCursor(Qt.CursorShape.WaitCursor)
    notice.repaint()  # no event is handled until the work is over
    try:
        yield
    finally:
        QApplication.restoreOverrideCursor()
        notice.hide()
        notice.deleteLater()
