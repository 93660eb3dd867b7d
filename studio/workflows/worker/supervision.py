"""The worker's half of the watch on regexes, on cancelling, and on its parent's life."""

import faulthandler
import multiprocessing
import os
import threading
from functools import lru_cache

from studio.activation.runtime import Runtime
from studio.workflows.worker.signals import Signals, fingerprint

_HEARTBEAT_SECONDS = 0.25
_ABANDONED_SECONDS = 2  # well after a living parent would have stepped in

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
        self._timer_lock = threading.Lock()
        self._is_armed = False
        self._nowhere = os.open(os.devnull, os.O_WRONLY)
        threading.Thread(target=self._beat, daemon=True).start()

    def checkpoint(self) -> None:
        if self.is_cancellable and self._signals.cancelled:
            raise ReplayCancelledError

    def is_set_aside(self, regex_key: str) -> bool:
        return _fingerprint(regex_key) in self._set_aside

    def enter_regex(self, regex_key: str) -> None:
        self.checkpoint()
        with self._timer_lock:
            self._signals.regex_runs += 1
            self._signals.regex = _fingerprint(regex_key)
            if not self._is_armed:
                self._arm()

    def leave_regex(self) -> None:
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
