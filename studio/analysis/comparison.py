"""How two replays of one chat differ. Entries are matched by id, and turns by their message and kind."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from studio.analysis.turns import same_turns
from studio.engine.replay import Replay
from studio.engine.results import Detail, Explanation, Outcome


class Shift(Enum):
    GAINED = "Gained"
    LOST = "Lost"
    RESIZED = "Resized"  # it fires on both sides, at another cost


class VerdictDifference(NamedTuple):
    """An entry's tokens on one turn; None where it does not fire."""

    before: int | None
    after: int | None

    @property
    def shift(self) -> Shift:
        return Shift.GAINED if self.before is None else Shift.LOST if self.after is None else Shift.RESIZED

    @property
    def change(self) -> int:
        return (self.after or 0) - (self.before or 0)


class TurnDifference(NamedTuple):
    turn: int  # its index after
    change: int  # in tokens
    entries: Mapping[str, VerdictDifference]  # by id


class EntryDifference(NamedTuple):
    entry_id: str
    title: str
    gained: int  # turns
    lost: int
    change: int  # in tokens, over the chat
    turns: tuple[int, ...]  # on which it differs


class Totals(NamedTuple):
    tokens: int
    firings: int
    overflows: int


@dataclass(frozen=True, kw_only=True)
class ReplayDiff:
    turn_count: int
    before: Totals
    after: Totals
    turns: tuple[TurnDifference, ...] = ()  # only those that differ
    entries: tuple[EntryDifference, ...] = ()


def compare(
    before: Replay, after: Replay, checkpoint: Callable[[], None], *, counts_alike: bool
) -> ReplayDiff:
    """Where the sides count tokens differently nearly every cost differs, so none is called resized."""
    turns = []
    tokens_before = tokens_after = 0
    shared = same_turns(before.summaries, after.summaries)
    for index, earlier in shared.items():
        checkpoint()
        old, new = _costs(before, earlier), _costs(after, index)
        spent_before, spent_after = sum(old.values()), sum(new.values())
        tokens_before += spent_before
        tokens_after += spent_after
        if old != new if counts_alike else old.keys() != new.keys():
            pairs = (
                (entry_id, VerdictDifference(old.get(entry_id), new.get(entry_id))) for entry_id in new | old
            )
            differing = {
                entry_id: pair
                for entry_id, pair in pairs
                if pair.before != pair.after and (counts_alike or None in pair)
            }
            turns.append(TurnDifference(index, spent_after - spent_before, differing))
    titles = {row.entry.id: row.entry.label for replay in (before, after) for row in replay.rows}
    return ReplayDiff(
        turn_count=len(shared),
        before=_totals(before, shared.values(), tokens_before),
        after=_totals(after, shared.keys(), tokens_after),
        turns=tuple(turns),
        entries=_by_entry(turns, titles),
    )


def reason_on(replay: Replay, entry_id: str, index: int) -> Explanation:
    """Explains an entry's verdict, even if only the other side has the entry."""
    if (row := replay.row_of(entry_id)) is not None:
        return replay.describe(row, index, Detail.SENTENCE)
    sentence = "It is in none of the books on this side"
    return Explanation(
        entry_id=entry_id, outcome=Outcome.SILENT, reason="absent", sentence=sentence, tokens=0
    )


def _costs(replay: Replay, index: int) -> dict[str, int]:
    return {replay.rows[row].entry.id: replay.tokens_of(row, index) for row in replay.fired(index)}


def _totals(replay: Replay, turns: Collection[int], tokens: int) -> Totals:
    firings = sum(len(replay.fired(index)) for index in turns)
    return Totals(tokens, firings, sum(replay.summaries[index].overflowed for index in turns))


def _by_entry(turns: list[TurnDifference], titles: Mapping[str, str]) -> tuple[EntryDifference, ...]:
    found: defaultdict[str, dict[int, VerdictDifference]] = defaultdict(dict)
    for turn in turns:
        for entry_id, difference in turn.entries.items():
            found[entry_id][turn.turn] = difference

    def summed(entry_id: str, by_turn: dict[int, VerdictDifference]) -> EntryDifference:
        shifts = Counter(each.shift for each in by_turn.values())
        change = sum(each.change for each in by_turn.values())
        return EntryDifference(
            entry_id, titles[entry_id], shifts[Shift.GAINED], shifts[Shift.LOST], change, tuple(by_turn)
        )

    return tuple(summed(*item) for item in found.items())
