"""What the worker works out for the key tools and the map."""

import gc
from collections.abc import Mapping
from dataclasses import dataclass, field, replace

from studio.analysis.map.layout import Cell, lay_out
from studio.engine.links import EntryLinks, LinkFinder, LinkGraph
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.lore import fields
from studio.workflows.write.suggestions import suggest_keys


@dataclass(frozen=True)
class KeyAdvice:
    links: EntryLinks = field(default_factory=EntryLinks)
    suggestions: tuple[str, ...] = ()


@dataclass(frozen=True)
class MapLayout:
    graph: LinkGraph = field(default_factory=LinkGraph)
    cells: Mapping[str, Cell] = field(default_factory=dict)  # of the entries that have links
    idle: int = 0  # this many of the graph's links, at its end, are mentions that fire nothing


class LinkAnswers:
    """Remembers the last request's links, so that going from entry to entry costs next to nothing."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._last: tuple[ReplayRequest, LinkFinder] | None = None

    def key_advice(self, request: ReplayRequest, entry_id: str) -> KeyAdvice:
        entries = [entry for bound in request.books for entry in bound.lorebook.entries]
        entry = next((each for each in entries if each.id == entry_id), None)
        if entry is None:
            return KeyAdvice()
        finder = self._finder(request)
        links, text = finder.around(entry), entry.get(fields.CONTENT)
        keys = [key for each in entries for key in each.get(fields.KEYS)]
        suggestions = suggest_keys(
            entry,
            taken=keys + [text[mention.start : mention.end] for mention in links.mentions],
            names=(request.persona.name, *(card.name for card in request.cards)),
            is_caught=lambda phrase: finder.catches(entry_id, phrase),
        )
        return KeyAdvice(links, tuple(suggestions))

    def chart(self, request: ReplayRequest, before: Mapping[str, Cell], with_idle: bool) -> MapLayout:
        finder = self._finder(request)
        idle = finder.idle_links() if with_idle else []
        graph = replace(finder.graph, links=(*finder.graph.links, *idle))
        return MapLayout(graph, lay_out(graph, before, self._runtime.checkpoint), len(idle))

    def _finder(self, request: ReplayRequest) -> LinkFinder:
        if self._last is None or self._last[0] != request:
            self._last = None  # its memory goes first
            gc.disable()  # as in a replay: many small records, and no cycles
            try:
                self._last = request, LinkFinder(request, self._runtime)
            finally:
                gc.enable()
        return self._last[1]
