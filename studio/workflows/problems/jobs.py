"""The job that runs the checks in the worker process."""

from dataclasses import dataclass

from studio.checks.problem import Problem
from studio.checks.request import CheckRequest
from studio.worker.job import Job, JobContext


@dataclass(frozen=True)
class FindProblems(Job[list[Problem]]):
    request: CheckRequest
    group, is_background = "check", True

    def run(self, context: JobContext) -> list[Problem]:
        from studio.checks.run import find_problems  # only the worker needs to load the checks

        return find_problems(self.request, context.runtime_for(self.request.lore, provokes_regexes=True))
