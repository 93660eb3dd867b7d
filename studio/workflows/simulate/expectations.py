"""Tests of the lore: saving what should happen on a turn, and judging a replay by it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.analysis.turns import turns_by_message
from studio.common.english import counted, one_line
from studio.continuity.layers import FittedLayer
from studio.continuity.records import Entity, Memory, Mind, Scene, StoryPart
from studio.engine.results import Outcome, Overview, TurnSummary
from studio.lore.chat import Chat
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Claim, Expectation
from studio.workflows.simulate.simulation import ResolvedSetup, SimulationChoices, profiles, resolve_setup

_WHAT_HAPPENED = {
    Outcome.FIRED: "It fires.",
    Outcome.STICKY: "It fires, because it is sticky.",
    Outcome.CUT: "The budget cuts it.",
    Outcome.BLOCKED: "It is blocked.",
    Outcome.SILENT: "It stays silent.",
}


@dataclass(frozen=True)
class ExpectationResult:
    expectation: Expectation
    holds: bool
    sentence: str
    turn: int | None = None  # its index, if the chat still has it


@dataclass(frozen=True)
class Batch:
    """Expectations that one replay settles. It has no stage if their profile has been deleted."""

    resolved: ResolvedSetup | None
    expectations: Sequence[Expectation]


def expect(
    library: Library,
    resolved: ResolvedSetup,
    turn: TurnSummary,
    claim: Claim,
    entry_id: str | None = None,
    tokens: int | None = None,
) -> Edit:
    """Replaces an earlier expectation of the same entry, or limit, on that turn."""
    assert resolved.chat is not None
    new = Expectation(
        chat_id=resolved.chat.id,
        message_id=turn.last_message_id,
        profile_id=resolved.profile.id,
        books=dict(resolved.book_choices),
        claim=claim,
        entry_id=entry_id,
        tokens=tokens,
    )
    same = (
        each
        for each in library.all(Expectation)
        if replace(each, id=new.id, claim=claim, tokens=tokens) == new
    )
    # The profile goes with it, in case it is the stand-in that a project has before it stores one.
    return Edit("add test", [resolved.profile, replace(new, id=next(same, new).id)])


def setup_of(expectation: Expectation) -> SimulationChoices:
    return SimulationChoices(
        chat_id=expectation.chat_id, profile_id=expectation.profile_id, books=expectation.books
    )


def batches(library: Library) -> list[Batch]:
    grouped: dict[object, list[Expectation]] = {}
    for each in library.all(Expectation):
        grouped.setdefault((each.chat_id, each.profile_id, frozenset(each.books.items())), []).append(each)
    known = {profile.id for profile in profiles(library)}
    return [
        Batch(resolve_setup(library, setup_of(group[0])) if group[0].profile_id in known else None, group)
        for group in grouped.values()
    ]


def judge(
    library: Library, batch: Batch, overview: Overview, layers: Sequence[Sequence[FittedLayer]] = ()
) -> list[ExpectationResult]:
    """An expectation is about the first turn after its message."""
    turns = {message_id: indexes[0] for message_id, indexes in turns_by_message(overview.turns).items()}
    rows = {entry_id: row for row, entry_id in enumerate(overview.entry_ids)}

    def finding(each: Expectation) -> ExpectationResult:
        if (turn := turns.get(each.message_id)) is None:
            why = (
                "The chat no longer has this turn: no reply follows its message now."
                if library.record(each.message_id)
                else "The chat no longer has this turn."
            )
            return ExpectationResult(each, False, why)
        shares = layers[turn] if layers else ()
        if each.claim is Claim.STAYS_UNDER:
            story = sum(share.tokens for share in shares)
            tokens = overview.turns[turn].tokens + story
            takes = (
                f"It takes {tokens:,}, with {story:,} in story layers." if story else f"It takes {tokens:,}."
            )
            return ExpectationResult(each, tokens < (each.tokens or 0), takes, turn)
        if is_about_a_layer(library, each):
            is_kept = any(line.record_id == each.entry_id for share in shares for line in share.kept)
            is_cut = any(line.record_id == each.entry_id for share in shares for line in share.dropped)
            absent = "Its layer has no room for it." if is_cut else "No layer has it."
            holds = is_kept == (each.claim is Claim.FIRES)
            return ExpectationResult(each, holds, "It is in the prompt." if is_kept else absent, turn)
        if library.find(Entry, each.entry_id) is None:
            return ExpectationResult(each, False, "The entry has been deleted.", turn)
        row = rows.get(each.entry_id or "")
        outcome = Outcome.SILENT if row is None else Outcome(overview.outcomes(row)[turn])
        sentence = "Its book is not used." if row is None else _WHAT_HAPPENED[outcome]
        return ExpectationResult(each, outcome.fired == (each.claim is Claim.FIRES), sentence, turn)

    return [finding(each) for each in batch.expectations]


def is_about_a_layer(library: Library, expectation: Expectation) -> bool:
    return isinstance(library.record(expectation.entry_id), StoryPart)


def not_run(batch: Batch, cause: str = "Its profile has been deleted.") -> list[ExpectationResult]:
    return [ExpectationResult(each, False, cause) for each in batch.expectations]


def wording_of(library: Library, expectation: Expectation) -> str:
    if expectation.claim is Claim.STAYS_UNDER:
        return f"The turn stays under {counted(expectation.tokens or 0, 'token')}"
    if isinstance(part := library.record(expectation.entry_id), Memory | Entity | Scene | Mind):
        name = one_line(part.text if isinstance(part, Memory) else part.name, 60)
        is_wanted = expectation.claim is Claim.FIRES
        return f"The story’s layers hold “{name}”" if is_wanted else f"The story’s layers leave out “{name}”"
    entry = library.find(Entry, expectation.entry_id)
    subject = f"“{one_line(entry.label, 60)}”" if entry else "A deleted entry"
    return f"{subject} fires" if expectation.claim is Claim.FIRES else f"{subject} does not fire"


def place_of(library: Library, finding: ExpectationResult) -> str:
    chat = library.find(Chat, finding.expectation.chat_id)
    name = one_line(chat.name, 60) if chat else ""
    return name if finding.turn is None else f"{name}, turn {finding.turn + 1}"


def delete_tests(tests: Sequence[Expectation]) -> Edit:
    return Edit.deleting(counted(len(tests), "test"), tests)
