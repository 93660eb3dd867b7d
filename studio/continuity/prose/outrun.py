"""Lore that the story has left behind: it speaks of the dead as living, or of a thing as its old holder's."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from studio.continuity.ledger import Ledger
from studio.continuity.prose.clauses import Parser
from studio.continuity.prose.events import Kind
from studio.continuity.prose.narration import events_in
from studio.continuity.prose.nouns import Noun
from studio.continuity.prose.phrases import People, Phrase
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.sentences import sentences
from studio.continuity.prose.standing import Standing
from studio.continuity.prose.timeline import Timeline
from studio.continuity.records import Category, StateChange, Verb


class Outrun(NamedTuple):
    spans: tuple[tuple[int, int], ...]  # of the sentences, in order
    entity_id: str  # whom they speak of
    change: StateChange  # the death, or the loss of the thing
    thing: str = ""


class Ending:
    """The state at the story's end, against which lore is read."""

    def __init__(self, ledger: Ledger, timeline: Timeline, reader: Reader) -> None:
        reader.know(ledger.entities.values(), timeline.passages)
        self._reader, self._standing = reader, Standing(ledger, timeline.changes, reader.language)
        self._standing.go_to(max((each.last for each in timeline.changes), default=0) + 1)
        self._losses = dict(self._lost(each.change for each in timeline.changes))
        self._changed = {*self._standing.dead, *(who for who, _ in self._losses)}
        self.can_outrun = bool(self._changed)

    def _lost(self, changes: Iterable[StateChange]) -> Iterator[tuple[tuple[str, Noun], StateChange]]:
        """A thing is lost when it is removed, and when its cell is set to something else."""
        held: defaultdict[str, set[Noun]] = defaultdict(set)
        for each in (each for each in changes if each.category == Category.POSSESSION):
            thing, own = self._standing.things.of_value(each.value), held[each.entity_id]
            lost = {Verb.REMOVE: {thing}, Verb.SET: own - {thing}, Verb.ADD: set()}[each.verb]
            held[each.entity_id] = (own | {thing}) - lost
            yield from (((each.entity_id, one), each) for one in lost if one)

    def outrun_in(self, text: str, subject: str = "") -> list[Outrun]:
        """`subject` names whom the text is about, its “he” or “she”. Each fact comes once."""
        names, found = self._reader.names, dict[object, Outrun]()
        named = {names.id_of(subject), *(each.entity_id for each in names.mentions(text))}
        for each in () if named.isdisjoint(self._changed) else self._all(text, subject):
            first = found.setdefault(fact := (each.change.id, each.thing), each)
            found[fact] = first._replace(spans=tuple(sorted({*first.spans, *each.spans})))
        return list(found.values())

    def _all(self, text: str, subject: str) -> Iterator[Outrun]:
        names, language, dead = self._reader.names, self._reader.language, self._standing.dead
        own = names.id_of(subject)
        events = events_in(
            text, People(third=own if own in names.characters else ""), names, language, trusts_third=True
        )
        characters = [each for each in names.mentions(text) if each.entity_id in names.characters]
        told = list(sentences(text, characters))
        # Lore that tells of a death already is not behind.
        mourned = {
            who
            for each in told
            if not language.words["dead"].union(["died", "late", "death"]).isdisjoint(each.words)
            for who in (*each.names.values(), own)
        }
        for event in (each for each in events if not each.is_past):
            for who in event.who:
                if who in dead and who not in mourned and event.kind in (Kind.ACTS, Kind.SPEAKS, Kind.IS):
                    yield Outrun(((event.start, event.end),), who, dead[who])
                elif (
                    event.what
                    and event.kind in (Kind.OWNS, Kind.USES)
                    and (loss := self._loss(who, event.what))
                ):
                    yield Outrun(((event.start, event.end),), who, *loss)
        for sentence in told:
            is_present = (
                language.words["past_copulas"]
                .union(["once", "former", "formerly", "lost"])
                .isdisjoint(sentence.words)
            )
            for at, who in sentence.names.items() if is_present else ():
                phrase = Parser(sentence, People(), language).phrase(at)
                if phrase and phrase.owner and (loss := self._loss(who, phrase)):
                    yield Outrun(((sentence.start, sentence.end),), who, *loss)

    def _loss(self, who: str, phrase: Phrase) -> tuple[StateChange, str] | None:
        things = self._standing.things
        # A verb may follow the noun, as in “Ada’s key opens”.
        shorter = (phrase._replace(words=phrase.words[:length]) for length in range(len(phrase.words), 0, -1))
        thing = next(filter(None, map(things.meant_by, shorter)), None)
        holders = self._standing.holders(thing) if thing else {}
        if not thing or who in holders or (who, thing) not in self._losses:
            return None
        return self._losses[who, thing], things.spelling[thing]
