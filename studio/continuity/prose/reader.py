"""Reads a passage once, and again only if it names someone else than before."""

from collections.abc import Iterable
from typing import NamedTuple

from studio.continuity.prose.events import Event
from studio.continuity.prose.language import english
from studio.continuity.prose.names import Names
from studio.continuity.prose.narration import events_in
from studio.continuity.prose.phrases import People
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Entity

_MOST_KEPT = 50_000  # passages


class _Parsed(NamedTuple):
    names_key: object  # of the names that it was last found right for
    basis: object  # the people and the mentions that it rests on
    events: list[Event]


class ParsedProse:
    """What has been read of one story. Several readers can share it, each with names of its own."""

    def __init__(self) -> None:
        self.passages: dict[tuple[str, str, str], _Parsed] = {}
        self._given: tuple[list[Entity], set[str]] = [], set()
        self._names = Names(())

    def names(self, entities: Iterable[Entity], passages: Iterable[Passage]) -> Names:
        """A speaker who is no entity yet counts as a character, whose id is its name."""
        given = list(entities), {each.speaker for each in passages}
        if is_full := len(self.passages) > _MOST_KEPT:
            self.passages.clear()
        if is_full or given != self._given:
            names = Names(given[0])
            if others := sorted(name for name in given[1] if name.strip() and not names.id_of(name)):
                names = Names([*given[0], *(Entity(id=name, story_id="", name=name) for name in others)])
            self._given, self._names = given, names
        return self._names


class Reader:
    def __init__(self, parsed: ParsedProse | None = None) -> None:
        self.language, self.names, self._parsed = english(), Names(()), parsed or ParsedProse()

    def know(self, entities: Iterable[Entity], passages: Iterable[Passage] = ()) -> None:
        self.names = self._parsed.names(entities, passages)

    def events(self, passage: Passage) -> list[Event]:
        names, key = self.names, (passage.text, passage.speaker, passage.addressed)
        old = self._parsed.passages.get(key)
        if old and old.names_key is names.key:
            return old.events
        people = People(names.id_of(passage.speaker), names.id_of(passage.addressed))
        mentions = names.mentions(passage.text)
        basis = people, mentions, [each.entity_id in names.characters for each in mentions]
        events = (
            old.events
            if old and old.basis == basis
            else events_in(passage.text, people, names, self.language)
        )
        self._parsed.passages[key] = _Parsed(names.key, basis, events)
        return events
