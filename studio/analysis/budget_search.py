"""The smallest budget at which nothing is cut, found by replaying.

What a cut replay shows is no guide: a larger budget lets recursion and timers bring in more. But every
replay that cuts nothing is the same replay, so there is one threshold, and a search can close in on it.
"""

from collections.abc import Callable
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


def smallest_budget(request: ReplayRequest, try_out: Callable[[ReplayRequest], Probe]) -> int | None:
    """Returns a budget that was seen to cut nothing while one token less cuts something, if there is one."""

    def under(budget: int) -> Probe:
        return try_out(replace(request, profile=replace(request.profile, budget=budget)))

    if (ample := under(_AMPLE)).cuts:
        return None
    too_small, enough, trying, step = LEAST_BUDGET - 1, _AMPLE, max(ample.guess, LEAST_BUDGET), 1
    while enough > too_small + 1:
        # The steps away from the guess grow, until one would pass a known bound. Then the gap is halved.
        if not too_small < trying < enough:
            trying = (too_small + enough) // 2
        if under(trying).cuts:
            too_small, trying = trying, trying + step
        else:
            enough, trying = trying, trying - step
        step *= 2
    return enough
