"""Reads passages once, and remembers what it found for as long as they and the names stay the same."""

from collections.abc import Iterable

from studio.continuity.prose.clauses import People
from studio.continuity.prose.events import Event
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Names
from studio.continuity.prose.narration import events_in
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Entity

_MOST_KEPT = 50_000  # passages


class Reader:
    def __init__(self) -> None:
        self.language, self.names = english(), Names(())
        self._entities: list[Entity] = []
        self._events: dict[tuple[str, str, str], list[Event]] = {}

    def know(self, entities: Iterable[Entity]) -> None:
        if (entities := list(entities)) != self._entities:
            names, self._entities = Names(entities), entities
            if names.key != self.names.key or len(self._events) > _MOST_KEPT:
                self.names, self._events = names, {}

    def events(self, passage: Passage) -> list[Event]:
        key = passage.text, passage.speaker, passage.addressed
        if (found := self._events.get(key)) is None:
            people = People(self.names.id_of(passage.speaker), self.names.id_of(passage.addressed))
            found = self._events[key] = events_in(passage.text, people, self.names, self.language)
        return found
