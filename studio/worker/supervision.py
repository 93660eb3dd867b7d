"""The worker's half of the watch on regexes, on cancelling, and on its parent's life."""

import faulthandler
import math
import multiprocessing
import os
import threading
import time
from functools import lru_cache

from studio.checks.lore.runaway import RUNAWAYS
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.worker.regex_limit import RegexLimit
from studio.worker.signals import Signals, fingerprint

_HEARTBEAT_SECONDS = 0.25
_ABANDONED_SECONDS = 2  # well after a living parent would have stepped in
# Runs that are slow, but too short to be stopped, add up. These are processor time.
_QUICK_SECONDS = 0.001
_SECONDS_PER_CHARACTER = 0.000_005
_ALL_SLOW_SECONDS = 1

_fingerprint = lru_cache(maxsize=20_000)(fingerprint)


class ReplayCancelledError(Exception):
    pass


class SupervisedRuntime(Runtime):
    """Ends the process when its parent is gone.

    A running regex holds the GIL, so no Python thread could do that in time. faulthandler's timer needs no
    GIL on any system: it is armed before a regex runs, and each heartbeat puts it back.
    """

    def __init__(self, signals: Signals, set_aside: frozenset[int]) -> None:
        super().__init__()
        self.is_cancellable = False
        self._signals = signals
        self._set_aside = set_aside
        self._limit: RegexLimit | None = None
        self._slow_after = self._slow_seconds = 0.0
        self._timer_lock = threading.Lock()
        self._is_armed = False
        self._nowhere = os.open(os.devnull, os.O_WRONLY)
        threading.Thread(target=self._beat, daemon=True).start()

    def forget(self) -> None:
        """But not which regexes run away, which takes long to find out again."""
        runaways = self.memo(RUNAWAYS)
        super().forget()
        self.memo(RUNAWAYS).update(runaways)

    def checkpoint(self) -> None:
        if self.is_cancellable and self._signals.cancelled:
            raise ReplayCancelledError

    def is_timed_out(self, regex_key: str) -> bool:
        return _fingerprint(regex_key) in self._set_aside

    def begin(self, request: ReplayRequest) -> RegexLimit:
        """Called before each piece of work on a request."""
        self._limit = RegexLimit(request, self._set_aside, self)
        self.forgive_slow_runs()
        return self._limit

    def forgive_slow_runs(self) -> None:
        self._slow_seconds = 0.0

    def is_untried(self, regex_key: str) -> bool:
        return self._limit is not None and self._limit.is_untried(regex_key)

    def enter_regex(self, regex_key: str, length: float = math.inf) -> None:
        self.checkpoint()
        self._slow_after = time.thread_time() + _QUICK_SECONDS + length * _SECONDS_PER_CHARACTER
        with self._timer_lock:
            self._signals.regex_runs += 1
            self._signals.regex = _fingerprint(regex_key)
            if not self._is_armed:
                self._arm()

    def leave_regex(self) -> None:
        self._slow_seconds += max(time.thread_time() - self._slow_after, 0)
        if self._slow_seconds > _ALL_SLOW_SECONDS:
            os._exit(0)  # the parent finds this regex running, and sets it aside like one that it stopped
        self._signals.regex = 0

    def _arm(self) -> None:
        faulthandler.dump_traceback_later(_ABANDONED_SECONDS, exit=True, file=self._nowhere)
        self._is_armed = True

    def _beat(self) -> None:
        parent = multiprocessing.parent_process()
        while parent and parent.is_alive():
            with self._timer_lock:
                if self._signals.regex:
                    self._arm()
                elif self._is_armed:
                    faulthandler.cancel_dump_traceback_later()
                    self._is_armed = False
            parent.join(_HEARTBEAT_SECONDS)
        os._exit(0)
