"""Finds the entries that fire on one host and not on another, and tells the book's causes from the settings'.

Both sides are replayed again without a budget, and then also at one depth. What still differs is the book's.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import replace
from enum import IntEnum
from statistics import mode
from typing import NamedTuple

from studio.analysis.travel.landings import arrivals, other_place, other_text
from studio.analysis.travel.sentences import Sides, lacking_rule, rule_sentence
from studio.analysis.turns import same_turns
from studio.common.english import counted
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.results import Outcome
from studio.hosts.registry import host_of
from studio.lore import fields

_NO_BUDGET = 10**9
_DEEPEST = 1000  # messages


class Cause(IntEnum):
    """An entry with several is listed under the first."""

    BOOK = 0  # its keys or rules mean something else there
    BUDGET = 1
    DEPTH = 2
    CHANCE = 3
    TEXT = 4  # it fires on both, as with the next
    PLACE = 5


CONTRASTS = {Cause.TEXT: other_text, Cause.PLACE: other_place}


class Difference(NamedTuple):
    entry_id: str
    title: str
    book_id: str
    host: str
    cause: Cause
    is_missing: bool  # it fires at home and not on that host, and not the reverse
    turns: tuple[int, ...]  # their indexes at home
    turn: int  # the one of them that the sentence is about
    sentence: str
    sides: tuple[str, ...] = ()  # on its text or place: a sentence for home, and one for that host
    others: int = 0  # further entries with this cause, in a folded list


def fired_ids(replay: Replay) -> list[frozenset[str]]:
    """Returns the ids of the entries that fire, by turn."""
    ids = [item.entry.id for item in replay.rows]
    return [frozenset([ids[row] for row in replay.fired(turn)]) for turn in range(len(replay.summaries))]


class Home:
    """The author's own replay, with which the others are compared."""

    def __init__(self, request: ReplayRequest, replayer: Callable[[ReplayRequest], Replay]) -> None:
        self._replayer = replayer
        self.replay = replayer(request)
        self._fired = fired_ids(self.replay)
        self._levelled: dict[float | None, list[frozenset[str]]] = {}

    def landed_otherwise(self, away: Replay, checkpoint: Callable[[], None]) -> list[Difference]:
        """Lists the entries that fire on both hosts, once for another text and once for another place."""
        first: dict[tuple[str, Cause], Difference] = {}
        turns: defaultdict[tuple[str, Cause], list[int]] = defaultdict(list)
        for turn, there in same_turns(away.summaries, self.replay.summaries).items():
            checkpoint()
            theirs = arrivals(away, there)
            for entry_id, ours in arrivals(self.replay, turn).items():
                if entry_id not in theirs or ours.landing == theirs[entry_id].landing:
                    continue
                for cause, contrast in CONTRASTS.items():
                    if not (found := contrast(ours, theirs[entry_id])):
                        continue
                    turns[entry_id, cause].append(turn)
                    if (entry_id, cause) not in first:
                        entry, host = self.replay.rows[ours.row].entry, away.request.profile.host
                        first[entry_id, cause] = Difference(
                            entry_id, entry.label, entry.book_id, host, cause, False, (), turn, *found
                        )
        return [each._replace(turns=tuple(turns[key])) for key, each in first.items()]

    def differences(self, away: Replay, checkpoint: Callable[[], None]) -> list[Difference]:
        """Lists once each entry that fires on only one of the hosts."""
        turns = same_turns(away.summaries, self.replay.summaries)
        found: defaultdict[str, dict[tuple[Cause, bool], list[int]]] = defaultdict(dict)
        for entry_id, cause, is_missing, turn in self._cases(away, turns, checkpoint):
            found[entry_id].setdefault((cause, is_missing), []).append(turn)
        entries = {item.entry.id: item.entry for each in (away, self.replay) for item in each.rows}
        depths = {True: _depth(away), False: _depth(self.replay)}
        listed = []
        for entry_id, kinds in found.items():
            checkpoint()
            cause, is_missing = kind = min(kinds, key=lambda each: (each[0], not each[1]))
            cases = [self._sides(away, turn, turns[turn], is_missing) for turn in kinds[kind]]
            if cause is Cause.BOOK:
                at, sentence = rule_sentence(entry_id, cases)
            else:
                at, sentence = (
                    0,
                    _settings_sentence(cause, cases[0], depths[not is_missing], depths[is_missing]),
                )
            entry, host, where = entries[entry_id], away.request.profile.host, tuple(kinds[kind])
            listed.append(
                Difference(entry_id, entry.label, entry.book_id, host, *kind, where, where[at], sentence)
            )
        return listed

    def _cases(
        self, away: Replay, turns: dict[int, int], checkpoint: Callable[[], None]
    ) -> Iterator[tuple[str, Cause, bool, int]]:
        depth = _depth(self.replay if host_of(away.request.profile).depth_setting else away)
        real = self._fired, fired_ids(away)
        unlimited = self._level(None), fired_ids(self._replayer(_levelled(away.request, None)))
        level = self._level(depth), unlimited[1]
        if depth != _depth(away):
            level = level[0], fired_ids(self._replayer(_levelled(away.request, depth)))
        has_chance = self.replay.involves_chance() or away.involves_chance()
        for turn, there in turns.items():
            for is_missing in (True, False):
                checkpoint()
                differing, by_rules, by_depth = (
                    (one[turn] - other[there]) if is_missing else (other[there] - one[turn])
                    for one, other in (real, level, unlimited)
                )
                if not differing:
                    continue
                sides = self._sides(away, turn, there, is_missing)
                quiet = sides.quiet
                outcomes = {quiet.rows[row].entry.id: each for row, each in quiet.outcomes(sides.quiet_turn)}
                was_full = quiet.summaries[sides.quiet_turn].overflowed
                for entry_id in sorted(differing):
                    outcome = outcomes.get(entry_id)
                    if outcome is Outcome.CUT:
                        cause = Cause.BUDGET
                    elif entry_id in by_rules or (
                        outcome is Outcome.BLOCKED and lacking_rule(entry_id, sides)
                    ):
                        cause = Cause.BOOK
                    elif entry_id in by_depth:
                        cause = Cause.DEPTH
                    else:
                        is_luck = has_chance and (outcome is Outcome.BLOCKED or not was_full)
                        cause = Cause.CHANCE if is_luck else Cause.BUDGET
                    yield entry_id, cause, is_missing, turn

    def _level(self, depth: float | None) -> list[frozenset[str]]:
        if depth == _depth(self.replay):
            depth = None
        if depth not in self._levelled:
            self._levelled[depth] = fired_ids(self._replayer(_levelled(self.replay.request, depth)))
        return self._levelled[depth]

    def _sides(self, away: Replay, turn: int, there: int, is_missing: bool) -> Sides:
        return Sides(self.replay, turn, away, there) if is_missing else Sides(away, there, self.replay, turn)


def _depth(replay: Replay) -> float:
    """Returns how many messages are searched for an entry that does not say."""
    if not replay.summaries:
        return 0
    lore = replay.lore_on(0)
    plain = [item for item in lore.entries if item.entry.get(fields.SCAN_DEPTH) is None] or lore.entries
    return min(mode(map(lore.depth_for, plain)), _DEEPEST) if plain else 0


def _levelled(request: ReplayRequest, depth: float | None) -> ReplayRequest:
    """Nothing is cut and every roll is won. Tokens then play no part, so the quickest count will do."""
    profile, setting = request.profile, host_of(request.profile).depth_setting
    settings = (
        {**profile.settings, setting.name: depth} if setting and depth is not None else profile.settings
    )
    return replace(
        request, profile=replace(profile, budget=_NO_BUDGET, settings=settings, tokenizer="estimate"), roll=0
    )


def _settings_sentence(cause: Cause, sides: Sides, firing_depth: float, quiet_depth: float) -> str:
    firing, quiet = sides.firing_host.label, sides.quiet_host.label
    if cause is Cause.DEPTH:
        return (
            f"{firing} searches {counted(firing_depth, 'message')}, and {quiet} searches {quiet_depth:,.0f}."
        )
    if cause is Cause.CHANCE:
        return f"A roll went differently in {quiet}."
    budget = sides.quiet.summaries[sides.quiet_turn].budget
    return f"The budget of {counted(budget, 'token')} runs out in {quiet}."
