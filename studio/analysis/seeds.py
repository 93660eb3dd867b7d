"""How often each entry fires when the same chat is replayed with other rolls."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from operator import add
from typing import Self

from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest

SEEDS = 100


@dataclass(frozen=True)
class Rates:
    """By row, in turns fired: summed over the seeds so far, and under the worst and the best of them."""

    turns: int
    seeds: int = 0
    total: Sequence[int] = ()
    least: Sequence[int] = ()
    most: Sequence[int] = ()

    def next_request(self, request: ReplayRequest) -> ReplayRequest:
        return with_seed(request, self.seeds)

    def including(self, fired: Sequence[int]) -> Self:
        if not self.seeds:
            return replace(self, seeds=1, total=fired, least=fired, most=fired)
        return replace(
            self,
            seeds=self.seeds + 1,
            total=list(map(add, self.total, fired)),
            least=list(map(min, self.least, fired)),
            most=list(map(max, self.most, fired)),
        )

    def share(self, row: int) -> float:
        return self.total[row] / (self.seeds * self.turns)


def with_seed(request: ReplayRequest, number: int) -> ReplayRequest:
    """Seeds count up from the profile's own."""
    return replace(request, profile=replace(request.profile, seed=request.profile.seed + number))


def turns_fired(replay: Replay) -> list[int]:
    counts = [0] * len(replay.rows)
    for index in range(len(replay.summaries)):
        for row in replay.fired(index):
            counts[row] += 1
    return counts
