"""The smallest budget at which nothing is cut, found by replaying.

What a cut replay shows is no guide: a larger budget lets recursion and timers bring in more. But every
replay that cuts nothing is the same replay, so there is one threshold, and a search can close in on it.
"""

from dataclasses import replace
from typing import NamedTuple

from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest

_AMPLE = 10**12
LEAST_BUDGET = 1  # to some hosts, 0 means no limit


class Probe(NamedTuple):
    cuts: bool
    guess: int  # at the threshold; it means something only where nothing was cut


def probe(replay: Replay) -> Probe:
    cuts = any(turn.cut for turn in replay.summaries)
    return Probe(cuts, 0 if cuts else replay.budget_needed())


class BudgetSearch:
    """Replay `next_request` and tell `learn` what came of it, until there is none.

    The answer has been seen to cut nothing, and one token less to cut something.
    """

    def __init__(self, request: ReplayRequest) -> None:
        self._request = request
        self._too_small = LEAST_BUDGET - 1
        self.enough: int | None = None  # None at the end if no budget is
        self._trying = _AMPLE
        self._step = 1

    @property
    def next_request(self) -> ReplayRequest | None:
        if self._too_small == _AMPLE or self.enough == self._too_small + 1:
            return None
        return replace(self._request, profile=replace(self._request.profile, budget=self._trying))

    def learn(self, result: Probe) -> None:
        tried = self._trying
        if result.cuts:
            self._too_small = tried
        else:
            self.enough = tried
        if tried == _AMPLE:
            self._trying = max(result.guess, LEAST_BUDGET)
            return
        # Ever longer steps away from the guess, and halving once the threshold is hemmed in.
        self._trying += self._step if result.cuts else -self._step
        self._step *= 2
        enough = self.enough or _AMPLE
        if not self._too_small < self._trying < enough:
            self._trying = (self._too_small + enough) // 2
