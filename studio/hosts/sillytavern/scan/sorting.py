"""Sorting by `order` as the browser does it.

An entry with no order ties with every other. That is no ordering at all, so the result depends on the
exact comparisons made. For such lists this module makes those of Chromium 156: Timsort's runs and
galloping, merged in Powersort's order. Python's own sort is close, but differs and changes with its version.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from typing import TypeVar

T = TypeVar("T")
_Item = tuple[float, int]  # an order, and a place in the input

_MIN_GALLOP = 7
_SHORTEST_WITH_RUNS = 16


def highest_first(items: Sequence[T], order_of: Callable[[T], float]) -> list[T]:
    orders = [order_of(item) for item in items]
    if not any(order != order for order in orders):
        return sorted(items, key=order_of, reverse=True)
    return [items[place] for _, place in _Timsort().sort([(order, at) for at, order in enumerate(orders)])]


def _precedes(one: _Item, other: _Item) -> bool:
    return one[0] > other[0]


class _Timsort:
    def __init__(self) -> None:
        self._min_gallop = _MIN_GALLOP

    def sort(self, items: list[_Item]) -> list[_Item]:
        parts = 1 << max(len(items).bit_length() - 6, 0)  # of 32 to 64 items each
        carry = 0
        runs: list[list[_Item]] = []
        powers: list[int] = []  # of the border after each run but the last
        start = 0
        while start < len(items):
            shortest, carry = divmod(carry + len(items), parts)
            run = _next_run(items, start, shortest)
            if runs:
                power = _power(start - len(runs[-1]), start, start + len(run), len(items))
                while powers and powers[-1] > power:
                    powers.pop()
                    runs[-2:] = [self._merge(*runs[-2:])]
                powers.append(power)
            runs.append(run)
            start += len(run)
        while len(runs) > 1:
            at = len(runs) - (3 if len(runs) > 2 and len(runs[-3]) < len(runs[-1]) else 2)
            runs[at : at + 2] = [self._merge(runs[at], runs[at + 1])]
        return runs[0]

    def _merge(self, left: list[_Item], right: list[_Item]) -> list[_Item]:
        settled = _gallop(lambda item: not _precedes(right[0], item), left, 0)
        if settled == len(left):
            return left + right
        unsettled = _gallop(lambda item: _precedes(item, left[-1]), right, len(right) - 1)
        if not unsettled:
            return left + right
        if len(left) - settled <= unsettled:
            middle = self._merge_upwards(left[settled:], right[:unsettled])
        else:
            middle = self._merge_downwards(left[settled:], right[:unsettled])
        return left[:settled] + middle + right[unsettled:]

    def _merge_upwards(self, left: list[_Item], right: list[_Item]) -> list[_Item]:
        def count(takes: Callable[[_Item], bool], items: list[_Item]) -> int:
            return _gallop(takes, items, 0)

        return self._interleave(left, right, _precedes, count, held_leads=True)

    def _merge_downwards(self, left: list[_Item], right: list[_Item]) -> list[_Item]:
        def count(takes: Callable[[_Item], bool], items: list[_Item]) -> int:
            return len(items) - _gallop(lambda item: not takes(item), items[::-1], len(items) - 1)

        merged = self._interleave(
            right[::-1], left[::-1], lambda a, b: _precedes(b, a), count, held_leads=False
        )
        return merged[::-1]

    def _interleave(
        self,
        held: list[_Item],
        other: list[_Item],
        leads: Callable[[_Item, _Item], bool],
        count: Callable[[Callable[[_Item], bool], list[_Item]], int],
        held_leads: bool,
    ) -> list[_Item]:
        """Uses up both lists. The first of `other` is known to come first, and the last of `held` last."""
        merged = [other.pop(0)]

        def move(source: list[_Item], amount: int) -> bool:
            merged.extend(source[:amount])
            del source[:amount]
            return len(held) > 1 and bool(other)

        def gallop(source: list[_Item]) -> int:
            if source is held:
                return count(lambda item: not leads(other[0], item), held)
            return count(lambda item: leads(item, held[0]), other)

        first, second = (held, other) if held_leads else (other, held)
        going = move(held, 0)
        while going:
            streak, winner = 0, held
            while going and streak < self._min_gallop:
                source = other if leads(other[0], held[0]) else held
                streak, winner = streak + 1 if source is winner else 1, source
                going = move(source, 1)
            self._min_gallop += going
            wins = [_MIN_GALLOP]
            while going and max(wins) >= _MIN_GALLOP:
                self._min_gallop = max(self._min_gallop - 1, 1)
                wins = []
                for source, opposite in ((first, second), (second, first)):
                    if going:
                        wins.append(gallop(source))
                        going = move(source, wins[-1]) and move(opposite, 1)
            self._min_gallop += going
        return merged + other + held


def _next_run(items: list[_Item], start: int, shortest: int) -> list[_Item]:
    end = start + 1
    descends = False
    if len(items) >= _SHORTEST_WITH_RUNS and end < len(items):
        descends = _precedes(items[end], items[start])
        while end < len(items) and _precedes(items[end], items[end - 1]) == descends:
            end += 1
    run = items[start:end][:: -1 if descends else 1]
    for item in items[end : start + shortest]:
        run.insert(bisect_left(run, True, key=lambda placed: _precedes(item, placed)), item)
    return run


def _power(start: int, border: int, end: int, total: int) -> int:
    """How often the whole must be halved to part the middles of two neighbouring runs."""
    power = 0
    while ((start + border) << power) // (2 * total) == ((border + end) << power) // (2 * total):
        power += 1
    return power


def _gallop(is_before: Callable[[_Item], bool], items: list[_Item], hint: int) -> int:
    """Counts the items before a point, in growing strides from the hint and then by halving."""
    near, far = 0, 1
    if is_before(items[hint]):
        while hint + far < len(items) and is_before(items[hint + far]):
            near, far = far, 2 * far + 1
        low, high = hint + near + 1, min(hint + far, len(items))
    else:
        while far <= hint and not is_before(items[hint - far]):
            near, far = far, 2 * far + 1
        low, high = max(hint - far + 1, 0), hint - near
    return bisect_left(items, True, low, high, key=lambda item: not is_before(item))
