"""What the ledger holds at any point of the prose."""

import sys
from bisect import bisect_right
from collections import defaultdict
from typing import NamedTuple

from studio.continuity.ledger import EntityState, apply_change
from studio.continuity.prose.timeline import Timeline
from studio.continuity.records import Category, StateChange


class Placed(NamedTuple):
    """A change, with the passage from which it holds and the span that it rests on, which may be empty."""

    at: int
    start: int
    end: int
    change: StateChange


class Moments:
    """A change that names no message stands at its scene's last, since it is certain only from there."""

    def __init__(self, timeline: Timeline) -> None:
        self.by_passage: defaultdict[int, list[Placed]] = defaultdict(list)
        self._by_entity: defaultdict[str, list[Placed]] = defaultdict(list)
        for _, last, change in timeline.changes if timeline.passages else ():
            at = max(last, 0)
            start = timeline.passages[at].text.find(change.passage) if change.passage else -1
            placed = Placed(at, *((start, start + len(change.passage)) if start >= 0 else (0, 0)), change)
            self.by_passage[at].append(placed)
            self._by_entity[change.entity_id].append(placed)
        self._rows = {key: sorted(each.at for each in placed) for key, placed in self._by_entity.items()}
        self._states: dict[tuple[str, int], EntityState] = {}  # by entity, and how many of its changes hold

    def after(self, entity_id: str, at: int) -> EntityState:
        key = entity_id, bisect_right(self._rows.get(entity_id, ()), at)
        if key not in self._states:
            self._states[key] = self.within(entity_id, at, sys.maxsize)
        return self._states[key]

    def within(self, entity_id: str, at: int, offset: int) -> EntityState:
        """Returns the state after the sentence at that offset of a passage."""
        cells: defaultdict[Category, dict[str, str]] = defaultdict(dict)
        for each in self._by_entity.get(entity_id, ()):
            if (each.at, each.start) <= (at, offset):
                apply_change(cells[each.change.category], each.change.verb, each.change.value)
        return {each: tuple(cells[each].values()) for each in Category if cells.get(each)}
