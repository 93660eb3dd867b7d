"""Runs the coroutines that belong to a part of the window, and ends them with it."""

import asyncio
import sys
from collections.abc import Callable, Coroutine
from typing import Any, TypeVar

from studio.common.errors import StudioError
from studio.common.progress import Cancelled

T = TypeVar("T")


class Tasks:
    def __init__(self, report: Callable[[str], None]) -> None:
        self._report = report
        self._running: set[asyncio.Task[object]] = set()

    @property
    def are_idle(self) -> bool:
        return not self._running

    def start(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.get_event_loop().create_task(work)
        self._running.add(task)
        task.add_done_callback(self._finished)
        return task

    def cancel_all(self) -> None:
        for task in self._running:
            task.cancel()

    def _finished(self, task: asyncio.Task[object]) -> None:
        self._running.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, Cancelled):  # by the user, who needs no telling
            return
        if isinstance(error, StudioError):
            self._report(str(error))
        elif error is not None:
            sys.excepthook(type(error), error, error.__traceback__)
