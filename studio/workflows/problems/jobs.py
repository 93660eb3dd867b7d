"""The job that runs the checks in the worker process."""

from dataclasses import dataclass

from studio.checks.problem import Problem
from studio.checks.request import CheckRequest
from studio.checks.run import find_problems
from studio.hosts.registry import host_of
from studio.worker.job import Job, JobContext


@dataclass(frozen=True)
class FindProblems(Job[list[Problem]]):
    request: CheckRequest
    group, is_background = "check", True

    def run(self, context: JobContext) -> list[Problem]:
        lore = self.request.lore
        return find_problems(
            host_of(lore.profile), self.request, context.runtime_for(lore, provokes_regexes=True)
        )
