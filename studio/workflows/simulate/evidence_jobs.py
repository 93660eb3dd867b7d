"""Jobs that read a chat for evidence: what an entry's keys did, and which names lack an entry."""

from dataclasses import dataclass

from studio.analysis.evidence import Evidence, KeyEvidence
from studio.engine.request import ReplayRequest
from studio.hosts.registry import host_of
from studio.worker.job import Job, JobContext
from studio.workflows.simulate.jobs import replay
from studio.workflows.simulate.missing_names import MissingName, NameSearch, missing_names

_KEPT_KEYS = "keys' evidence"


@dataclass(frozen=True)
class WeighKeys(Job[tuple[KeyEvidence, ...]]):
    """Has a replay of its own, so that an edit can stop it at any point. The next entry is then instant."""

    request: ReplayRequest
    entry_id: str
    is_background = True

    def run(self, context: JobContext) -> tuple[KeyEvidence, ...]:
        def weigh() -> dict[str, tuple[KeyEvidence, ...]]:
            replayed = replay(context, self.request)
            evidence = Evidence(replayed, context.runtime_for(self.request).checkpoint)
            return {item.entry.id: evidence.keys_of(item.entry.id) for item in replayed.rows}

        return context.keep(_KEPT_KEYS, self.request, weigh).get(self.entry_id, ())


@dataclass(frozen=True)
class FindMissingNames(Job[list[MissingName]]):
    request: ReplayRequest
    search: NameSearch
    group, is_background = "names", True

    def run(self, context: JobContext) -> list[MissingName]:
        request, runtime = self.request, context.runtime_for(self.request)
        lore = host_of(request.profile).load(request, request.cards[0], runtime)
        regexes = {key for item in lore.entries for key in item.keys if key.is_regex}
        found = missing_names(self.search, runtime.checkpoint)
        return [each for each in found if not any(key.is_in(each.name) for key in regexes)]
