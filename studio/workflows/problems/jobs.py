"""The jobs that run the checks in the worker process."""

from collections import defaultdict
from dataclasses import dataclass, replace
from typing import NamedTuple

from studio.checks.across_hosts import merged, without_fixes_to
from studio.checks.problem import Problem
from studio.checks.request import CheckRequest
from studio.checks.run import find_problems
from studio.checks.story.story_checker import StoryChecker, StoryRecords
from studio.continuity.prose.reader import ParsedProse
from studio.hosts.registry import host_of
from studio.lore.profile import Profile
from studio.lore.record import new_id
from studio.worker.job import Job, JobContext

_SENT = "story problems"


@dataclass(frozen=True)
class FindProblems(Job[list[Problem]]):
    request: CheckRequest
    others: tuple[Profile, ...] = ()  # of further hosts to check for
    group, is_background = "check", True

    def run(self, context: JobContext) -> list[Problem]:
        lore = self.request.lore
        found = {host_of(lore.profile): problems_in(context, self.request)}
        for profile in self.others:
            problems = problems_in(context, replace(self.request, lore=replace(lore, profile=profile)))
            # Those who play the book have their own settings, so a change to a profile is no fix.
            found[host_of(profile)] = without_fixes_to(profile.id, problems)
        return merged(found) if self.others else found[host_of(lore.profile)]


def problems_in(context: JobContext, request: CheckRequest) -> list[Problem]:
    runtime = context.runtime_for(request.lore, provokes_regexes=True)
    return find_problems(host_of(request.lore.profile), request, runtime)


def parsed_stories(context: JobContext) -> defaultdict[str, ParsedProse]:
    """Returns them by story id. The check and the proposals share them, so a text is parsed once."""
    return context.keep("parsed stories", None, lambda: defaultdict(ParsedProse))


class StoryFindings(NamedTuple):
    stamp: str
    problems: list[Problem | int]  # a number is an index in the answer that the caller holds


@dataclass(frozen=True)
class CheckStories(Job[StoryFindings]):
    stories: tuple[StoryRecords, ...]
    lore: CheckRequest
    held: str = ""  # the stamp of the caller's last answer
    group, is_background = "stories", True

    def run(self, context: JobContext) -> StoryFindings:
        host = host_of(self.lore.lore.profile)
        runtime = context.runtime_for(self.lore.lore, provokes_regexes=True)
        ids = [each.story.id for each in self.stories]
        parsed = parsed_stories(context)
        for deleted in parsed.keys() - ids:
            del parsed[deleted]
        checkers = context.keep("story checkers", ids, lambda: [StoryChecker(parsed[each]) for each in ids])
        found = [
            problem
            for checker, story in zip(checkers, self.stories, strict=True)
            for problem in checker.check(story, host, self.lore, runtime)
        ]
        stamp, sent = context.kept.get(_SENT, ("", []))
        places = {id(each): at for at, each in enumerate(sent if stamp == self.held else ())}
        answer = StoryFindings(new_id(), [places.get(id(each), each) for each in found])
        context.kept[_SENT] = answer.stamp, found
        return answer
