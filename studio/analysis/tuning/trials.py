"""The lore with some changes, replayed on each case when it is first asked for."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import NamedTuple

from studio.analysis.naming import Naming
from studio.analysis.seeds import with_seed
from studio.analysis.tuning.goals import Case, Values, Wish, changed_entries, entries_of
from studio.analysis.turns import turns_by_message
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.results import Outcome
from studio.lore.entry import Entry

Replayer = Callable[[ReplayRequest, Replay | None], Replay]  # given an earlier replay to start from
SEEDS = 3  # where chance takes part


class Placed(NamedTuple):
    """A wish whose turn has been found."""

    wish: Wish
    case: int
    turn: int


def firing(entry_id: str, case: int, turn: int, *, fires: bool = True) -> Placed:
    """Returns a wish that the author has not written down."""
    return Placed(Wish(id="", message_id="", entry_id=entry_id, fires=fires), case, turn)


class Played:
    """A replay, with the ids of the entries that fire on each turn."""

    def __init__(self, replay: Replay, earlier: "Played | None") -> None:
        self.replay = replay
        turns = range(len(replay.summaries))
        self.fired: list[frozenset[str]] = list(earlier.fired) if earlier else [frozenset() for _ in turns]
        for index in replay.replayed_turns if earlier else turns:
            self.fired[index] = frozenset([replay.rows[row].entry.id for row in replay.fired(index)])

    def holds(self, placed: Placed) -> bool:
        wish, _, turn = placed
        if wish.tokens is not None:
            return self.replay.summaries[turn].tokens < wish.tokens
        return (wish.entry_id in self.fired[turn]) == wish.fires

    def in_play(self, turn: int) -> list[str]:
        """Returns the entries that fire, in that order, and then those that are cut."""
        return [*(self.replay.rows[row].entry.id for row in self.replay.fired(turn)), *self.cut_on(turn)]

    def cut_on(self, turn: int) -> list[str]:
        outcomes = self.replay.outcomes(turn) if self.replay.summaries[turn].cut else ()
        return [self.replay.rows[row].entry.id for row, outcome in outcomes if outcome is Outcome.CUT]


class Bench:
    """What all the trials of one search share."""

    def __init__(self, cases: Sequence[Case], replayer: Replayer, first: Replay | None = None) -> None:
        self.cases, self.replayer = cases, replayer
        self.entries = entries_of(*(case.request for case in cases))
        self.original = Trial(self, {}, None)
        if first:
            self.original.played[0, 0] = Played(first, None)
        self.wishes: list[Placed] = []
        self.without_turn: list[Wish] = []
        for number, case in enumerate(cases):
            turns = turns_by_message(self.original.on(number).replay.summaries)
            for wish in case.wishes:
                if wish.nth < len(found := turns.get(wish.message_id, ())):
                    self.wishes.append(Placed(wish, number, found[wish.nth]))
                else:
                    self.without_turn.append(wish)

    @cached_property
    def namings(self) -> list[Naming]:
        return [Naming(self.original.on(case).replay) for case in range(len(self.cases))]

    @cached_property
    def by_chance(self) -> list[Placed]:
        """Returns the wishes of the cases in which another seed may give another result."""
        cases = {each.case for each in self.wishes}
        cases = {case for case in cases if self.original.on(case).replay.involves_chance()}
        return [each for each in self.wishes if each.case in cases]


class Trial:
    def __init__(self, bench: Bench, changed: Mapping[str, Entry], parent: "Trial | None") -> None:
        self._bench, self.changed = bench, changed
        self.played: dict[tuple[int, int], Played] = {}  # by case and seed
        # Of the trials before it only the latest replays are kept, to start from.
        self._starts: dict[tuple[int, int], Played] = parent._starts | parent.played if parent else {}

    def entry(self, entry_id: str) -> Entry:
        return self.changed.get(entry_id) or self._bench.entries[entry_id]

    def after(self, values: Values) -> "Trial":
        new = changed_entries({entry_id: self.entry(entry_id) for entry_id in values}, [values])
        return Trial(self._bench, {**self.changed, **new}, self)

    def with_only(self, changes: Iterable[Values]) -> "Trial":
        """Returns the original lore with these changes. It is quick if they are nearly this trial's."""
        changed = changed_entries(self._bench.entries, changes)
        same = {key: old for key, old in self.changed.items() if changed.get(key) == old}
        return Trial(self._bench, changed | same, self)

    def on(self, case: int, seed: int = 0) -> Played:
        if (case, seed) not in self.played:
            request = with_seed(self._bench.cases[case].request.with_entries(self.changed), seed)
            start = self._starts.pop((case, seed), None)
            self.played[case, seed] = Played(
                self._bench.replayer(request, start.replay if start else None), start
            )
        return self.played[case, seed]

    def holds(self, placed: Placed) -> bool:
        return self.on(placed.case).holds(placed)

    def held(self) -> list[Placed]:
        return [each for each in self._bench.wishes if self.holds(each)]

    def broken(self, held: Iterable[Placed]) -> list[Placed]:
        return [each for each in held if not self.holds(each)]

    def held_on_other_seeds(self) -> int:
        wishes = self._bench.by_chance
        return sum(self.on(each.case, seed).holds(each) for seed in range(1, SEEDS) for each in wishes)
