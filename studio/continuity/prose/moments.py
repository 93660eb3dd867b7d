"""What the ledger holds at any point of the prose."""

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

    def state(self, entity_id: str, at: int, offset: int | None = None) -> EntityState:
        """Returns the state after a passage, or after the sentence at that offset in it."""
        cells: defaultdict[Category, dict[str, str]] = defaultdict(dict)
        for each in self._by_entity.get(entity_id, ()):
            if each.at < at or (each.at == at and (offset is None or each.start <= offset)):
                apply_change(cells[each.change.category], each.change.verb, each.change.value)
        return {each: tuple(cells[each].values()) for each in Category if cells.get(each)}
