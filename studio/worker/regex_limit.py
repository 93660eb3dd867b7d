"""Limits a request's runaway regexes together: the more were stopped, the fewer others are tried."""

import re
from collections.abc import Iterator, Set

from studio.engine.javascript.regex import parse_regex
from studio.engine.javascript.regex_risk import Risk, risk_of
from studio.engine.javascript.runaway import Provoker, Verdict
from studio.engine.javascript.values import key_texts, trim
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.lore import fields
from studio.worker.protocol import fingerprint

# Each regex that is stopped costs a new process. After this many, a risky one must first pass on short texts.
_STOPPED_BEFORE_PROVOKING = 2
# After this many, none of that risk is tried.
_MOST_STOPPED = {Risk.HIGH: 3, Risk.LOW: 4, Risk.NONE: 6}
_MACRO = re.compile(r"\{\{|<(user|bot|char|group|charifnotgroup)>", re.IGNORECASE)


class RegexLimit:
    """Only the stopped regexes that the request still has count, so repairing them lifts the limit."""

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
