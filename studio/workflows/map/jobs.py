"""The jobs that the worker process does for the key tools and the map."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from studio.analysis.map.layout import Cell, lay_out
from studio.engine.links import EntryLinks, LinkFinder, LinkGraph
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation
from studio.hosts.registry import host_of
from studio.lore import fields
from studio.lore.suggestions import suggest_keys
from studio.worker.job import Job, JobContext
from studio.workflows.simulate.jobs import replay


@dataclass(frozen=True)
class KeyAdvice:
    links: EntryLinks = field(default_factory=EntryLinks)
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class MapLayout:
    graph: LinkGraph = field(default_factory=LinkGraph)
    cells: Mapping[str, Cell] = field(default_factory=dict)  # of the entries that have links
    idle: int = 0  # this many of the graph's links, at its end, are mentions that fire nothing


def _kept_finder(context: JobContext, request: ReplayRequest) -> LinkFinder:
    """Keeps the last request's links, so that going from entry to entry costs next to nothing."""
    runtime = context.runtime_for(request)
    return context.keep("links", request, lambda: LinkFinder(host_of(request.profile), request, runtime))


@dataclass(frozen=True)
class AdviseOnKeys(Job[KeyAdvice]):
    request: ReplayRequest
    entry_id: str
    group = "links"

    def run(self, context: JobContext) -> KeyAdvice:
        request = self.request
        entries = [entry for bound in request.books for entry in bound.lorebook.entries]
        entry = next((each for each in entries if each.id == self.entry_id), None)
        if entry is None:
            return KeyAdvice()
        finder = _kept_finder(context, request)
        links, text = finder.around(entry), entry.get(fields.CONTENT)
        keys = [key for each in entries for key in each.get(fields.KEYS)]
        suggestions = suggest_keys(
            entry,
            taken=keys + [text[mention.start : mention.end] for mention in links.mentions],
            names=(request.persona.name, *(card.name for card in request.cards)),
            is_caught=lambda phrase: finder.catches(self.entry_id, phrase),
        )
        return KeyAdvice(links, tuple(suggestions))


@dataclass(frozen=True)
class LayOutMap(Job[MapLayout]):
    request: ReplayRequest
    before: Mapping[str, Cell]
    with_idle: bool
    group = "links"

    def run(self, context: JobContext) -> MapLayout:
        finder = _kept_finder(context, self.request)
        idle = finder.idle_links() if self.with_idle else []
        graph = replace(finder.graph, links=(*finder.graph.links, *idle))
        return MapLayout(
            graph, lay_out(graph, self.before, context.runtime_for(self.request).checkpoint), len(idle)
        )


@dataclass(frozen=True)
class TrySentence(Job[Explanation]):
    request: ReplayRequest  # from `sentence_request`
    entry_id: str

    def run(self, context: JobContext) -> Explanation:
        return replay(context, self.request).explain(self.entry_id, 0)
