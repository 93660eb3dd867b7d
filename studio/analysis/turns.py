"""Tells apart the turns that follow one message, and finds the same turn in another replay."""

from collections import defaultdict
from collections.abc import Sequence

from studio.engine.results import TurnSummary

_NORMAL = "normal"


def turn_name(index: int, turn: TurnSummary) -> str:
    return f"Turn {index + 1:,}" + ("" if turn.kind == _NORMAL else f" ({turn.kind})")


def turns_by_message(turns: Sequence[TurnSummary]) -> dict[str, list[int]]:
    """Returns the indexes of the turns after each message, by its id."""
    found: defaultdict[str, list[int]] = defaultdict(list)
    for index, turn in enumerate(turns):
        found[turn.last_message_id].append(index)
    return dict(found)


def same_turns(before: Sequence[TurnSummary], after: Sequence[TurnSummary]) -> dict[int, int]:
    """Maps a turn's index after to its index before. A turn that only one side replays is left out."""
    earlier, pairs = turns_by_message(before), {}
    for message_id, indexes in turns_by_message(after).items():
        left = earlier.get(message_id, [])
        for index in indexes:
            if alike := [each for each in left if before[each].kind == after[index].kind]:
                pairs[index] = alike[0]
                left.remove(alike[0])
        # The profiles may differ in the kind of generation.
        pairs.update(zip((each for each in indexes if each not in pairs), left, strict=False))
    return dict(sorted(pairs.items()))
