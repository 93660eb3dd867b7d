"""Changes that the prose tells of, and that the ledger does not have yet. The author reviews each."""

from collections.abc import Callable, Iterator
from typing import NamedTuple

from studio.continuity.ledger import Ledger, folded
from studio.continuity.prose.events import Event, Kind
from studio.continuity.prose.names import lowered
from studio.continuity.prose.phrases import Phrase
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.standing import Standing
from studio.continuity.prose.timeline import Passage, Timed, Timeline
from studio.continuity.records import Category, Verb

_LONGEST = 2**32  # characters; no passage has more
_TELLING = frozenset(Kind) - {Kind.ACTS, Kind.SPEAKS, Kind.IS, Kind.IS_AT, Kind.MOVES, Kind.USES, Kind.OWNS}


class Fact(NamedTuple):
    entity_id: str
    category: Category
    verb: Verb
    value: str


class Proposal(NamedTuple):
    """Its facts belong together, as the two halves of a handover do."""

    passage: Passage
    start: int  # of its sentence
    end: int
    facts: tuple[Fact, ...]


def proposals_in(
    ledger: Ledger,
    timeline: Timeline,
    reader: Reader,
    rows: range | None = None,
    checkpoint: Callable[[], None] = lambda: None,
) -> Iterator[Proposal]:
    reader.know(ledger.entities.values(), timeline.passages)
    standing = Standing(ledger, [*_by_sentence(timeline)], reader.language)
    for at in range(len(timeline.passages)) if rows is None else rows:
        checkpoint()
        passage, proposed = timeline.passages[at], set[tuple[Fact, ...]]()
        for event in reader.events(passage):
            if event.kind in _TELLING:
                standing.go_to(at * _LONGEST + event.start)
                told = (fact for who in event.who for fact in _facts(standing, reader, passage, event, who))
                facts = tuple(fact for fact in dict.fromkeys(told) if _is_news(standing, fact))
                if facts and facts not in proposed:
                    proposed.add(facts)
                    yield Proposal(passage, event.start, event.end, facts)


def _by_sentence(timeline: Timeline) -> Iterator[Timed]:
    """Counts time in characters, so that what is taken in one sentence can be given away in the next."""
    for first, last, change in timeline.changes:
        is_placed = change.passage and first == last and 0 <= last < len(timeline.passages)
        start = timeline.passages[last].text.find(change.passage) if is_placed else -1
        yield Timed(first * _LONGEST, last * _LONGEST + (start if start >= 0 else _LONGEST - 1), change)


def _facts(standing: Standing, reader: Reader, passage: Passage, event: Event, who: str) -> Iterator[Fact]:
    what = event.what
    written = _as_written(passage, event, what) if what else ""
    if event.kind is Kind.DIES:
        yield from [Fact(who, Category.STATUS, Verb.SET, "dead")] * (who not in standing.dead)
    elif event.kind is Kind.IS_HURT:
        yield Fact(who, Category.PHYSICAL, Verb.ADD, event.word)
    elif event.kind is Kind.LEAVES:
        cell = standing.state.cells[who, Category.LOCATION]
        left = (
            value
            for key, value in cell.items()
            if not what or standing.places.of_value(key) == standing.place_meant(what)
        )
        yield from (Fact(who, Category.LOCATION, Verb.REMOVE, value) for value in left)
    elif what and event.kind is Kind.ARRIVES:
        known = standing.place_meant(what)
        if known or reader.language.is_place(what.head) or written[:1].isupper():
            yield Fact(
                who, Category.LOCATION, Verb.SET, standing.places.spelling[known] if known else written
            )
    elif what and event.kind in (Kind.PUTS_ON, Kind.TAKES_OFF):
        worn = [
            value
            for key, value in standing.state.cells[who, Category.APPEARANCE].items()
            if what.head in key.split()
        ]
        is_on = event.kind is Kind.PUTS_ON
        yield from (
            Fact(who, Category.APPEARANCE, Verb.ADD if is_on else Verb.REMOVE, each)
            for each in ([written] if is_on else worn)
        )
    elif what and (what.determiner or written[:1].isupper() or standing.things.meant_by(what)):
        thing = standing.things.meant_by(what)
        is_another = event.kind is Kind.TAKES and what.determiner in reader.language.words["indefinite"]
        holders = {} if is_another or not thing else standing.holders(thing)
        receiver = who if event.kind is Kind.TAKES else event.whom
        losers = (each for each in holders if each != receiver and (receiver or each == who))
        yield from (Fact(each, Category.POSSESSION, Verb.REMOVE, holders[each].value) for each in losers)
        if receiver and receiver not in holders:
            yield Fact(
                receiver, Category.POSSESSION, Verb.ADD, standing.things.spelling[thing] if thing else written
            )


def _as_written(passage: Passage, event: Event, phrase: Phrase) -> str:
    words = " ".join(phrase.words)
    at = lowered(passage.text).find(words, event.start, event.end)
    return words if at < 0 else passage.text[at : at + len(words)]


def _is_news(standing: Standing, fact: Fact) -> bool:
    """What is recorded for this very passage, or for its scene as a whole, is not."""
    value, state = folded(fact.value), standing.state
    for each in state.under_way.values():
        is_alike = folded(each.value) == value and (each.verb == Verb.REMOVE) == (fact.verb == Verb.REMOVE)
        replaces = each.verb == Verb.SET and (fact.category == Category.STATUS or fact.verb == Verb.REMOVE)
        if (each.entity_id, each.category) == fact[:2] and (is_alike or replaces):
            return False
    return (value in state.cells[fact.entity_id, fact.category]) == (fact.verb == Verb.REMOVE)
