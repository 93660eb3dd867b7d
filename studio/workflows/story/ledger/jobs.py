"""The ledger's jobs for the worker process."""

from dataclasses import dataclass

from studio.checks.story.story_checker import StoryRecords
from studio.continuity.extraction.scene import Extraction
from studio.continuity.prose.status_fields import Variables
from studio.engine.request import ReplayRequest
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.worker.job import Job, JobContext
from studio.workflows.problems.jobs import parsed_stories
from studio.workflows.simulate.jobs import KEPT_REPLAY, replay
from studio.workflows.story.ledger.offers import Reading, Reviewer


@dataclass(frozen=True)
class ChatVariables(Job[Variables]):
    """What a turn changes goes with its reply. A turn whose reply is still to come is left out."""

    request: ReplayRequest
    group = "variables"

    def run(self, context: JobContext) -> Variables:
        request, kept = context.kept.get(KEPT_REPLAY, (None, None))
        replayed = kept if kept and request == self.request else replay(context, self.request)
        visible = [each for each in self.request.messages if not each.hidden]
        changed: dict[str, dict[str, str]] = {}
        before: dict[str, str] = {}
        for index, turn in enumerate(replayed.summaries):
            ordered = sorted(replayed.variables(index), key=lambda each: not each.is_global)
            now = {each.name: each.value for each in ordered}
            if turn.messages < len(visible) and now != before:
                news = {name: now.get(name, "") for name in before | now if now.get(name) != before.get(name)}
                changed.setdefault(visible[turn.messages].id, {}).update(news)
            before = now
        return changed


@dataclass(frozen=True)
class ReadStory(Job[Reading]):
    story: StoryRecords
    lore: tuple[Card | Entry, ...]
    variables: Variables
    extractions: tuple[Extraction, ...]  # a model's, which wait for review
    only: range | None = None  # of its passages
    group, is_background = "reading", True

    def run(self, context: JobContext) -> Reading:
        parsed = parsed_stories(context)[self.story.story.id]
        reviewer = context.keep("reviewer", parsed, lambda: Reviewer(parsed))
        return reviewer.read(
            self.story.ledger(), self.lore, self.variables, self.extractions, self.only, context.checkpoint
        )
