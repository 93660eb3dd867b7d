"""What the map draws, and which part of it is in view."""

import cmath
import math
import zlib
from collections import defaultdict
from collections.abc import Container, Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from PySide6.QtCore import QLineF, QPointF, QRectF

from studio.analysis.map.focus import focus_on
from studio.analysis.map.layout import CELL_HEIGHT, CELL_WIDTH, centre_of, shelve
from studio.common.english import counted, one_line
from studio.engine.link_rules import Link
from studio.engine.links import LinkGraph
from studio.engine.results import Explanation, TurnDetail
from studio.lore import fields
from studio.lore.entry import Entry
from studio.workflows.map.jobs import MapLayout

MOST_LINES = 8000
_SMALL_SHELF = 40  # a larger one is left below the fold
_SERIES = (3, 4, 1, 2, 5, 6, 7)


@dataclass(slots=True, eq=False)
class MapNode:
    id: str
    label: str
    at: complex
    radius: float
    role: str  # its colour
    is_constant: bool
    cycle: int | None
    pull: float = 0  # how far its links lead downwards, where they would cross its label
    edges: "list[Edge]" = field(default_factory=list)


class Stroke(Enum):
    SURE = auto()
    CONDITIONAL = auto()
    IDLE = auto()


class Edge(NamedTuple):
    source: MapNode
    target: MapNode
    stroke: Stroke
    in_cycle: bool


class Firings:
    def __init__(self, detail: TurnDetail) -> None:
        self.verdicts: Mapping[str, Explanation] = {each.entry_id: each for each in detail.explanations}
        through = (each for each in detail.explanations if each.reason == "recursion" and each.related)
        self.feeders = {each.entry_id: each.related[0] for each in through}


class MapData:
    """This holds a map's layout, with the entries that it places."""

    def __init__(self, chart: MapLayout, entries: Iterable[Entry]) -> None:
        self.chart = chart
        self.entries = {entry.id: entry for entry in entries}
        self.unlinked = [each for each in chart.graph.entry_ids if each not in chart.cells]
        self.idle = frozenset(chart.graph.links[len(chart.graph.links) - chart.idle :])
        self._cycles = {each: number for number, cycle in enumerate(chart.graph.cycles) for each in cycle}
        folders = dict.fromkeys((entry.book_id, entry.folder_id) for entry in self.entries.values())
        self._roles = {each: f"series_{_SERIES[at % len(_SERIES)]}" for at, each in enumerate(folders)}

    @property
    def graph(self) -> LinkGraph:
        return self.chart.graph

    def whole(self, *, with_unlinked: bool) -> "MapView":
        points = {each: centre_of(cell) + _jitter(each) for each, cell in self.chart.cells.items()}
        shelf = shelve(self.unlinked, self.chart.cells) if with_unlinked else {}
        points |= {each: centre_of(cell) for each, cell in shelf.items()}
        scene = MapView(map(self._node, points, points.values()), self.graph.links, self.idle)
        if shelf:
            shelved = bounds_of(scene.nodes[each] for each in shelf)
            above = complex(shelved.center().x(), shelved.top() + CELL_HEIGHT / 2)
            scene.captions.append((above, f"{len(shelf):,} without links"))
        if len(shelf) > _SMALL_SHELF:
            scene.fitted = bounds_of(node for node in scene.nodes.values() if node.edges)
        return scene

    def around(self, entry_id: str, depth: int) -> "MapView":
        points, links, left_out = focus_on(self.graph, entry_id, depth)
        scene = MapView(map(self._node, points, points.values()), links, self.idle)
        if left_out:
            scene.omission = f"{counted(left_out, 'more entry', 'more entries')} linked, but not drawn"
        top = complex(0, min(point.imag for point in points.values()) - CELL_HEIGHT * 0.8)
        words = ("Mentioned by", "Mentions") if self.idle.intersection(links) else ("Fired by", "Fires")
        for side, caption in zip((-1, 1), words, strict=True):
            if across := [abs(point.real) for point in points.values() if point.real * side > 0]:
                scene.captions.append((top + side * min(across), caption))
        return scene

    def _node(self, entry_id: str, at: complex) -> MapNode:
        entry, graph = self.entries[entry_id], self.graph
        degree = len(graph.incoming.get(entry_id, ())) + len(graph.outgoing.get(entry_id, ()))
        radius = min(5 + 1.5 * math.sqrt(degree), 15)
        role, is_constant = self._roles[entry.book_id, entry.folder_id], entry.get(fields.CONSTANT)
        return MapNode(
            entry_id, one_line(entry.label, 22), at, radius, role, is_constant, self._cycles.get(entry_id)
        )


class MapView:
    def __init__(
        self, nodes: Iterable[MapNode] = (), links: Iterable[Link] = (), idle: Container[Link] = ()
    ) -> None:
        self.nodes = {node.id: node for node in sorted(nodes, key=lambda node: -node.radius)}  # hubs first
        self.edges = [self._join(link, is_idle=link in idle) for link in links]
        self.captions: list[tuple[complex, str]] = []
        self.bounds = self.fitted = bounds_of(self.nodes.values())
        self.omission = ""
        if len(self.edges) > MOST_LINES:
            self.edges = sorted(self.edges, key=_dispensability)[:MOST_LINES]
            self.omission = f"only {MOST_LINES:,} links are drawn"
        # For drawing in bulk: lines by (stroke, in a cycle), and dots by colour.
        self.lines: defaultdict[tuple[Stroke, bool], list[QLineF]] = defaultdict(list)
        self.dots: defaultdict[str, list[QPointF]] = defaultdict(list)
        for source, target, stroke, in_cycle in self.edges:
            self.lines[stroke, in_cycle].append(QLineF(as_point(source.at), as_point(target.at)))
        for node in self.nodes.values():
            self.dots[node.role].append(as_point(node.at))

    def _join(self, link: Link, *, is_idle: bool) -> Edge:
        source, target = self.nodes[link.source], self.nodes[link.target]
        stroke = Stroke.IDLE if is_idle else Stroke.CONDITIONAL if link.conditional else Stroke.SURE
        in_cycle = not is_idle and source.cycle is not None and source.cycle == target.cycle
        edge = Edge(source, target, stroke, in_cycle)
        slope = math.sin(cmath.phase(target.at - source.at))
        source.pull += slope
        target.pull -= slope
        source.edges.append(edge)
        target.edges.append(edge)
        return edge


def as_point(at: complex) -> QPointF:
    return QPointF(at.real, at.imag)


def bounds_of(nodes: Iterable[MapNode]) -> QRectF:
    """Returns the rectangle around the nodes, with room for labels and captions."""
    points = [node.at for node in nodes] or [0j]
    across, down = [point.real for point in points], [point.imag for point in points]
    tight = QRectF(QPointF(min(across), min(down)), QPointF(max(across), max(down)))
    return tight.adjusted(-CELL_WIDTH / 2, -CELL_HEIGHT, CELL_WIDTH / 2, CELL_HEIGHT * 0.7)


def _dispensability(edge: Edge) -> tuple[bool, float]:
    return edge.stroke is Stroke.IDLE, abs(edge.source.at - edge.target.at)


def _jitter(entry_id: str) -> complex:
    """Moves a point a little off the grid, so that a link seldom runs through a third entry."""
    noise = zlib.crc32(entry_id.encode(errors="replace"))
    return complex(noise % 29 - 14, noise // 29 % 23 - 11)


@dataclass
class Camera:
    """Points are complex numbers, which are quick to add and turn."""

    zoom: float = 1
    origin: complex = 0j  # where the scene's 0 is on the screen

    def to_screen(self, at: complex) -> complex:
        return at * self.zoom + self.origin

    def to_scene(self, point: complex) -> complex:
        return (point - self.origin) / self.zoom

    def radius(self, node: MapNode) -> float:
        return node.radius * min(max(float(self.zoom**0.7), 0.25), 1.2)
