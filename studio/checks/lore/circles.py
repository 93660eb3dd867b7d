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
        for thing, scope in things:
            self.add(thing, scope)

    def add(self, thing: T, scope: BookScope) -> None:
        record = next(self._numbers), thing, scope
        for circle in scope.circles:
            self._filed[circle][thing] = record

    def discard(self, thing: T, scope: BookScope) -> None:
        for circle in scope.circles:
            self._filed[circle].pop(thing, None)

    def within(self, circles: Iterable[int]) -> Iterator[T]:
        return (thing for _, thing, _ in self._records(circles))

    def met_by(self, scope: BookScope) -> Iterator[T]:
        return self.within(scope.sometimes_with)

    def always_with(self, scope: BookScope) -> Iterator[T]:
        records = self._records(scope.always_with[0])
        return (thing for _, thing, theirs in records if scope.is_always_with(theirs))

    def _records(self, circles: Iterable[int]) -> Iterator[tuple[int, T, BookScope]]:
        lists = [self._filed[circle].values() for circle in circles if circle in self._filed]
        return (record for record, _ in groupby(merge(*lists)))
