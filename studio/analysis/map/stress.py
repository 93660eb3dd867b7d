"""Places a connected graph so that distances on the page follow distances along its links.

Stress is lowered one pair at a time (Zheng, Pawar and Goodman, 2018). In a large graph each node is held
against its neighbours and a few far-flung pivots only, which keeps the work linear.
"""

import cmath
import math
import random
from collections.abc import Callable, Sequence
from itertools import pairwise

Neighbours = Sequence[Sequence[int]]
_Term = tuple[int, int, int, bool]  # two nodes, the steps between them, and whether the second moves too

_MOST_TERMS = 40_000
_FEWEST_PIVOTS = 8
_ROUNDS = 16
_LAST_RATE = 0.05


def spread(neighbours: Neighbours, checkpoint: Callable[[], None]) -> list[complex]:
    """A link is about 1 long. The result lies around 0, with its longer side across."""
    if len(neighbours) <= 2:
        return [complex(node) for node in range(len(neighbours))]
    rng = random.Random(0)
    terms = _terms(neighbours, checkpoint)
    rng.shuffle(terms)
    points = [complex(rng.random(), rng.random()) for _ in neighbours]
    first_rate = max(steps for _, _, steps, _ in terms) ** 2
    for number in range(_ROUNDS):
        checkpoint()
        rate = first_rate * (_LAST_RATE / first_rate) ** (number / (_ROUNDS - 1))
        _relax(points, terms, rate)
        terms.reverse()
    return _levelled(points)


def steps_from(start: int, neighbours: Neighbours) -> dict[int, int]:
    """To every node that can be reached, nearest first."""
    steps, queue = {start: 0}, [start]
    for node in queue:
        for other in neighbours[node]:
            if other not in steps:
                steps[other] = steps[node] + 1
                queue.append(other)
    return steps


def _terms(neighbours: Neighbours, checkpoint: Callable[[], None]) -> list[_Term]:
    count = len(neighbours)
    if count * count <= 2 * _MOST_TERMS:
        rows = (steps_from(node, neighbours).items() for node in range(count))
        return [(a, b, steps, True) for a, row in enumerate(rows) for b, steps in row if a < b]
    terms = [(a, b, 1, True) for a, others in enumerate(neighbours) for b in others if a < b]
    terms = terms[:: len(terms) // _MOST_TERMS + 1]
    # Two that share a neighbour would otherwise end up on one spot.
    terms += [(a, b, 2, True) for each in neighbours for a, b in pairwise(each[:20])]
    nearest, pivot = [count] * count, 0
    for _ in range(max(_MOST_TERMS // count, _FEWEST_PIVOTS)):
        checkpoint()
        for node, steps in steps_from(pivot, neighbours).items():
            nearest[node] = min(nearest[node], steps)
            if steps > 1:
                terms.append((node, pivot, steps, False))
        pivot = nearest.index(max(nearest))
    return terms


def _relax(points: list[complex], terms: list[_Term], rate: float) -> None:
    for a, b, steps, is_mutual in terms:
        gap = points[a] - points[b]
        share = rate / (steps * steps)
        move = gap * (0.5 if share > 1 else share / 2) * (1 - steps / (abs(gap) or 1))
        points[a] -= move
        if is_mutual:
            points[b] += move


def _levelled(points: list[complex]) -> list[complex]:
    centre = sum(points) / len(points)
    slant = cmath.phase(sum((point - centre) ** 2 for point in points)) / 2
    turn = complex(math.cos(slant), -math.sin(slant))
    return [(point - centre) * turn for point in points]
