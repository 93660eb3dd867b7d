"""Finds the cheapest chains of moves that bring one wish about."""

import heapq
from collections.abc import Iterator, Sequence
from itertools import chain, count
from typing import NamedTuple

from studio.analysis.tuning import moves
from studio.analysis.tuning.scene import SMALL, Chats, Move, Scene
from studio.analysis.tuning.trials import Bench, Placed, Trial
from studio.engine.results import Detail
from studio.lore.entry import Entry

_LONGEST_CHAIN = 4
_MOST_FOLLOWING = 6  # moves that are tried after another


class Path(NamedTuple):
    cost: float
    moves: tuple[Move, ...]
    trial: Trial


class Search:
    def __init__(self, bench: Bench, book_ids: frozenset[str] | None = None) -> None:
        self.bench, self.chats, self._book_ids = bench, Chats(bench), book_ids

    def scene(self, trial: Trial, placed: Placed) -> Scene | None:
        """Returns None if the entry's book does not apply on that turn."""
        replay, entry_id = trial.on(placed.case).replay, placed.wish.entry_id
        if placed.wish.tokens is not None:
            entry_id = next((replay.rows[row].entry.id for row in replay.fired(placed.turn)), "")
        if replay.row_of(entry_id) not in replay.lore_on(placed.turn).by_row:
            return None
        return Scene(self.chats, trial, placed.case, placed.turn, entry_id)

    def moves_for(self, trial: Trial, placed: Placed, most: float) -> list[Move]:
        """Returns those that cost at most so much, the cheapest first."""
        if (scene := self.scene(trial, placed)) is None:
            return []
        if placed.wish.tokens is not None:
            found = moves.making_room(scene, spares_own=False)
        else:
            found = moves.to_fire(scene) if placed.wish.fires else moves.to_stop(scene)
        if most >= SMALL:
            found = chain(found, moves.repairs_nearby(scene))
        return self.allowed(
            trial, sorted((each for each in found if each.cost <= most), key=lambda each: each.cost)
        )

    def allowed(self, trial: Trial, found: Sequence[Move]) -> list[Move]:
        """Leaves out repeats, moves that change nothing, and those in other books."""
        kept: dict[str, Move] = {}
        for move in found:
            [(entry_id, values)] = move.values.items()
            entry = trial.entry(entry_id)
            is_new = any(entry.values.get(name) != value for name, value in values.items())
            if is_new and self.may_change(entry):
                kept.setdefault(repr(move.values), move)
        return list(kept.values())

    def may_change(self, entry: Entry) -> bool:
        return self._book_ids is None or entry.book_id in self._book_ids

    def is_contradicted(self, placed: Placed) -> bool:
        """Tells whether a wish that held from the start asks for the opposite."""
        entry_id, original = placed.wish.entry_id, self.bench.original
        rivals = (
            each for each in self.bench.wishes if each[1:] == placed[1:] and each.wish.entry_id == entry_id
        )
        return bool(entry_id) and any(
            each.wish.fires != placed.wish.fires and original.holds(each) for each in rivals
        )

    def standing(self, trial: Trial, placed: Placed) -> object:
        """Changes when a move has taken the wish a step on, as from silent to cut."""
        if placed.wish.tokens is not None or (scene := self.scene(trial, placed)) is None:
            return trial.on(placed.case).replay.summaries[placed.turn].tokens
        explanation = scene.replay.describe(scene.row, placed.turn, Detail.SENTENCE)
        return explanation.reason, explanation.sentence

    def paths(
        self, start: Trial, wish: Placed, held: Sequence[Placed], most: float, tries: int
    ) -> Iterator[Path]:
        """Yields, the cheapest first, ways to meet a wish and all those that are `held`."""
        order = count()
        heap: list[tuple[float, int, Path, Move, Placed]] = []

        def pursue(path: Path, wanted: Placed) -> None:
            found = self.moves_for(path.trial, wanted, most)
            for move in found[:_MOST_FOLLOWING] if path.moves else found:
                heapq.heappush(heap, (path.cost + move.cost, next(order), path, move, wanted))

        pursue(Path(0, (), start), wish)
        for _ in range(tries):
            if not heap:
                return
            cost, _, before, move, wanted = heapq.heappop(heap)
            path = Path(cost, (*before.moves, move), trial := before.trial.after(move.values))
            is_met = trial.holds(wanted)
            unmet = trial.broken([wish, *held]) if is_met else [wanted]
            if not unmet:
                yield path
            elif len(path.moves) + len(unmet) <= _LONGEST_CHAIN + 1 and (
                is_met or self.standing(trial, wanted) != self.standing(before.trial, wanted)
            ):
                pursue(path, unmet[0])
