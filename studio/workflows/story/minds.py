"""Edits to characters' minds."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.common.errors import StudioError
from studio.continuity.minds import SIZE_LIMITS, MindHistory, Question, question_for
from studio.continuity.records import Mind, MindTurn
from studio.project.edit import Edit
from studio.project.library import Library


@dataclass(frozen=True, kw_only=True)
class Answers:
    fills: Sequence[str] = ()  # at most `Question.fills`; what is left out is asked for again
    promotion: str = ""  # `Question.candidate`, reworded, if it outlasts the weakest entry
    replaces: int | None = None  # that entry's row in the mindspace, fills included
    impression: str = ""  # empty if the character was absent


def add_mind(library: Library, story_id: str, name: str) -> Edit:
    return rename_mind(library, Mind(story_id=story_id, name=""), name, "new mind")


def rename_mind(library: Library, mind: Mind, name: str, label: str = "rename mind") -> Edit:
    name = _line(name)
    if not name:
        raise StudioError("A mind needs its character’s name.")
    others = (each for each in library.inside(Mind, mind.story_id) if each.id != mind.id)
    if any(each.name.casefold() == name.casefold() for each in others):
        raise StudioError(f"“{name}” has a mind in this story already.")
    return Edit(label, [replace(mind, name=name)])


def resize(mind: Mind, impressions: int, mindspace: int) -> Edit:
    least, most = SIZE_LIMITS
    if not (least <= impressions <= most and least <= mindspace <= most):
        raise StudioError(f"A list can have from {least} to {most} entries.")
    resized = replace(mind, impressions_size=impressions, mindspace_size=mindspace)
    return Edit("resize mind", [resized], merge_key=(mind.id, "sizes"))


def delete_mind(library: Library, mind: Mind) -> Edit:
    return Edit.deleting(f"the mind of “{mind.name}”", [mind, *_turns(library, mind)])


def history(library: Library, mind: Mind) -> MindHistory:
    return MindHistory(library.storyline(mind.story_id), mind, _turns(library, mind))


def next_question(library: Library, mind: Mind, scene_id: str, message_id: str | None = None) -> Question:
    """Returns what a new turn asks after that message, or at the scene's end."""
    past = history(library, mind)
    return question_for(mind, past.state_after(past.count_by(scene_id, message_id)))


def record_turn(
    library: Library,
    mind: Mind,
    scene_id: str,
    answers: Answers,
    *,
    message_id: str | None = None,
    model: str = "",
    passage: str = "",
) -> Edit:
    """Answers `next_question` of the same scene and message."""
    place = max((each.place for each in _turns(library, mind)), default=-1) + 1
    turn = MindTurn(
        story_id=mind.story_id,
        mind_id=mind.id,
        place=place,
        scene_id=scene_id,
        message_id=message_id,
        model=model,
        passage=passage,
    )
    return Edit("record turn", [_answered(library, turn, answers)])


def change_turn(library: Library, turn: MindTurn, answers: Answers, message_id: str | None) -> Edit:
    """The turn becomes the user's own."""
    own = replace(turn, message_id=message_id, model="", passage="")
    return Edit("change turn", [_answered(library, own, answers)])


def delete_turn(turn: MindTurn) -> Edit:
    return Edit.deleting("the turn", [turn])


def question_of(library: Library, turn: MindTurn) -> Question:
    """Returns what the turn asks where it stands, whether or not it is stored so."""
    mind = library.get(Mind, turn.mind_id)
    turns = [*(each for each in _turns(library, mind) if each.id != turn.id), turn]
    step = MindHistory(library.storyline(mind.story_id), mind, turns).step_of(turn.id)
    assert step is not None
    return step.question


def _answered(library: Library, turn: MindTurn, answers: Answers) -> MindTurn:
    line = library.storyline(turn.story_id)
    if turn.scene_id is not None and turn.scene_id not in line.numbers:
        raise StudioError("That scene is no longer in the story.")
    fills, promotion = [each for each in map(_line, answers.fills) if each], _line(answers.promotion)
    question = question_of(library, turn)
    _check(question, fills, promotion, answers.replaces)
    return replace(
        turn,
        fills=fills,
        promotion=promotion,
        judged_id=question.candidate_id if promotion else None,
        replaces=answers.replaces,
        impression=_line(answers.impression),
        basis=line.basis(turn.scene_id),
    )


def _check(question: Question, fills: Sequence[str], promotion: str, replaces: int | None) -> None:
    if len(fills) > question.fills:
        raise StudioError(f"The mindspace has room for {question.fills} more, not for {len(fills)}.")
    if not promotion and replaces is None:
        return
    if question.candidate is None:
        raise StudioError("No impression is judged on this turn, so none can enter the mindspace.")
    if not promotion:
        raise StudioError("Rewrite the impression as a lasting thought, or choose to forget it.")
    if replaces not in range(len(question.state.mindspace) + len(fills)):
        raise StudioError("Choose the mindspace entry that the impression replaces.")


def _turns(library: Library, mind: Mind) -> list[MindTurn]:
    return [each for each in library.inside(MindTurn, mind.story_id) if each.mind_id == mind.id]


def _line(text: str) -> str:
    return " ".join(text.split())
