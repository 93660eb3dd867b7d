"""Which firings matter when there is no room for all: the starred, the constant and the newly named."""

from collections.abc import Iterator

from studio.analysis.tuning import key_moves
from studio.analysis.tuning.goals import Goals
from studio.analysis.tuning.scene import Move
from studio.analysis.tuning.search import Search
from studio.analysis.tuning.trials import Placed, Trial, firing

_STAR = 4  # how many named entries a starred one outweighs
_UNSURE = 0.7  # what is left of the weight where everyday words may have named it by chance


class Worth:
    def __init__(self, goals: Goals, search: Search) -> None:
        self._goals, self._search = goals, search
        self._cases = [number for number, case in enumerate(goals.cases) if not case.is_repeat]
        self._weights = {
            (case, turn): dict(self._weights_on(case, turn))
            for case in self._cases
            for turn in range(len(search.bench.original.on(case).fired))
        }

    def gain(self, before: Trial, after: Trial) -> float:
        gain = 0.0
        for case in self._cases:
            for turn, (was, now) in enumerate(zip(before.on(case).fired, after.on(case).fired, strict=True)):
                for entry_id, weight in self._weights[case, turn].items() if was is not now else ():
                    gain += weight * ((entry_id in now) - (entry_id in was))
        return round(gain, 6)

    def still_cut(self, trial: Trial) -> Iterator[tuple[Placed, float]]:
        for (case, turn), weights in self._weights.items():
            for entry_id in trial.on(case).cut_on(turn) if weights else ():
                if entry_id in weights and (self._goals.make_it_fit or entry_id in self._goals.starred):
                    yield firing(entry_id, case, turn), weights[entry_id]

    def against_stray_keys(self, trial: Trial) -> list[Move]:
        """Returns a repair for each entry that an everyday word fires on a turn when the budget runs out."""
        found: dict[str, Move] = {}
        for (case, turn), weights in self._weights.items():
            played = trial.on(case)
            for entry_id in played.in_play(turn) if played.replay.summaries[turn].overflowed else ():
                is_open = entry_id not in found and entry_id not in weights
                if is_open and (scene := self._search.scene(trial, firing(entry_id, case, turn))):
                    moves = self._search.allowed(trial, key_moves.against_stray(scene))
                    found.update((entry_id, move) for move in moves[:1])
        return list(found.values())

    def _weights_on(self, case: int, turn: int) -> Iterator[tuple[str, float]]:
        played, named = self._search.bench.original.on(case), self._search.chats.namings[case].on_turn(turn)
        replay, sure = played.replay, self._search.chats.namings[case].surely_on_turn(turn)
        for entry_id in played.in_play(turn):
            is_constant = replay.rows[replay.row_of(entry_id) or 0].is_constant
            weight = 1 / (1 + named[entry_id] / 2) if entry_id in named else float(is_constant)
            if entry_id in named and entry_id not in sure and not is_constant:
                weight *= _UNSURE
            if weight := weight + _STAR * (entry_id in self._goals.starred):
                yield entry_id, weight
