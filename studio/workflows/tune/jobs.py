"""The tuner's jobs for the worker process."""

from collections.abc import Sequence
from dataclasses import dataclass

from studio.analysis.tuning.effects import effect_of
from studio.analysis.tuning.goals import Case, Effect, Goals, Proposal, Tuning, Values
from studio.analysis.tuning.remedies import remedies
from studio.analysis.tuning.trials import Bench, Replayer
from studio.analysis.tuning.tuner import Tuner
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.hosts.registry import run_replay
from studio.worker.job import Job, JobContext
from studio.workflows.simulate.jobs import kept_replay


def _replayer(context: JobContext) -> Replayer:
    def replay(request: ReplayRequest, earlier: Replay | None) -> Replay:
        runtime = context.runtime_for(request)
        runtime.checkpoint()
        return run_replay(request, runtime, earlier)

    return replay


@dataclass(frozen=True)
class Tune(Job[Tuning]):
    """Reports its best so far as it goes. It takes seconds, so it wants a worker of its own."""

    goals: Goals

    def run(self, context: JobContext) -> Tuning:
        return Tuner(self.goals, _replayer(context), context.report).run()


@dataclass(frozen=True)
class TryChanges(Job[Effect]):
    """Works out what some of the proposals do together."""

    cases: tuple[Case, ...]
    changes: Sequence[Values]

    def run(self, context: JobContext) -> Effect:
        bench = context.keep("bench", self.cases, lambda: Bench(self.cases, _replayer(context)))
        changed = [entry_id for values in self.changes for entry_id in values]
        return effect_of(bench, bench.original, bench.original.with_only(self.changes), changed)


@dataclass(frozen=True)
class FindRemedies(Job[list[Proposal]]):
    """Keeps its replay, so that after an edit only the turns that it reaches are replayed."""

    case: Case
    entry_id: str
    turn: int
    group = "replay"

    def run(self, context: JobContext) -> list[Proposal]:
        replay = kept_replay(context, self.case.request)
        return remedies(self.case, replay, self.entry_id, self.turn, _replayer(context))


@dataclass(frozen=True)
class NameEntries(Job[dict[str, str]]):
    """Returns each entry's name in a turn's JSON, by its id."""

    request: ReplayRequest
    group = "replay"

    def run(self, context: JobContext) -> dict[str, str]:
        return {item.entry.id: item.name for item in kept_replay(context, self.request).rows}
