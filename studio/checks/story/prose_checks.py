"""The prose, held against the ledger."""

from studio.checks.problem import Fix, Problem, Recording, Rule, Severity, Subject
from studio.common.english import one_line, quoted
from studio.continuity.prose.events import Kind
from studio.continuity.prose.proposals import Fact, Proposal
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.slips import Slip, SlipKind
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Category, Verb

DEAD_IN_PROSE = Rule("dead-in-prose", Severity.WARNING, "A dead character speaks or acts")
HELD_BY_ANOTHER = Rule("held-by-another", Severity.WARNING, "Uses someone else’s object")
WRONG_PLACE = Rule("wrong-place", Severity.WARNING, "Not where the ledger says")
_RULES = {SlipKind.DEAD: DEAD_IN_PROSE, SlipKind.THING: HELD_BY_ANOTHER, SlipKind.PLACE: WRONG_PLACE}


def slip_problem(story_id: str, slip: Slip, reader: Reader) -> Problem:
    """Its `related` are the one who slips, and the change that rules it out."""
    passage, span = slip.passage, (slip.event.start, slip.event.end)
    message = f"{_wording(slip, reader)} {quotation(passage, *span)}"
    subject = Subject(passage.id, story_id, span)
    related = slip.entity_id, slip.earlier.id
    label, facts = _change(slip, reader)
    recording = Recording.of(story_id, Proposal(passage, *span, facts))
    fixes = (Fix(label, (), general_label="Record the change", recording=recording),)
    return Problem(_RULES[slip.kind], subject, message, fixes, "", related, passage.number or None)


def quotation(passage: Passage, start: int, end: int) -> str:
    words = one_line(passage.text[start:end], 120)
    return f"Message {passage.number:,} says: {words}" if passage.number else f"The scene says: {words}"


def _change(slip: Slip, reader: Reader) -> tuple[str, tuple[Fact, ...]]:
    """Returns what the ledger lacks if the prose is right, with a label."""
    who, names = slip.entity_id, reader.names.by_id
    if slip.kind is SlipKind.DEAD:
        return f"Record that {names[who]} is alive", (Fact(who, Category.STATUS, Verb.SET, "alive"),)
    if slip.kind is SlipKind.PLACE:
        return f"Record the move to {quoted(slip.value)}", (
            Fact(who, Category.LOCATION, Verb.SET, slip.value),
        )
    loser = slip.earlier.entity_id
    loss = Fact(loser, Category.POSSESSION, Verb.REMOVE, slip.value)
    receiver = {Kind.GIVES: slip.event.whom, Kind.DROPS: ""}.get(slip.event.kind, who)
    gain = Fact(receiver, Category.POSSESSION, Verb.ADD, slip.value)
    if receiver == loser:  # it was borrowed, and comes back
        return f"Record that {names[loser]} gets it back", (loss, gain)
    if receiver:
        return f"Give it to {names[receiver]}", (loss, gain)
    return f"Record that {names[loser]} has lost it", (loss,)


def _wording(slip: Slip, reader: Reader) -> str:
    who, other = (reader.names.by_id[each] for each in (slip.entity_id, slip.earlier.entity_id))
    if slip.kind is SlipKind.DEAD:
        return (
            f"{who} speaks, but is dead." if slip.event.kind is Kind.SPEAKS else f"{who} acts, but is dead."
        )
    if slip.kind is SlipKind.PLACE:
        return f"{who} is at {quoted(slip.value)}, but the ledger says {quoted(slip.earlier.value)}."
    if slip.event.kind is Kind.GIVES:
        return f"{who} gives away {quoted(slip.value)}, but {other} holds it."
    return f"{who} has {quoted(slip.value)}, but {other} holds it."
