"""What each entry did over a whole chat."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from studio.analysis.seeds import Rates
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Outcome, TurnSummary
from studio.lore.profile import Profile

_MOST_DISPLACERS = 3


class Displacer(NamedTuple):
    title: str
    turns: int  # on which it was paid for while the other was cut


class EntryReport(NamedTuple):
    row: int
    entry_id: str
    title: str
    book: str
    is_on: bool
    fired: int  # turns, sticky ones included
    cut: int
    tokens: int
    first_fired: int | None  # the index of a turn
    first_cut: int | None
    first_blocked: int | None
    displacers: tuple[Displacer, ...]  # whoever took the most tokens first
    unmatched: UnmatchedKeys


class Finding(Enum):
    NEVER_FIRES = "Never fire"
    ALWAYS_FIRES = "Always fire"
    EVER_CUT = "Ever cut"
    UNMATCHED_KEYS = "Keys that never match"


@dataclass(frozen=True, kw_only=True)
class Report:
    profile: Profile
    turns: tuple[TurnSummary, ...]
    entries: tuple[EntryReport, ...] = ()  # in the host's rank order
    involves_chance: bool
    # These two take further replays, and are None without them.
    smallest_budget: int | None = None
    rates: Rates | None = None

    @property
    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)

    @property
    def overflows(self) -> int:
        return sum(turn.overflowed for turn in self.turns)

    def having(self, finding: Finding) -> list[EntryReport]:
        """An entry that is switched off is no finding."""
        match finding:
            case Finding.NEVER_FIRES:
                return [entry for entry in self.entries if entry.is_on and not entry.fired]
            case Finding.ALWAYS_FIRES:
                return [entry for entry in self.entries if 0 < entry.fired == len(self.turns)]
            case Finding.EVER_CUT:
                return [entry for entry in self.entries if entry.cut]
            case Finding.UNMATCHED_KEYS:
                return [entry for entry in self.entries if any(entry.unmatched)]


def report_on(replay: Replay, request: ReplayRequest, checkpoint: Callable[[], None]) -> Report:
    unmatched = replay.unmatched_keys()
    totals = _Totals(replay, checkpoint)
    lorebooks = {bound.lorebook.book.id: bound.lorebook for bound in request.books}

    def entries() -> Iterator[EntryReport]:
        for row, entry in enumerate(item.entry for item in replay.rows):
            checkpoint()
            lorebook = lorebooks[entry.book_id]
            cuts = totals.cuts.get(row, ())
            yield EntryReport(
                row=row,
                entry_id=entry.id,
                title=entry.label,
                book=lorebook.book.name,
                is_on=lorebook.is_on(entry),
                fired=totals.fired[row],
                cut=len(cuts),
                tokens=totals.tokens[row],
                first_fired=totals.first_fired.get(row),
                first_cut=cuts[0] if cuts else None,
                first_blocked=totals.first_blocked.get(row),
                displacers=totals.displacers(tuple(cuts)) if cuts else (),
                unmatched=unmatched.get(row, UnmatchedKeys()),
            )

    return Report(
        profile=request.profile,
        turns=tuple(replay.summaries),
        entries=tuple(entries()),
        involves_chance=request.roll is None and replay.involves_chance(),
    )


class _Totals:
    """By row."""

    def __init__(self, replay: Replay, checkpoint: Callable[[], None]) -> None:
        self._replay = replay
        self._charged: dict[int, list[int]] = {}  # by turn
        self.displacers = cache(self._displacers)  # entries are mostly cut on the same turns
        self.fired: Counter[int] = Counter()
        self.tokens: Counter[int] = Counter()
        self.cuts: dict[int, list[int]] = {}
        self.first_fired: dict[int, int] = {}
        self.first_blocked: dict[int, int] = {}
        for index in range(len(replay.summaries)):
            checkpoint()
            self._add_turn(index)

    def _displacers(self, cuts: tuple[int, ...]) -> tuple[Displacer, ...]:
        turns: Counter[int] = Counter()
        for index in cuts:
            if index not in self._charged:
                self._charged[index] = self._replay.charged(index)
            turns.update(self._charged[index])
        rows = nlargest(
            _MOST_DISPLACERS, turns, key=lambda row: turns[row] * self.tokens[row] / self.fired[row]
        )
        return tuple(Displacer(self._replay.rows[row].entry.label, turns[row]) for row in rows)

    def _add_turn(self, index: int) -> None:
        for row in self._replay.fired(index):
            self.fired[row] += 1
            self.tokens[row] += self._replay.tokens_of(row, index)
            self.first_fired.setdefault(row, index)
        for row, outcome in self._replay.outcomes(index):
            if outcome is Outcome.CUT:
                self.cuts.setdefault(row, []).append(index)
            elif outcome is Outcome.BLOCKED:
                self.first_blocked.setdefault(row, index)
