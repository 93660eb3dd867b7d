"""What each entry did over a whole chat."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from enum import Enum
from functools import cache
from heapq import nlargest
from typing import NamedTuple

from studio.analysis.evidence import Evidence, KeyEvidence
from studio.analysis.seeds import Rates
from studio.continuity.layers import FittedLayer
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Outcome, TurnSummary
from studio.lore import fields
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
    order: float
    fired: int  # turns, sticky ones included
    as_filler: int  # of those, the turns on which a key fired it and the newest messages did not name it
    cut: int
    cut_when_named: int
    tokens: int
    first_fired: int | None  # the index of a turn
    first_cut: int | None  # the first on which it was named too, if there is one
    first_blocked: int | None
    displacers: tuple[Displacer, ...]  # the filler that took the most tokens, or else whoever did
    unmatched: UnmatchedKeys
    keys: tuple[KeyEvidence, ...]


class LayerReport(NamedTuple):
    label: str
    budget: int
    tokens: int
    most: int  # tokens on one turn
    filled: int  # turns on which it added something
    cut: int  # turns on which it dropped a line


def layer_totals(turns: Sequence[Sequence[FittedLayer]]) -> tuple[LayerReport, ...]:
    return tuple(
        LayerReport(
            shares[0].layer.label,
            shares[0].budget,
            sum(each.tokens for each in shares),
            max(each.tokens for each in shares),
            sum(bool(each.kept) for each in shares),
            sum(bool(each.dropped) for each in shares),
        )
        for shares in zip(*turns, strict=True)
    )


class Finding(Enum):
    NEVER_FIRES = "Never fire"
    ALWAYS_FIRES = "Always fire"
    EVER_CUT = "Sometimes cut"
    NAMED_AND_CUT = "Named, but cut"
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
    layers: tuple[LayerReport, ...] = ()  # the story's, which are outside `tokens`

    @property
    def tokens(self) -> int:
        return sum(entry.tokens for entry in self.entries)

    @property
    def overflows(self) -> int:
        return sum(turn.overflowed for turn in self.turns)

    @property
    def keys(self) -> list[KeyEvidence]:
        return [key for entry in self.entries for key in entry.keys]

    def crowding_keys(self) -> list[KeyEvidence]:
        """Returns the keys that fired filler on turns that overflowed, the most tokens first."""
        return sorted((key for key in self.keys if key.crowding), key=lambda key: -key.crowding)

    def tied_entries(self) -> list[EntryReport]:
        """Returns the largest set of entries with one order, of which the budget cut one and kept another."""
        by_order: dict[float, list[EntryReport]] = {}
        for entry in self.entries:
            if entry.is_on:
                by_order.setdefault(entry.order, []).append(entry)
        ties = (
            tie
            for tie in by_order.values()
            if len(tie) > 1 and any(each.cut for each in tie) and any(each.fired for each in tie)
        )
        return max(ties, key=len, default=[])

    def having(self, finding: Finding) -> list[EntryReport]:
        """An entry that is switched off is no finding."""
        match finding:
            case Finding.NEVER_FIRES:
                return [entry for entry in self.entries if entry.is_on and not entry.fired]
            case Finding.ALWAYS_FIRES:
                return [entry for entry in self.entries if 0 < entry.fired == len(self.turns)]
            case Finding.EVER_CUT:
                return [entry for entry in self.entries if entry.cut]
            case Finding.NAMED_AND_CUT:
                return [entry for entry in self.entries if entry.cut_when_named]
            case Finding.UNMATCHED_KEYS:
                return [entry for entry in self.entries if any(entry.unmatched)]


def report_on(replay: Replay, request: ReplayRequest, checkpoint: Callable[[], None]) -> Report:
    unmatched = replay.unmatched_keys()
    evidence = Evidence(replay, checkpoint)
    totals = _Totals(replay, evidence, checkpoint)
    lorebooks = {bound.lorebook.book.id: bound.lorebook for bound in request.books}

    def entries() -> Iterator[EntryReport]:
        for row, entry in enumerate(item.entry for item in replay.rows):
            checkpoint()
            lorebook = lorebooks[entry.book_id]
            cuts = totals.cuts.get(row, [])
            named_cuts = [index for index in cuts if row in evidence.named[index]]
            yield EntryReport(
                row=row,
                entry_id=entry.id,
                title=entry.label,
                book=lorebook.book.name,
                is_on=lorebook.is_on(entry),
                order=entry.get(fields.ORDER),
                fired=totals.fired[row],
                as_filler=totals.as_filler[row],
                cut=len(cuts),
                cut_when_named=len(named_cuts),
                tokens=totals.tokens[row],
                first_fired=totals.first_fired.get(row),
                first_cut=(named_cuts or cuts)[0] if cuts else None,
                first_blocked=totals.first_blocked.get(row),
                displacers=totals.displacers(tuple(named_cuts or cuts)) if cuts else (),
                unmatched=unmatched.get(row, UnmatchedKeys()),
                keys=evidence.keys_of(entry.id),
            )

    return Report(
        profile=request.profile,
        turns=tuple(replay.summaries),
        entries=tuple(entries()),
        involves_chance=request.roll is None and replay.involves_chance(),
    )


class _Totals:
    """By row."""

    def __init__(self, replay: Replay, evidence: Evidence, checkpoint: Callable[[], None]) -> None:
        self._replay, self._filler = replay, evidence.filler
        self.as_filler = Counter(row for rows in evidence.filler for row in rows)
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
        unneeded: Counter[int] = Counter()
        for index in cuts:
            if index not in self._charged:
                self._charged[index] = self._replay.charged(index)
            turns.update(self._charged[index])
            unneeded.update(filter(self._filler[index].__contains__, self._charged[index]))
        turns = unneeded or turns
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
