"""Long work in the worker, done a moment at a time so that other calls get their turn.

The work has a thread of its own only to keep its place: either it runs or the worker's main thread does.
"""

import gc
import math
import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

from studio.engine.runtime import Runtime

T = TypeVar("T")

_STEP_SECONDS = 0.015


class _AbandonedError(Exception):
    pass


class Stepper(Runtime, Generic[T]):
    """The work's runtime. Its memos outlast each piece of work; regexes stay under the worker's watch."""

    def __init__(self, supervisor: Runtime) -> None:
        super().__init__()
        self.result: T | None = None
        self._supervisor = supervisor
        self._is_untried: Callable[[str], bool] = supervisor.is_untried
        self._resumed, self._paused = threading.Semaphore(0), threading.Semaphore(0)
        self._deadline = 0.0
        self._is_running = self._is_abandoned = False
        self._error: Exception | None = None

    def begin(self, work: Callable[[Runtime], T], is_untried: Callable[[str], bool]) -> None:
        """Drops any work that is unfinished."""
        self._is_abandoned = True
        while self._is_running:
            self._run_until(0)
        self.result, self._error, self._is_abandoned, self._is_running = None, None, False, True
        self._is_untried = is_untried
        threading.Thread(target=self._work, args=(work,), daemon=True).start()

    def step(self) -> bool:
        """Whether the work is done."""
        if self._is_running:
            self._run_until(time.perf_counter() + _STEP_SECONDS)
        if self._error:
            raise self._error
        return not self._is_running

    def checkpoint(self) -> None:
        if time.perf_counter() > self._deadline:
            self._paused.release()
            self._wait()

    def is_timed_out(self, regex_key: str) -> bool:
        return self._supervisor.is_timed_out(regex_key)

    def is_untried(self, regex_key: str) -> bool:
        return self._is_untried(regex_key)

    def enter_regex(self, regex_key: str, length: float = math.inf) -> None:
        self.checkpoint()
        self._supervisor.enter_regex(regex_key, length)

    def leave_regex(self) -> None:
        self._supervisor.leave_regex()

    def _run_until(self, deadline: float) -> None:
        self._deadline = deadline
        gc.disable()  # a collection would count as the time of whichever regex was being tried
        self._resumed.release()
        self._paused.acquire()
        # What the work holds lives until its end, so collecting between steps would only hold up other calls.
        (gc.freeze if self._is_running else gc.unfreeze)()
        gc.enable()

    def _wait(self) -> None:
        self._resumed.acquire()
        if self._is_abandoned:
            raise _AbandonedError

    def _work(self, work: Callable[[Runtime], T]) -> None:
        try:
            self._wait()
            self.result = work(self)
        except Exception as error:
            self._error = error
        finally:
            self._is_running = False
            self._paused.release()
