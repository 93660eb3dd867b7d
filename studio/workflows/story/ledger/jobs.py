"""The ledger's job for the worker process."""

from dataclasses import dataclass

from studio.continuity.prose.status_fields import Variables
from studio.engine.request import ReplayRequest
from studio.worker.job import Job, JobContext
from studio.workflows.simulate.jobs import KEPT_REPLAY, replay


@dataclass(frozen=True)
class ChatVariables(Job[Variables]):
    """What a turn changes goes with its reply. A turn whose reply is still to come is left out."""

    request: ReplayRequest
    group = "variables"

    def run(self, context: JobContext) -> Variables:
        request, kept = context.kept.get(KEPT_REPLAY, (None, None))
        replayed = kept if kept and request == self.request else replay(context, self.request)
        visible = [each for each in self.request.messages if not each.hidden]
        changed: dict[str, dict[str, str]] = {}
        before: dict[str, str] = {}
        for index, turn in enumerate(replayed.summaries):
            ordered = sorted(replayed.variables(index), key=lambda each: not each.is_global)
            now = {each.name: each.value for each in ordered}
            if turn.messages < len(visible) and now != before:
                news = {name: now.get(name, "") for name in before | now if now.get(name) != before.get(name)}
                changed.setdefault(visible[turn.messages].id, {}).update(news)
            before = now
        return changed
