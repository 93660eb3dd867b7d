"""Reads passages once, and remembers what it found for as long as they and the names stay the same."""

from collections.abc import Iterable

from studio.continuity.prose.events import Event
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Names
from studio.continuity.prose.narration import events_in
from studio.continuity.prose.phrases import People
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Entity

_MOST_KEPT = 50_000  # passages


class Reader:
    def __init__(self) -> None:
        self.language, self.names = english(), Names(())
        self._given: tuple[list[Entity], set[str]] = [], set()
        self._events: dict[tuple[str, str, str], list[Event]] = {}

    def know(self, entities: Iterable[Entity], passages: Iterable[Passage] = ()) -> None:
        """A speaker who is no entity yet counts as a character, whose id is its name."""
        given = list(entities), {each.speaker for each in passages}
        if given != self._given:
            names, self._given = Names(given[0]), given
            if others := sorted(name for name in given[1] if name.strip() and not names.id_of(name)):
                names = Names([*given[0], *(Entity(id=name, story_id="", name=name) for name in others)])
            if names.key != self.names.key or len(self._events) > _MOST_KEPT:
                self._events = {}
            self.names = names

    def events(self, passage: Passage) -> list[Event]:
        key = passage.text, passage.speaker, passage.addressed
        if (found := self._events.get(key)) is None:
            people = People(self.names.id_of(passage.speaker), self.names.id_of(passage.addressed))
            found = self._events[key] = events_in(passage.text, people, self.names, self.language)
        return found
