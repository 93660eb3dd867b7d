"""The check of the stories: their ledgers, their prose, and the lore that they have left behind."""

from collections.abc import Sequence
from dataclasses import replace

from studio.checks.problem import Problem
from studio.checks.story.story_checker import StoryRecords
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.lore.chat import Transcript
from studio.project.library import Library
from studio.workflows.problems.checking import check_request
from studio.workflows.problems.jobs import CheckStories, StoryFindings
from studio.workflows.simulate.simulation import ResolvedSetup


def story_records(library: Library, story: Story) -> StoryRecords:
    return StoryRecords(
        story,
        library.inside(Scene, story.id),
        library.inside(Entity, story.id),
        library.inside(StateChange, story.id),
        {chat_id: tuple(messages) for chat_id, messages in library.storyline(story.id).chats.items()},
    )


def story_job(
    library: Library,
    resolved: ResolvedSetup,
    stories: Sequence[StoryRecords] | None = None,
    chats: Sequence[Transcript] | None = None,
) -> CheckStories:
    """Unless they are given, the stories and the chats are all of the library's."""
    if stories is None:
        stories = [story_records(library, each) for each in library.all(Story)]
    if chats is None:
        chats = library.transcripts()
    # Who speaks in a chat is enough to tell which books are in play there.
    casts = [
        Transcript(each.chat, tuple({one.name: one for one in each.messages}.values())) for each in chats
    ]
    return CheckStories(tuple(stories), check_request(library, resolved, "estimate", chats=casts))


class StoryProblems:
    """Holds the last answer, so that the worker need only send what is new."""

    def __init__(self) -> None:
        self.found: list[Problem] = []
        self._stamp = ""

    def job(self, library: Library, resolved: ResolvedSetup) -> CheckStories:
        return replace(story_job(library, resolved), held=self._stamp)

    def take(self, answer: StoryFindings) -> None:
        self.found = [self.found[each] if isinstance(each, int) else each for each in answer.problems]
        self._stamp = answer.stamp
