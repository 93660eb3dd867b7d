"""One entry's neighbours in columns: what fires it on the left, what it fires on the right."""

import math
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from studio.analysis.map.layout import CELL_HEIGHT, CELL_WIDTH
from studio.engine.link_rules import Link
from studio.engine.links import LinkGraph

MOST_PER_SIDE = 150
_STEP = 1.7 * CELL_WIDTH
_TALLEST = 9


class Focus(NamedTuple):
    points: dict[str, complex]
    links: list[Link]
    left_out: int  # entries within reach that there was no room for


def focus_on(graph: LinkGraph, entry_id: str, depth: int) -> Focus:
    """An entry that is on both sides stands on the nearer one, else on the right."""
    points, left_out = {entry_id: 0j}, set[str]()
    links: dict[Link, None] = {}
    walks = {1: _walk(graph.outgoing, entry_id, 1), -1: _walk(graph.incoming, entry_id, 0)}
    edges, room = {1: 0.0, -1: 0.0}, {1: MOST_PER_SIDE, -1: MOST_PER_SIDE}
    for _ in range(depth):
        for side, walk in walks.items():
            reached, followed = next(walk)
            links.update(dict.fromkeys(followed))
            new = [each for each in reached if each not in points]
            shown = new[: room[side]]
            left_out.update(new[room[side] :])
            room[side] -= len(shown)
            for each, offset in zip(shown, _column(len(shown)), strict=True):
                points[each] = complex(side * (edges[side] + _STEP + offset.real), offset.imag)
            edges[side] = max((abs(points[each].real) for each in shown), default=edges[side])
    drawn = [link for link in links if link.source in points and link.target in points]
    return Focus(points, drawn, len(left_out - points.keys()))


def _walk(
    links_of: Mapping[str, Sequence[Link]], start: str, far_end: int
) -> Iterator[tuple[list[str], list[Link]]]:
    """Step by step: the entries first reached, and the links that led to them."""
    seen, reached = {start}, [start]
    while True:
        links = [link for each in reached for link in links_of.get(each, ()) if link[far_end] not in seen]
        reached = list(dict.fromkeys(link.target if far_end else link.source for link in links))
        seen.update(reached)
        yield reached, links


def _column(count: int) -> Iterator[complex]:
    """A long one is folded into several, each a little lower than the last so that their links part."""
    folds = math.ceil(count / max(_TALLEST, math.sqrt(count * 4))) or 1
    for at in range(count):
        yield complex(at % folds * CELL_WIDTH, (at - (count - 1) / 2) / folds * CELL_HEIGHT)
