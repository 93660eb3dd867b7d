"""Turns moves into the proposals that an author sees."""

from collections import defaultdict
from collections.abc import Sequence

from studio.analysis.tuning.goals import Effect, Proposal, Values
from studio.analysis.tuning.scene import Move
from studio.analysis.tuning.trials import Bench


def proposal_of(bench: Bench, moves: Sequence[Move], effect: Effect) -> Proposal:
    values = values_of(moves)
    was = {key: {name: bench.entries[key].values.get(name) for name in new} for key, new in values.items()}
    # A number or switch that was set twice has only its last value.
    last = {(key, name): move for move in moves for key, new in move.values.items() for name in new}
    told = [
        move
        for move in moves
        if move in last.values() or any("keys" in name for new in move.values.values() for name in new)
    ]
    title = ". ".join(move.title for move in told)
    return Proposal(
        title=title, reason=" ".join({move.reason: 0 for move in told}), values=values, was=was, effect=effect
    )


def values_of(moves: Sequence[Move]) -> Values:
    values: defaultdict[str, dict[str, object]] = defaultdict(dict)
    for move in moves:
        for entry_id, new in move.values.items():
            values[entry_id].update(new)
    return dict(values)


def by_entry(moves: Sequence[Move]) -> list[list[Move]]:
    """Moves on one entry make one proposal, so that each proposal stands by itself."""
    groups: defaultdict[str, list[Move]] = defaultdict(list)
    for move in moves:
        groups[next(iter(move.values))].append(move)
    return list(groups.values())
