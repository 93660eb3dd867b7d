"""Work that a view does beside the live replay, and only while it is on show."""

import asyncio
import threading
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.worker.client import Cancelled, Worker

T = TypeVar("T")


class SideJob(QObject):
    """Runs `work` after each replay, and whenever the view is shown.

    It is stopped at any `await` by an edit, or when the view is hidden. So it should keep what it has found
    and skip that the next time; `outdated` says when to forget it.
    """

    outdated = Signal()
    hidden = Signal()
    failed = Signal(str)

    def __init__(
        self,
        view: QWidget,
        session: Session,
        engine: LiveResults,
        work: Callable[[], Coroutine[Any, Any, None]],
    ) -> None:
        super().__init__(view)
        self._view, self._tasks, self._work = view, session.tasks, work
        self._background, self._replays = engine.background, engine.replays
        self._task: asyncio.Task[None] | None = None
        self._lock = threading.Lock()
        self._run = 0
        self._has_worker = False
        engine.replays.replayed.connect(self.start_afresh)
        view.installEventFilter(self)

    def start_afresh(self) -> None:
        self.outdated.emit()
        self.resume()

    def resume(self) -> None:
        self.stop()
        if self._view.isVisible() and self._replays.is_current:  # otherwise the replay's end brings us back
            self._task = self._tasks.start(self._attempt())

    def stop(self) -> None:
        with self._lock:
            self._run += 1
            if self._has_worker:  # never someone else's call
                self._background.interrupt()
        if self._task:
            self._task.cancel()

    async def call(self, step: Callable[[Worker], T]) -> T:
        """One slice of the work. Others get their turn at the worker between slices."""
        run = self._run

        def guarded(worker: Worker) -> T:
            with self._lock:
                if run != self._run or not self._replays.is_current:
                    raise Cancelled
                self._has_worker = True
            try:
                return step(worker)
            finally:
                with self._lock:
                    self._has_worker = False

        answer = await self._background.call(guarded)
        if not self._replays.is_current:
            raise Cancelled
        return answer

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.resume()
        elif event.type() == QEvent.Type.Hide:
            self.stop()
            self.hidden.emit()
        return False

    async def _attempt(self) -> None:
        while self._replays.is_current:
            try:
                await self._work()
            except Cancelled:
                continue  # unless an edit did it, the interruption was meant for another
            except StudioError as error:
                self.failed.emit(str(error))
            return
