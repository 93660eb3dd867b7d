"""Asks the user's model. Nothing here changes a project: the answers are proposals."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import TypeVar

from studio.common.errors import StudioError
from studio.common.progress import Progress, in_thread
from studio.continuity.arc.draft import ArcDraft, ArcInputs
from studio.continuity.extraction import arc, mind
from studio.continuity.extraction.requests import TEXT, Request, record
from studio.continuity.extraction.scene import Extraction, ProposalKind, State, extended, next_request
from studio.continuity.records import Mind, MindTurn, Scene
from studio.lore.keys import split_keys
from studio.lore.record import JsonObject
from studio.project.library import Library
from studio.services.models.chat_model import ChatModel, PromptCut
from studio.workflows.story import minds
from studio.workflows.story.arcs.keys import is_fit, keys_for, subjects_of
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.story.llm.proposals import pending

T = TypeVar("T")


async def try_out(model: ChatModel) -> str:
    """Sends nothing of any project."""
    request = Request("Give the word back.", {"word": "lantern"}, record(word=TEXT))
    await in_thread(partial(_ask_to_fit, model, lambda _: request, dict))
    way = (
        ""
        if model.takes_schemas
        else " The server accepts no JSON schema, so the prompt describes the format."
    )
    if model.context < model.settings.context:
        way += f" The server has a context of {model.context:,} tokens, so scenes are split to fit."
    return f"It works: “{model.settings.name}” answered in JSON.{way}"


async def list_models(model: ChatModel) -> list[str]:
    return await in_thread(model.models)


async def extract_scene(
    library: Library, scene: Scene, model: ChatModel, progress: Callable[[float], None] = lambda _: None
) -> Extraction:
    """A long scene goes part by part. `progress` is told the share that is done."""
    line = library.storyline(scene.story_id)
    text = rest = line.text(scene)
    if not text.strip():
        raise StudioError(f"“{scene.name}” has no text to extract from.")
    state, before = _story_before(library, scene)
    found = Extraction(scene.id, line.basis(scene.id), model.settings.name)
    while rest.strip():
        progress(1 - len(rest) / len(text))
        request, part = next_request(rest, state, before, found.summary, model.context)
        known = len(found.chosen(ProposalKind.CHANGE))
        try:
            found = await in_thread(partial(model.ask, request, partial(extended, found, text)))
        except PromptCut:
            continue
        state.take(found.chosen(ProposalKind.CHANGE)[known:])
        rest = rest[len(part) :]
    return found


async def propose_turn(
    library: Library, owner: Mind, scene: Scene, message_id: str | None, model: ChatModel
) -> MindTurn:
    """Answers `minds.next_question` of the same scene and message."""
    question = minds.next_question(library, owner, scene.id, message_id)
    text = _turn_text(library, owner, scene, message_id)
    if not text.strip():
        raise StudioError(f"“{scene.name}” has no text for this turn.")
    turn = MindTurn(story_id=owner.story_id, mind_id=owner.id, model=model.settings.name)
    request_for = partial(mind.turn_request, owner.name, question, text)
    read = partial(mind.answered, turn, question, text)
    return await in_thread(partial(_ask_to_fit, model, request_for, read))


async def propose_arc(inputs: ArcInputs, model: ChatModel) -> ArcDraft:
    def write(progress: Progress) -> ArcDraft:
        draft = _ask_to_fit(model, partial(arc.arc_request, inputs), partial(arc.drafted, inputs), progress)
        keys = (key for each in draft.keys for key in split_keys(each))
        subjects = [key for key in keys if is_fit(key, inputs.own_names)] or subjects_of(inputs)
        return replace(draft, keys=keys_for(inputs, subjects))

    return await in_thread(write)


def _ask_to_fit(
    model: ChatModel,
    request_for: Callable[[int], Request],
    read: Callable[[JsonObject], T],
    progress: Progress,
) -> T:
    """Makes the request anew whenever the server turns out to run a smaller context."""
    while True:
        try:
            request = request_for(model.context)
        except StudioError as error:
            if model.context == model.settings.context:
                raise
            cause = f"The server has a context of only {model.context:,} tokens. Increase it on the server."
            raise StudioError(f"{error} {cause}") from None
        with suppress(PromptCut):
            return model.ask(request, read, progress)


def _story_before(library: Library, scene: Scene) -> tuple[State, list[str]]:
    """Returns the state and the summaries, as if what is still pending had been accepted."""
    ledger, state, summaries = ledger_of(library, scene.story_id), State(), []
    for earlier in ledger.line.scenes[: ledger.line.numbers[scene.id]]:
        waiting = pending(library, earlier)
        if waiting and waiting.basis != ledger.line.basis(earlier.id):
            waiting = None
        for new in waiting.chosen(ProposalKind.CHANGE) if waiting else ():
            known = ledger.entity_named(new.entity)
            state.apply(known.name if known else new.entity, new.category, new.verb, new.text)
        for each in ledger.changes_in(earlier.id):
            if not (waiting and each.model):
                state.apply(ledger.entities[each.entity_id].name, each.category, each.verb, each.value)
        summaries.append(
            waiting.summary if waiting and waiting.chosen(ProposalKind.SUMMARY) else earlier.summary
        )
    return state, list(filter(None, summaries))


def _turn_text(library: Library, owner: Mind, scene: Scene, message_id: str | None) -> str:
    """Returns a turn's text: in a chat, what was said since the mind's last turn, and nothing later."""
    line, past = library.storyline(scene.story_id), minds.history(library, owner)
    if scene.chat_id is None:
        return scene.text
    now = past.moment(scene.id, message_id)
    moments = (past.moment(each.turn.scene_id, each.turn.message_id) for each in past.steps)
    since = max((each for each in moments if each < now), default=(-1, 0))
    said = [each for each in line.messages(scene) if past.moment(scene.id, each.id) <= now]
    new = [each for each in said if past.moment(scene.id, each.id) > since] or said[-1:]
    return "\n\n".join(f"{each.name}: {each.text}" for each in new)
