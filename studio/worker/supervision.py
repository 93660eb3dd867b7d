"""The worker's half of the watch on regexes, on cancelling, and on its parent's life."""

import faulthandler
import math
import multiprocessing
import os
import re
import threading
import time
from collections.abc import Callable, Iterator, Set
from dataclasses import dataclass
from functools import lru_cache

from studio.common.progress import Cancelled
from studio.engine.javascript.regex import parse_regex
from studio.engine.javascript.regex_risk import Risk, risk_of
from studio.engine.javascript.runaway import RUNAWAYS, Provoker, Verdict
from studio.engine.javascript.values import key_texts, trim
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.io.json_text import objects_in, text_at
from studio.formats.sillytavern.generation_settings import PRESET_SCRIPTS, SCRIPTS
from studio.formats.sillytavern.regex_scripts import as_regex_key, card_scripts
from studio.lore import fields
from studio.worker.protocol import Signals, fingerprint

# Each regex that is stopped costs a new process. After this many, a risky one must first pass on short texts.
_STOPPED_BEFORE_PROVOKING = 2
# After this many, none of that risk is tried.
_MOST_STOPPED = {Risk.HIGH: 3, Risk.LOW: 4, Risk.NONE: 6}
_MACRO = re.compile(r"\{\{|<(user|bot|char|group|charifnotgroup)>", re.IGNORECASE)


class RegexLimit:
    """Only the stopped regexes that the request still has count, so repairing them removes the limit."""

    def __init__(self, request: ReplayRequest, set_aside: Set[int], runtime: Runtime) -> None:
        keys = set(_regex_keys(request)) if set_aside else set()
        # What such a key was stopped as is known only once its macros are expanded.
        has_macros = any(map(_MACRO.search, keys))
        self._stopped = len(set_aside if has_macros else set_aside & set(map(fingerprint, keys)))
        self._provoker = Provoker(runtime)

    def is_too_risky(self, key: str) -> bool:
        return self._stopped > 0 and self._stopped >= _MOST_STOPPED[risk_of(key)]

    def is_untried(self, key: str) -> bool:
        if self.is_too_risky(key):
            return True
        if self._stopped < _STOPPED_BEFORE_PROVOKING or risk_of(key) is not Risk.HIGH:
            return False
        regex = parse_regex(key)
        return regex is None or self._provoker.judge_regex(key, regex) is not Verdict.SOUND


def _regex_keys(request: ReplayRequest) -> Iterator[str]:
    for entry in (entry for bound in request.books for entry in bound.lorebook.entries):
        for name in (fields.KEYS.name, fields.SECONDARY_KEYS.name):
            yield from (trim(key) for key in key_texts(entry.values, name) if "/" in key)
    scripts = [each for held in (SCRIPTS, PRESET_SCRIPTS) for each in objects_in(request.profile.get(held))]
    scripts += [each for card in request.cards for each in card_scripts(card)]
    yield from (as_regex_key(text_at(each, "findRegex")) for each in scripts if not each.get("disabled"))


_TURN_SECONDS = 0.015  # for which a background job runs before it lets others in
_HEARTBEAT_SECONDS = 0.25
_ABANDONED_SECONDS = 2  # well after a living parent would have stepped in
# Runs that are slow, but too short to be stopped, add up. These are processor time.
_QUICK_SECONDS = 0.001
_SECONDS_PER_CHARACTER = 0.000_005
_ALL_SLOW_SECONDS = 1

_fingerprint = lru_cache(maxsize=20_000)(fingerprint)


@dataclass(eq=False)
class RunningJob:
    number: int = 0
    is_background: bool = False
    can_stop: bool = False
    is_untried: Callable[[str], bool] = lambda _: False
    slow_seconds: float = 0


class SupervisedRuntime(Runtime):
    """This runtime watches regexes, stops or pauses its job, and ends the process when the parent is gone.

    A running regex holds the GIL, so no Python thread could do that in time. faulthandler's timer needs no
    GIL on any system: it is armed before a regex runs, and each heartbeat puts it back.
    """

    def __init__(
        self, signals: Signals, set_aside: frozenset[int], wait_for_turn: Callable[[RunningJob, object], None]
    ) -> None:
        super().__init__()
        self._signals, self._set_aside, self._wait_for_turn = signals, set_aside, wait_for_turn
        self._shared_memos, self._background_memos = self._memos, self._memos.copy()
        self._job = RunningJob()
        self._slow_after = self._turn_ends = 0.0
        self._timer_lock = threading.Lock()
        self._is_armed = False
        self._nowhere = os.open(os.devnull, os.O_WRONLY)
        threading.Thread(target=self._beat, daemon=True).start()

    def switch_to(self, job: RunningJob) -> None:
        self._job, self._turn_ends = job, time.perf_counter() + _TURN_SECONDS
        self._memos = self._background_memos if job.is_background else self._shared_memos

    def pause(self, partial: object = None) -> None:
        job = self._job
        self._wait_for_turn(job, partial)
        self.switch_to(job)
        self.checkpoint()

    def run_to_the_end(self) -> None:
        self._job.can_stop = False

    def forget(self) -> None:
        """Clears the memos, except which regexes run away, since that takes long to find out again."""
        runaways = self.memo(RUNAWAYS)
        super().forget()
        self.memo(RUNAWAYS).update(runaways)

    def forget_everywhere(self) -> None:
        """Also clears the memos of the other kind of job."""
        self._shared_memos.clear()
        self._background_memos.clear()

    def checkpoint(self) -> None:
        if self._job.can_stop and self._signals.cancelled_job == self._job.number:
            raise Cancelled
        if self._job.is_background and time.perf_counter() > self._turn_ends:
            self.pause()

    def is_timed_out(self, regex_key: str) -> bool:
        return _fingerprint(regex_key) in self._set_aside

    def limit_regexes(self, request: ReplayRequest, *, provokes_regexes: bool) -> None:
        limit = RegexLimit(request, self._set_aside, self)
        self._job.is_untried = limit.is_too_risky if provokes_regexes else limit.is_untried
        self._job.slow_seconds = 0

    def is_untried(self, regex_key: str) -> bool:
        return self._job.is_untried(regex_key)

    def enter_regex(self, regex_key: str, length: float = math.inf) -> None:
        self.checkpoint()
        self._slow_after = time.thread_time() + _QUICK_SECONDS + length * _SECONDS_PER_CHARACTER
        with self._timer_lock:
            self._signals.regex_runs += 1
            self._signals.regex = _fingerprint(regex_key)
            if not self._is_armed:
                self._arm()

    def leave_regex(self) -> None:
        self._job.slow_seconds += max(time.thread_time() - self._slow_after, 0)
        if self._job.slow_seconds > _ALL_SLOW_SECONDS:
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
