"""Runs a coroutine again whenever its input changes, and cancels the run before."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import TypeVar

from PySide6.QtCore import QEvent, QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.common.errors import StudioError
from studio.ui.core.session import Session
from studio.ui.widgets.basics import delay

T = TypeVar("T")

_SLOW_MS = 500


class LatestJob(QObject):
    """`work` may be cancelled at any `await`, so the code after an `await` always belongs to the latest run.

    `show` receives its result once `is_current` is true, and `fail` the text of a StudioError. With `after`,
    it runs whenever that job has finished, and stops when that one starts again. With `while_visible`, it
    runs whenever that widget is shown, and stops when it is hidden.
    """

    stopped = Signal()
    finished = Signal()
    hidden = Signal()
    became_slow = Signal()

    def __init__(
        self,
        parent: QObject,
        session: Session,
        work: Callable[[], Awaitable[T]],
        show: Callable[[T], None] = lambda _: None,
        *,
        fail: Callable[[str], None] | None = None,
        delay_ms: int = 0,
        after: "LatestJob | None" = None,
        while_visible: QWidget | None = None,
    ) -> None:
        super().__init__(parent)
        self.is_current = self.is_slow = False
        self._tasks, self._work, self._show, self._fail = session.tasks, work, show, fail or session.report
        self._after, self._view = after, while_visible
        self._task: asyncio.Task[None] | None = None
        self._pause = delay(self, delay_ms, self._start)
        self._slow_timer = delay(self, _SLOW_MS, self._note_slowness)
        session.closing.connect(self.stop)
        if after:
            after.stopped.connect(self.stop)
            after.finished.connect(self.restart)
        if while_visible:
            while_visible.installEventFilter(self)

    @property
    def is_running(self) -> bool:
        return self._task is not None

    def restart(self, *, at_once: bool = False) -> None:
        self.stop()
        if (self._after and not self._after.is_current) or (self._view and not self._view.isVisible()):
            return
        if at_once or not self._pause.interval():
            self._start()
        else:
            self._pause.start()

    def stop(self) -> None:
        self.is_current = False
        self._pause.stop()
        self._slow_timer.stop()  # each run is timed anew, since steady typing is not slowness
        if self._task:
            self._task.cancel()
        self._task = None
        self.stopped.emit()

    def eventFilter(self, watched: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Show:
            self.restart()
        elif event.type() == QEvent.Type.Hide:
            self.stop()
            self.hidden.emit()
        return False

    def _start(self) -> None:
        self._slow_timer.start()
        self._task = self._tasks.start(self._run())

    async def _run(self) -> None:
        try:
            result = await self._work()
        except Exception as error:
            if self._task is asyncio.current_task():
                self._task, self.is_slow = None, False
                self.stop()
            if not isinstance(error, StudioError):
                raise
            self._fail(str(error))
            return
        if self._task is asyncio.current_task():  # or the work itself has restarted this job
            self._slow_timer.stop()
            self._task, self.is_current, self.is_slow = None, True, False
            self._show(result)
            if self.is_current:
                self.finished.emit()

    def _note_slowness(self) -> None:
        self.is_slow = True
        self.became_slow.emit()
