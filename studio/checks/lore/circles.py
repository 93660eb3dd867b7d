"""Finds what belongs to the books that one book can meet, without going through all books."""

from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator
from heapq import merge
from itertools import count, groupby
from typing import Generic, TypeVar

from studio.checks.request import BookScope

T = TypeVar("T", bound=Hashable)


class ByCircle(Generic[T]):
    """Things filed under their books' circles. They come back in the order in which they were added."""

    def __init__(self, things: Iterable[tuple[T, BookScope]] = ()) -> None:
        self._filed: defaultdict[int, dict[T, tuple[int, T, BookScope]]] = defaultdict(dict)
        self._numbers = count()
        for thing, standing in things:
            self.add(thing, standing)

    def add(self, thing: T, standing: BookScope) -> None:
        record = next(self._numbers), thing, standing
        for circle in standing.circles:
            self._filed[circle][thing] = record

    def discard(self, thing: T, standing: BookScope) -> None:
        for circle in standing.circles:
            self._filed[circle].pop(thing, None)

    def within(self, circles: Iterable[int]) -> Iterator[T]:
        return (thing for _, thing, _ in self._records(circles))

    def met_by(self, standing: BookScope) -> Iterator[T]:
        return self.within(standing.sometimes_with)

    def always_with(self, standing: BookScope) -> Iterator[T]:
        records = self._records(standing.always_with[0])
        return (thing for _, thing, theirs in records if standing.is_always_with(theirs))

    def _records(self, circles: Iterable[int]) -> Iterator[tuple[int, T, BookScope]]:
        lists = [self._filed[circle].values() for circle in circles if circle in self._filed]
        return (record for record, _ in groupby(merge(*lists)))
