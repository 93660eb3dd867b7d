"""Provokes a regex with text made to fit its own repeats, a little longer each time."""

import math
import string
import time
from collections.abc import Iterator
from enum import Enum, auto
from itertools import product

from regress import Regex, RegressError

from studio.engine.javascript.regex import JsRegex
from studio.engine.javascript.regex_risk import Risk, risk_of
from studio.engine.javascript.regex_syntax import Token, tokens
from studio.engine.keys import LoadedKey
from studio.engine.runtime import Runtime

RUNAWAYS = "runaways"  # the name of the runtime's memo

# Of processor time, so that a busy computer condemns nothing. A sound regex takes a thousandth of it.
_TOO_LONG_SECONDS = 0.04
# From here on, a time that doubles with two small steps in a row is proof enough.
_MEASURABLE_SECONDS = 0.00004
_ALL_FAILURES_SECONDS = 2
# Small steps while the time can still double with each, so that the last try stays short of the watchdog.
_LAST_SMALL_STEP = 48
_REPEATS = (*range(4, _LAST_SMALL_STEP, 2), 56, 68, 84, 104, 130, 160, 200, 250, 310, 390, 480)
_MOST_INPUTS = 40
_ENDINGS = ("!\x02", "\n\x02")
_CANDIDATES = "q1 " + string.printable + "éя龍"


class Verdict(Enum):
    SOUND = auto()
    RUNAWAY = auto()
    UNTRIED = auto()


class Provoker:
    """One serves a whole check or replay. The regexes that fail share one limit of time."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        # By key: the seconds that it took to fail, or 0. They count again, so that a second run ends alike.
        self._known: dict[str, float] = runtime.memo(RUNAWAYS)
        self._counted: set[str] = set()
        self._spent = 0.0

    def judge(self, key: LoadedKey) -> Verdict:
        if key.regex is None:
            return Verdict.UNTRIED if key.is_untried else Verdict.RUNAWAY
        return self.judge_regex(key.text, key.regex)

    def judge_regex(self, key: str, regex: JsRegex) -> Verdict:
        if key not in self._counted:
            if self._spent > _ALL_FAILURES_SECONDS:
                return Verdict.UNTRIED if risk_of(key) is Risk.HIGH else Verdict.SOUND
            if key not in self._known:
                self._known[key] = self._seconds_to_fail(key, regex)
            self._counted.add(key)
            self._spent += self._known[key]
        return Verdict.RUNAWAY if self._known[key] else Verdict.SOUND

    def _seconds_to_fail(self, key: str, regex: JsRegex) -> float:
        started = time.thread_time()
        inputs = list(dict.fromkeys(_inputs(tokens(key[1 : key.rindex("/")]))))[:_MOST_INPUTS]
        for (lead, unit), ending in product(inputs, _ENDINGS):
            doublings, last = 0, math.inf
            for repeats in (each for each in _REPEATS if len(unit) * each <= _REPEATS[-1]):
                seconds = self._time(key, regex, lead + unit * repeats + ending)
                is_doubled = repeats <= _LAST_SMALL_STEP and seconds > 2 * last > 2 * _MEASURABLE_SECONDS
                doublings, last = doublings + 1 if is_doubled else 0, seconds
                if seconds > _TOO_LONG_SECONDS or doublings == 2:
                    return max(time.thread_time() - started, seconds)
        return 0

    def _time(self, key: str, regex: JsRegex, text: str) -> float:
        self._runtime.enter_regex(key)
        try:
            started = time.thread_time()
            regex.find(text)
            return time.thread_time() - started
        finally:
            self._runtime.leave_regex()


def _inputs(parts: list[Token]) -> Iterator[tuple[str, str]]:
    """Yields text that leads up to a repeat, and text that the repeat may be able to match in many ways."""
    many_repeats = sum(map(_repeats, parts)) >= 3
    open_groups: list[tuple[str, list[str]]] = [("", [""])]  # each one's kind, and a sample of each branch
    for part, following in zip(parts, [*parts[1:], ("", "")], strict=True):
        kind, text = part
        sample, units = "", []
        if kind in ("group", "negative"):
            open_groups.append((kind, [""]))
        elif kind == "bar":
            open_groups[-1][1].append("")
        elif kind == "close" and len(open_groups) > 1:
            opened_as, branches = open_groups.pop()
            sample = branches[0] if opened_as == "group" else ""
            units = [*branches, "".join(branches), *"".join(branches)]
        elif kind not in ("optional", "repeat"):
            sample = _sample(kind, text)
            units = [sample] if many_repeats else []
        if _repeats(following):
            lead = "".join(branches[-1] for _, branches in open_groups)
            yield from ((lead, unit) for unit in units if unit)
        open_groups[-1][1][-1] += sample


def _repeats(part: Token) -> bool:
    return part[0] in ("optional", "repeat") and part[1][0] != "?"


def _sample(kind: str, text: str) -> str:
    if kind in ("plain", "escaped"):
        return text[-1]
    if text in ("^", "$", r"\b", r"\B"):
        return ""
    try:
        atom = Regex(text, "u" if text[:2] in (r"\p", r"\P") else "")
        return next((each for each in _CANDIDATES + text if atom.find(each)), "")
    except (RegressError, UnicodeError):  # such as a back-reference
        return ""
