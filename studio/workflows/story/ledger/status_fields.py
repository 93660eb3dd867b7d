"""Keeps what a story's status fields are mapped to, and records what they say."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from studio.checks.problem import Recording
from studio.continuity.prose.proposals import Proposal
from studio.continuity.prose.status_fields import Target, with_targets
from studio.continuity.records import Story
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate.simulation import ResolvedSetup, SimulationChoices, request_for, resolve_setup
from studio.workflows.story.ledger.jobs import ChatVariables
from studio.workflows.story.ledger.slips import record_all, still_applies


def variable_jobs(
    library: Library, story: Story, present: ResolvedSetup, tokenizer: str
) -> Iterator[ChatVariables]:
    """Each of the story's chats is replayed with the present profile."""
    for chat_id in library.storyline(story.id).chats:
        if library.find(Chat, chat_id):
            setup = present
            if not (present.chat and present.chat.id == chat_id):
                own = resolve_setup(library, SimulationChoices(chat_id=chat_id))
                setup = replace(own, profile=present.profile)
            yield ChatVariables(request_for(library, setup, tokenizer))


def map_fields(
    library: Library, story: Story, targets: Mapping[str, Target], accepted: Sequence[Proposal] = ()
) -> Edit:
    mapped = with_targets(library.get(Story, story.id), targets)
    mapping = Edit("map status fields", [mapped], done="Saved the categories of the labels.")
    recordings = [Recording.of(story.id, each) for each in accepted]
    current = [each for each in recordings if still_applies(library, each)]
    return record_all(library, current).then(mapping) if current else mapping
