"""Where the prose says what the ledger rules out. A false alarm costs more than a miss."""

from collections.abc import Iterator, Sequence
from enum import Enum, auto
from typing import NamedTuple

from studio.continuity.prose.events import Event, Kind
from studio.continuity.prose.phrases import Phrase
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.sentences import NAME
from studio.continuity.prose.standing import Standing
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Category, StateChange

_LIVING = (Kind.ACTS, Kind.SPEAKS)
_HANDLING = (Kind.USES, Kind.GIVES, Kind.DROPS, Kind.PUTS_ON)
_MOVING = (Kind.ARRIVES, Kind.LEAVES, Kind.MOVES)


class SlipKind(Enum):
    DEAD = auto()
    THING = auto()
    PLACE = auto()


class Slip(NamedTuple):
    kind: SlipKind
    passage: Passage
    event: Event
    entity_id: str  # who slips
    earlier: StateChange  # the fact that rules it out
    value: str = ""  # the thing or the place, as the ledger spells it if it has it


def slips_at(standing: Standing, passage: Passage, reader: Reader) -> Iterator[Slip]:
    """Only the ledger counts as known. A handover or a journey in the prose excuses only its own passage."""
    found: dict[object, Slip] = {}
    events = reader.events(passage)
    for event in events:
        if event.what or (
            standing.dead and event.kind in _LIVING and not standing.dead.keys().isdisjoint(event.who)
        ):
            for slip in _slips_of(standing, passage, event, events, reader):
                found.setdefault((slip.kind, slip.entity_id, slip.value), slip)
    dead = {slip.entity_id for slip in found.values() if slip.kind is SlipKind.DEAD}
    yield from (each for each in found.values() if each.kind is SlipKind.DEAD or each.entity_id not in dead)


def _slips_of(
    standing: Standing, passage: Passage, event: Event, events: Sequence[Event], reader: Reader
) -> Iterator[Slip]:
    if event.kind in _LIVING:
        for who in event.who:
            if who in standing.dead and not standing.state.unsure[who, Category.STATUS]:
                yield Slip(SlipKind.DEAD, passage, event, who, standing.dead[who])
    elif event.what and event.kind in _HANDLING:
        if earlier := _held_by_another(standing, event, event.what, events, reader):
            yield Slip(SlipKind.THING, passage, event, event.who[0], earlier, earlier.value)
    elif event.what and event.kind is Kind.IS_AT:
        for who in event.who:
            earlier = None if who in standing.dead else standing.is_elsewhere(who, event.what)
            if earlier and not any(each.kind in _MOVING and who in each.who for each in events):
                known = standing.place_meant(event.what)
                value = standing.places.spelling[known] if known else " ".join(event.what.words)
                yield Slip(SlipKind.PLACE, passage, event, who, earlier, value)


def _held_by_another(
    standing: Standing, event: Event, phrase: Phrase, events: Sequence[Event], reader: Reader
) -> StateChange | None:
    lists, thing = reader.language.words, standing.things.meant_by(phrase)
    holders = standing.holders(thing) if thing else {}
    if (
        not (thing and holders)
        or not holders.keys().isdisjoint(event.who)
        or standing.is_changing_hands(thing)
    ):
        return None
    # Anyone may have a sword of their own.
    is_own = phrase.determiner in lists["possessive"] or (
        phrase.determiner == NAME and phrase.owner not in holders
    )
    if (
        phrase.determiner in lists["indefinite"]
        or "own" in phrase.words
        or (is_own and len(phrase.words) < 2)
    ):
        return None
    for each in events:
        has_got_it = each.kind is Kind.TAKES and each.who == event.who
        is_let_go = each.kind in (Kind.GIVES, Kind.DROPS) and not holders.keys().isdisjoint(each.who)
        if (has_got_it or is_let_go) and each.what and standing.things.meant_by(each.what) == thing:
            return None
    return next((cause for who, cause in holders.items() if who in reader.names.characters), None)
