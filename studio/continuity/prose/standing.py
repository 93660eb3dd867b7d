"""What the ledger says at one passage, in the terms that the prose asks in."""

from collections import defaultdict
from collections.abc import Sequence

from studio.continuity.ledger import Ledger, bare
from studio.continuity.prose.language import Language
from studio.continuity.prose.nouns import Noun, Nouns
from studio.continuity.prose.phrases import Phrase
from studio.continuity.prose.timeline import State, Timed
from studio.continuity.records import Category, StateChange
from studio.continuity.values import are_apart, says_dead


class Standing:
    def __init__(self, ledger: Ledger, changes: Sequence[Timed], language: Language) -> None:
        self.ledger, self.state, self._language = ledger, State(changes), language
        self.things = Nouns.of(ledger, Category.POSSESSION, language)
        self.places = Nouns.of(ledger, Category.LOCATION, language)
        self.dead: dict[str, StateChange] = {}  # by entity id, each with the change that says so
        self._holders: defaultdict[Noun, dict[str, StateChange]] = defaultdict(dict)
        self._held: dict[str, dict[Noun, StateChange]] = {}

    def go_to(self, at: int) -> None:
        for change in self.state.go_to(at):
            who, cell = change.entity_id, self.state.cells[change.entity_id, change.category]
            if change.category == Category.STATUS and says_dead(cell):
                self.dead.setdefault(who, change)
            elif change.category == Category.STATUS:
                self.dead.pop(who, None)
            elif change.category == Category.POSSESSION:
                for noun in self._held.get(who, ()):
                    del self._holders[noun][who]
                causes = self.state.causes
                self._held[who] = {
                    self.things.of_value(key): causes[who, change.category, key] for key in cell
                }
                for noun, cause in self._held[who].items():
                    self._holders[noun][who] = cause

    def holders(self, thing: Noun) -> dict[str, StateChange]:
        """Returns, by the holder's id, the change by which they have it."""
        return self._holders[thing]

    def is_changing_hands(self, thing: Noun) -> bool:
        moving = (each for each in self.state.under_way.values() if each.category == Category.POSSESSION)
        return any(
            self.things.of_value(each.value) == thing
            or (each.entity_id in self._holders[thing] and each.verb == "set")
            for each in moving
        )

    def place_meant(self, phrase: Phrase) -> Noun | None:
        """Returns a place that the ledger knows. “The door of the mill” is at the mill."""
        return self.places.meant_by(phrase) or self.places.meant_by(
            phrase.whole(self._language, any_part=True)
        )

    def is_elsewhere(self, entity_id: str, phrase: Phrase) -> StateChange | None:
        """Returns the change that has someone in a place apart from this one."""
        cell = self.state.sure(entity_id, Category.LOCATION)
        if not cell or not all(self._is_apart(value, phrase) for value in cell):
            return None
        return self.state.causes[entity_id, Category.LOCATION, next(iter(cell))]

    def _is_apart(self, value: str, phrase: Phrase) -> bool:
        language, here, there = self._language, self.places.of_value(value), self.place_meant(phrase)
        heads = [self._kind_of(noun) for noun in (here, there or phrase.whole(language).words) if noun]
        if len(heads) < 2 or not language.words["regions"].isdisjoint(heads):
            return False
        if there is None:  # only the word lists can tell
            return language.are_apart(*heads)
        return (
            are_apart(" ".join(here), " ".join(there))
            and there not in self._around(here)
            and here not in self._around(there)
        )

    def _kind_of(self, place: Noun) -> str:
        """An “engine room” is told by its first word."""
        head = Phrase(place, "", "", 0).head
        return place[-2] if head in ("room", "deck", "hall") and len(place) > 1 else head

    def _around(self, place: Noun) -> set[Noun]:
        """Returns the places that the ledger puts this one in, at any remove."""
        found, waiting = set[Noun](), [place]
        while waiting:
            name = bare(self.places.spelling.get(waiting.pop(), ""))
            entity = self.ledger.entity_named(name) or self.ledger.entity_named(f"the {name}")
            outer = (
                {self.places.of_value(each) for each in self.state.cells[entity.id, Category.LOCATION]}
                if entity
                else set()
            )
            waiting += outer - found
            found |= outer
        return found
