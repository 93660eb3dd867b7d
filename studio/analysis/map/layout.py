"""Gives each entry of a graph a cell of its own, in rows that are staggered like bricks.

A cell has room for a label, so labels never need to overlap, and an edit moves nothing that it need not.
"""

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import cache
from itertools import count

from studio.analysis.map.stress import Neighbours, spread, steps_from
from studio.engine.links import LinkGraph

Cell = tuple[int, int]  # a column and a row
CELL_WIDTH, CELL_HEIGHT = 132, 64

_LINK_LENGTH = 125
_CELLS_PER_NODE = 1.7  # in the crowded middle of a cluster
_PAGE_SHAPE = 2.1
_NARROWEST_PAGE = 9
_FEW_NEWCOMERS = 12


def centre_of(cell: Cell) -> complex:
    column, row = cell
    return complex((column + row % 2 / 2) * CELL_WIDTH, row * CELL_HEIGHT)


def cell_at(point: complex) -> Cell:
    row = round(point.imag / CELL_HEIGHT)
    return round(point.real / CELL_WIDTH - row % 2 / 2), row


def lay_out(
    graph: LinkGraph, before: Mapping[str, Cell], checkpoint: Callable[[], None] = lambda: None
) -> dict[str, Cell]:
    """Only the entries that have links. Those in `before` stay where they were, unless much is new."""
    ids = [each for each in graph.entry_ids if graph.outgoing[each] or graph.incoming[each]]
    number = {entry_id: node for node, entry_id in enumerate(ids)}
    joined: list[dict[int, None]] = [{} for _ in ids]
    for link in graph.links:
        source, target = number[link.source], number[link.target]
        joined[source][target] = joined[target][source] = None
    neighbours = [list(each) for each in joined]
    kept = {number[each]: cell for each, cell in before.items() if each in number}
    if kept and len(ids) - len(kept) <= max(_FEW_NEWCOMERS, len(kept) // 4):
        cells = _with_newcomers(kept, neighbours)
    else:
        cells = _packed([_cluster(nodes, neighbours, checkpoint) for nodes in _components(neighbours)])
    return {entry_id: cells[node] for node, entry_id in enumerate(ids)}


def shelve(entry_ids: Sequence[str], above: Mapping[str, Cell]) -> dict[str, Cell]:
    """Places them in rows, under all the rest."""
    columns = [column for column, _ in above.values()] or [0]
    top = max((row for _, row in above.values()), default=0) + 3
    width = max(max(columns) - min(columns) + 1, _page_width(len(entry_ids)))
    return {each: (min(columns) + at % width, top + at // width) for at, each in enumerate(entry_ids)}


class _Seats:
    def __init__(self, taken: Mapping[int, Cell]) -> None:
        self.cells = dict(taken)
        self._taken = set(taken.values())
        self._searches: dict[Cell, Iterator[Cell]] = {}  # each goes on from where it left off

    def seat(self, node: int, point: complex) -> None:
        cell = cell_at(point)
        if cell in self._taken:
            search = self._searches.setdefault(cell, _outwards(cell))
            cell = next(each for each in search if each not in self._taken)
        self.cells[node] = cell
        self._taken.add(cell)


def _outwards(cell: Cell) -> Iterator[Cell]:
    centre = centre_of(cell)
    return (cell_at(centre + offset) for ring in count() for offset in _ring(ring))


@cache
def _ring(number: int) -> list[complex]:
    reach = range(-2 * number - 3, 2 * number + 4)
    offsets = (centre_of((column, row)) for column in reach for row in reach)
    return sorted((each for each in offsets if abs(each) // CELL_WIDTH == number), key=abs)


def _components(neighbours: Neighbours) -> list[list[int]]:
    seen: set[int] = set()
    found = []
    for node in range(len(neighbours)):
        if node not in seen:
            found.append(list(steps_from(node, neighbours)))
            seen.update(found[-1])
    return sorted(found, key=len, reverse=True)


def _cluster(nodes: list[int], neighbours: Neighbours, checkpoint: Callable[[], None]) -> dict[int, Cell]:
    local = {node: at for at, node in enumerate(nodes)}
    points = spread([[local[other] for other in neighbours[node]] for node in nodes], checkpoint)
    half_radius = max(sorted(map(abs, points))[len(points) // 2], 0.5)
    half_area = len(nodes) / 2 * _CELLS_PER_NODE * CELL_WIDTH * CELL_HEIGHT
    scale = max(_LINK_LENGTH, math.sqrt(half_area / math.pi) / half_radius)
    seats = _Seats({})
    for node in sorted(nodes, key=lambda node: -len(neighbours[node])):
        point = points[local[node]] * scale
        seats.seat(node, complex(point.real * 1.2, point.imag / 1.2))  # a window is wider than it is tall
    return seats.cells


def _packed(clusters: list[dict[int, Cell]]) -> dict[int, Cell]:
    """Largest first, each as high on the page as those before it allow."""
    boxes = [_box(cluster) for cluster in clusters]
    page = max([_page_width(sum(w * h for _, _, w, h in boxes)), *(w for _, _, w, _ in boxes)])
    floor = [0] * page
    cells = {}
    for cluster, (left, top, width, height) in zip(clusters, boxes, strict=True):
        y, x = min((max(floor[x : x + width]), x) for x in range(page - width + 1))
        y += (y - top) % 2  # or its rows would be staggered the other way
        floor[x : x + width] = [y + height] * width
        cells.update({node: (column - left + x, row - top + y) for node, (column, row) in cluster.items()})
    return cells


def _box(cluster: dict[int, Cell]) -> tuple[int, int, int, int]:
    """The size includes a free column beside it, and a free row below."""
    columns, rows = zip(*cluster.values(), strict=True)
    return min(columns), min(rows), max(columns) - min(columns) + 2, max(rows) - min(rows) + 2


def _page_width(cells: int) -> int:
    return max(math.ceil(math.sqrt(cells * _PAGE_SHAPE * CELL_HEIGHT / CELL_WIDTH)), _NARROWEST_PAGE)


def _with_newcomers(kept: dict[int, Cell], neighbours: Neighbours) -> dict[int, Cell]:
    seats = _Seats(kept)
    margin = centre_of((max(column for column, _ in kept.values()) + 2, min(r for _, r in kept.values())))
    for component in _components(neighbours):
        start = next((node for node in component if node in kept), component[0])
        for node in steps_from(start, neighbours):
            if node not in kept:
                near = [centre_of(seats.cells[other]) for other in neighbours[node] if other in seats.cells]
                seats.seat(node, sum(near) / len(near) if near else margin)
    return seats.cells
