"""The simulator's jobs for the worker process: replays, reports, comparisons and token counts."""

import time
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from studio.analysis.budget_search import Probe, probe, smallest_budget
from studio.analysis.comparison import ReplayDiff, compare, reason_on
from studio.analysis.report.report import Report, report_on
from studio.analysis.seeds import Rates, turns_fired
from studio.analysis.turns import same_turns
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Overview, TurnDetail
from studio.hosts.registry import HOSTS, counter_of, run_replay
from studio.lore.profile import DEFAULT_HOST
from studio.lore.record import JsonObject
from studio.tokens.catalog import load_tokenizer
from studio.worker.job import Job, JobContext

KEPT_REPLAY, KEPT_SIDES = "replay", "compared replays"

Sides = tuple[ReplayRequest, ReplayRequest]  # before and after


def replay(context: JobContext, request: ReplayRequest) -> Replay:
    return run_replay(request, context.runtime_for(request))


def kept_replay(context: JobContext, request: ReplayRequest) -> Replay:
    runtime = context.runtime_for(request)
    kept, earlier = context.kept.get(KEPT_REPLAY, (None, None))
    if earlier and kept != request and request.edits_since(earlier.request) is not None:
        context.kept[KEPT_REPLAY] = request, run_replay(request, runtime, earlier)
    del earlier  # or two whole replays would be in memory at once
    return context.keep(KEPT_REPLAY, request, lambda: run_replay(request, runtime))


def _kept_sides(context: JobContext, sides: Sides) -> list[Replay]:
    context.runtime_for(sides[1])
    return context.keep(KEPT_SIDES, sides, lambda: [replay(context, side) for side in sides])


@dataclass(frozen=True)
class ReplayChat(Job[tuple[Overview, float]]):
    """Keeps the replay for the next three jobs, and for the next edit. It also returns the seconds taken."""

    request: ReplayRequest
    group = "replay"

    def run(self, context: JobContext) -> tuple[Overview, float]:
        load_tokenizer(counter_of(self.request.profile))  # which is no part of the time
        started = time.perf_counter()
        replayed = kept_replay(context, self.request)
        seconds = time.perf_counter() - started
        return replayed.overview(), seconds


@dataclass(frozen=True)
class TurnView:
    overview: Overview
    detail: TurnDetail | None = None
    explanation: Explanation | None = None


@dataclass(frozen=True)
class ViewReplay(Job[TurnView]):
    """Gives all that the window shows after an edit in one answer, so that it paints once."""

    request: ReplayRequest
    turn: int  # or the last, if there are fewer
    entry_id: str | None
    group = "replay"

    def run(self, context: JobContext) -> TurnView:
        replayed = kept_replay(context, self.request)
        context.run_to_the_end()
        if (turn := min(self.turn, len(replayed.summaries) - 1)) < 0:
            return TurnView(replayed.overview())
        row = replayed.row_of(self.entry_id or "")
        explanation = None if row is None else replayed.describe(row, turn, Detail.NOTES)
        return TurnView(replayed.overview(), replayed.turn(turn), explanation)


@dataclass(frozen=True)
class DescribeTurn(Job[TurnDetail]):
    request: ReplayRequest
    turn: int
    group, can_stop = "replay", False

    def run(self, context: JobContext) -> TurnDetail:
        return kept_replay(context, self.request).turn(self.turn)


@dataclass(frozen=True)
class ExplainEntry(Job[Explanation]):
    request: ReplayRequest
    entry_id: str
    turn: int
    group, can_stop = "replay", False

    def run(self, context: JobContext) -> Explanation:
        return kept_replay(context, self.request).explain(self.entry_id, self.turn)


@dataclass(frozen=True)
class TurnsAsJson(Job[Iterable[dict[str, Any]]]):
    request: ReplayRequest
    group, can_stop = "replay", False

    def run(self, context: JobContext) -> Iterable[dict[str, Any]]:
        return kept_replay(context, self.request).turns_json()


@dataclass(frozen=True)
class TryReplay(Job[Overview]):
    """Replays a chat without replacing the kept replay."""

    request: ReplayRequest

    def run(self, context: JobContext) -> Overview:
        return replay(context, self.request).overview()


@dataclass(frozen=True)
class TryScript(Job[tuple[str, str]]):
    """Returns the text after a regex script, and what is wrong with the script, if anything."""

    script: JsonObject
    text: str
    request: ReplayRequest
    group = "script"

    def run(self, context: JobContext) -> tuple[str, str]:
        runtime = context.runtime_for(self.request)
        return HOSTS[DEFAULT_HOST].try_script(self.script, self.text, self.request, runtime)


@dataclass(frozen=True)
class MakeReport(Job[Report]):
    request: ReplayRequest

    def run(self, context: JobContext) -> Report:
        runtime = context.runtime_for(self.request)
        return report_on(run_replay(self.request, runtime), self.request, runtime.checkpoint)


@dataclass(frozen=True)
class FindSmallestBudget(Job[int | None]):
    request: ReplayRequest

    def run(self, context: JobContext) -> int | None:
        def try_out(request: ReplayRequest) -> Probe:
            context.report()
            return probe(replay(context, request))

        return smallest_budget(self.request, try_out)


@dataclass(frozen=True)
class TrySeeds(Job[Rates]):
    """Adds seeds to the rates until they cover `seeds`, and reports the rates after each."""

    request: ReplayRequest
    rates: Rates
    seeds: int

    def run(self, context: JobContext) -> Rates:
        rates = self.rates
        while rates.seeds < self.seeds:
            rates = rates.including(turns_fired(replay(context, rates.next_request(self.request))))
            context.report(rates)
        return rates


@dataclass(frozen=True)
class CompareSides(Job[ReplayDiff]):
    sides: Sides

    def run(self, context: JobContext) -> ReplayDiff:
        context.kept.pop(KEPT_SIDES, None)
        before, after = _kept_sides(context, self.sides)
        counts_alike = len({counter_of(side.profile) for side in self.sides}) == 1
        return compare(
            before, after, context.runtime_for(self.sides[1]).checkpoint, counts_alike=counts_alike
        )


@dataclass(frozen=True)
class ExplainSides(Job[list[Explanation]]):
    sides: Sides
    entry_id: str
    turn: int
    can_stop = False

    def run(self, context: JobContext) -> list[Explanation]:
        before, after = _kept_sides(context, self.sides)
        earlier = same_turns(before.summaries, after.summaries)[self.turn]
        return [reason_on(before, self.entry_id, earlier), reason_on(after, self.entry_id, self.turn)]


@dataclass(frozen=True)
class ForgetSides(Job[None]):
    def run(self, context: JobContext) -> None:
        context.kept.pop(KEPT_SIDES, None)


@dataclass(frozen=True)
class CountTokens(Job[list[int]]):
    tokenizer: str
    texts: Sequence[str]
    group = "texts"

    def run(self, context: JobContext) -> list[int]:
        return list(map(load_tokenizer(self.tokenizer).count, self.texts))
