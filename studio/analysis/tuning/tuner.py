"""Tunes the lore: plain repairs first, then larger changes. Those that became needless are dropped."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from studio.analysis.tuning.effects import effect_of
from studio.analysis.tuning.goals import Goals, Proposal, Tuning, Unmet
from studio.analysis.tuning.proposals import by_entry, proposal_of, values_of
from studio.analysis.tuning.scene import BY_HAND, LARGE, MEDIUM, REPAIR, SMALL, Move
from studio.analysis.tuning.search import Path, Search
from studio.analysis.tuning.trials import SEEDS, Bench, Placed, Replayer, Trial
from studio.analysis.tuning.unmet import NO_TURN, why_not
from studio.analysis.tuning.worth import Worth
from studio.common.english import counted, listed, quoted
from studio.hosts.registry import host_of

_PLAIN = REPAIR + 0.5  # up to this cost, a move is a repair
_STAGES = (_PLAIN, MEDIUM - 0.1, BY_HAND - 1)
_TRIES = 24  # replays for one wish in one stage
_CLOSE = 0.7  # a path that costs this much more than the cheapest is still weighed against it
_MOST_FITTED = 40  # entries that are cut, for which room is sought


class Tuner:
    def __init__(self, goals: Goals, replayer: Replayer, report: Callable[[Tuning], None]) -> None:
        """`report` is given the best so far, at least once for each wish."""
        self._goals, self._report = goals, report
        self._bench = bench = Bench(goals.cases, replayer)
        self._search = Search(bench, goals.book_ids)
        self._now = bench.original
        self._moves: list[Move] = []
        self._held = self._now.held()
        self._failing = self._now.broken(bench.wishes)
        self._proposals: tuple[Proposal, ...] = ()  # as last reported
        self._reported, self._done, self._total = self._now, 0, len(self._failing) * (len(_STAGES) + 1)
        self._worth = Worth(goals, self._search)

    def run(self) -> Tuning:
        self._repair()
        for most in _STAGES:
            for placed in self._failing:
                if not self._now.holds(placed) and not self._search.is_contradicted(placed):
                    self._mend(placed, most)
                self._step()
        if self._goals.make_it_fit or self._goals.starred:
            self._fit()
        groups = self._needed(by_entry(self._moves))
        proposals = [self._proposal(group, self._without(groups, group)) for group in groups]
        return Tuning(
            proposals=tuple(proposals), unmet=tuple(self._unmet()), notes=tuple(self._notes()),
            failing=_tests_in(self._failing), done=self._total, total=self._total, is_final=True,
        )  # fmt: skip

    def _repair(self) -> None:
        """Makes all plain repairs together, since two faults can hide each other's share of the budget."""
        search = self._search
        for placed in self._failing:
            for _ in range(3):  # an entry may have several faults
                if self._now.holds(placed) or self._search.is_contradicted(placed):
                    break
                standing = search.standing(self._now, placed)
                own = (
                    each
                    for each in search.moves_for(self._now, placed, _PLAIN)
                    if placed.wish.entry_id in each.values
                )
                tried = ((move, self._now.after(move.values)) for move in own)
                steps = (each for each in tried if search.standing(each[1], placed) != standing)
                if (step := next(steps, None)) is None:
                    break
                self._moves.append(step[0])
                self._now = step[1]
            self._step()
        while broken := self._now.broken(self._held):
            kept = self._now.held()
            if path := next(search.paths(self._now, broken[0], kept, SMALL, _TRIES), None):
                self._take(path)
                continue
            groups = by_entry(self._moves)
            trials = [self._without(groups, group) for group in groups]
            best = min(
                range(len(groups)),
                key=lambda at: (len(trials[at].broken(self._held)), len(trials[at].broken(self._failing))),
            )
            self._moves, self._now = [move for move in self._moves if move not in groups[best]], trials[best]

    def _mend(self, placed: Placed, most: float) -> None:
        now, held = self._now, self._now.held()
        found: list[tuple[float, int, Path]] = []
        for path in self._search.paths(now, placed, held, most, _TRIES):
            if found and path.cost > found[0][2].cost + _CLOSE:
                break
            met = len(path.trial.held()) - len(held)
            found.append((path.cost - met / 2 - self._worth.gain(now, path.trial) / 4, len(found), path))
        # One that merely wins this seed's draws would lose on the others.
        sound = (
            path
            for _, _, path in sorted(found)
            if path.trial.held_on_other_seeds() >= now.held_on_other_seeds()
        )
        if best := next(sound, None):
            self._take(best)

    def _fit(self) -> None:
        held = self._now.held()
        for move in self._worth.against_stray_keys(self._now) if self._goals.make_it_fit else ():
            trial = self._now.after(move.values)
            if self._worth.gain(self._now, trial) >= 0 and not trial.broken(held):
                self._take(Path(move.cost, (move,), trial))
                self._total += 1
                self._step()
        cut_turns: defaultdict[str, list[tuple[Placed, float]]] = defaultdict(list)
        for placed, weight in self._worth.still_cut(self._now):
            cut_turns[placed.wish.entry_id].append((placed, weight))
        worst = sorted(cut_turns.values(), key=lambda each: -sum(weight for _, weight in each))[:_MOST_FITTED]
        self._total += len(worst)
        for turns in worst:
            for placed, _ in sorted(turns, key=lambda each: -each[1])[:3]:
                paths = (
                    ()
                    if self._now.holds(placed)
                    else self._search.paths(self._now, placed, held, LARGE, _TRIES // 2)
                )
                gains = [(self._worth.gain(self._now, path.trial) - path.cost / 20, path) for path in paths]
                if gains and (best := max(gains, key=lambda each: each[0]))[0] > 0:
                    self._take(best[1])
            self._step()

    def _take(self, path: Path) -> None:
        self._moves += path.moves
        self._now = path.trial

    def _without(self, groups: Sequence[list[Move]], left_out: list[Move]) -> Trial:
        return self._now.with_only(values_of(group) for group in groups if group is not left_out)

    def _needed(self, groups: list[list[Move]]) -> list[list[Move]]:
        """A later change can make an earlier one needless. The dearest are tried first."""
        held = self._now.held()
        fits = self._goals.make_it_fit or self._goals.starred
        for group in sorted(groups, key=lambda each: -max(move.cost for move in each)):
            trial = self._without(groups, group)
            is_repair = all(move.cost <= _PLAIN for move in group)
            is_idle = all(
                trial.on(case).fired == self._now.on(case).fired for case in range(len(self._bench.cases))
            )
            helps_fit = fits and (self._worth.gain(trial, self._now) > 0 or (is_repair and not is_idle))
            if not (helps_fit or trial.broken(held)):
                groups, self._now = [each for each in groups if each is not group], trial
        return groups

    def _proposal(self, group: list[Move], without: Trial) -> Proposal:
        values = values_of(group)
        return proposal_of(
            self._bench, group, effect_of(self._bench, without, self._now, values, self._goals.starred)
        )

    def _step(self) -> None:
        """Reports the changes so far, unless they break something for the moment."""
        self._done += 1
        if self._now is not self._reported and not self._now.broken(self._held):
            known = {repr(each.values): each for each in self._proposals}
            groups, self._reported = by_entry(self._moves), self._now
            self._proposals = tuple(
                known.get(repr(values_of(group))) or self._proposal(group, self._without(groups, group))
                for group in groups
            )
        self._report(
            Tuning(
                proposals=self._proposals,
                failing=_tests_in(self._failing),
                done=self._done,
                total=self._total,
            )
        )

    def _unmet(self) -> Iterator[Unmet]:
        """Tells of a wish once, however many hosts it fails on."""
        cases = self._bench.cases
        names_hosts = any(case.is_repeat for case in cases)
        reasons = {wish.id: [NO_TURN] for wish in self._bench.without_turn}
        for placed in self._now.broken(self._bench.wishes):
            why, host = why_not(self._search, self._now, placed), host_of(cases[placed.case].request.profile)
            is_unnamed = names_hosts and not why.startswith(host.label)
            reasons.setdefault(placed.wish.id, []).append(f"In {host.label}: {why}" if is_unnamed else why)
        return (Unmet(wish_id, " ".join(whys)) for wish_id, whys in reasons.items())

    def _notes(self) -> Iterator[str]:
        if cut := [placed for placed, _ in self._worth.still_cut(self._now)]:
            names = [
                quoted(self._now.entry(each).label)
                for each in dict.fromkeys(each.wish.entry_id for each in cut)
            ]
            turns = counted(len({each[1:] for each in cut}), "turn")
            yield f"On {turns}, entries that matter are still cut: {listed(names)}."
            yield "They need shorter texts, or a larger budget."
        elif self._goals.make_it_fit:
            yield "No entry that the newest messages name is cut."
        met = [each for each in self._bench.by_chance if each in self._failing and self._now.holds(each)]
        lucky = [
            each
            for each in met
            if not all(self._now.on(each.case, seed).holds(each) for seed in range(1, SEEDS))
        ]
        if lucky:
            yield f"Of the tests that now pass, {_tests_in(lucky):,} can still fail by chance."


def _tests_in(wishes: Sequence[Placed]) -> int:
    return len({each.wish.id for each in wishes})
