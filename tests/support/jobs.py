"""Jobs with which a test can see into the worker process, or hold it up."""

import time
from dataclasses import dataclass
from pathlib import Path

from studio.engine.request import ReplayRequest
from studio.worker.job import Job


def wait_for(path, seconds=30):
    deadline = time.monotonic() + seconds
    while not path.exists():
        assert time.monotonic() < deadline
        time.sleep(0.01)


@dataclass(frozen=True)
class Announced(Job):
    """Makes a file as soon as the job has begun."""

    path: Path
    job: Job

    def run(self, context):
        self.path.touch()
        return self.job.run(context)


@dataclass(frozen=True)
class WaitForFile(Job):
    path: Path

    def run(self, context):
        wait_for(self.path)


class KeptNames(Job):
    group = "test"

    def run(self, context):
        return list(context.kept)


@dataclass(frozen=True)
class Echo(Job):
    value: object

    def run(self, context):
        return self.value


@dataclass(frozen=True)
class CountVisits(Job):
    """Counts its runs in a memo."""

    request: ReplayRequest

    def run(self, context):
        memo = context.runtime_for(self.request).memo("visits")
        memo[0] = memo.get(0, 0) + 1
        return memo[0]


@dataclass(frozen=True)
class IdleInRegex(Job):
    """Gets no processor time while its regex runs, as on a busy computer."""

    request: ReplayRequest

    def run(self, context):
        runtime = context.runtime_for(self.request)
        runtime.enter_regex("/sound/", 10)
        time.sleep(1)
        runtime.leave_regex()
        return runtime.is_timed_out("/sound/")
