"""The blocking client of the worker process.

A frozen bundle must call `multiprocessing.freeze_support()` before anything else.
"""

import threading
from collections.abc import Generator, Iterator
from itertools import count, filterfalse
from typing import Any, Generic, Self, TypeVar

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.tokens.install import install_folder
from studio.worker.job import Job
from studio.worker.process import ProcessLostError, WorkerProcess
from studio.worker.protocol import Answer, Resume, Start, Store, pack

T = TypeVar("T")

_RECORDS_PER_MESSAGE = 200  # pickling holds the GIL
_MESSAGES_PER_STEP = 3
# The worker ends itself with this code when it seems abandoned, as after Ctrl+Z or on a very busy computer.
_ABANDONED = 1


class WorkerError(StudioError):
    """The worker crashed, or met an error that is no fault of the input."""


class JobHandle(Generic[T]):
    """A submitted job moves only while `step` or `result` runs. Other jobs may run between its steps."""

    def __init__(self, number: int, steps: Generator[T | None, None, T]) -> None:
        self.number = number
        self.partial: T | None = None  # what the job reported in its last step, if anything
        self._steps, self._is_done = steps, False

    def step(self) -> bool:
        """Runs the job until it pauses or ends, and tells whether it has ended."""
        try:
            self.partial = next(self._steps)
        except StopIteration as end:
            if not self._is_done:
                self._result: T = end.value
            self._is_done = True
        return self._is_done

    def result(self) -> T:
        while not self.step():
            pass
        return self._result


class Worker:
    """The process starts with the first job. One thread at a time runs jobs; any may `cancel` and `close`."""

    def __init__(self) -> None:
        self.records_sent = 0
        self._lock = threading.Lock()
        self._process: WorkerProcess | None = None
        self._is_closed = False
        self._set_aside: set[int] = set()  # the fingerprints of the regexes that were stopped
        self._numbers = count(1)
        self._wanted: set[int] = set()  # the jobs that have neither ended nor been cancelled
        self._running = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def pid(self) -> int | None:
        process = self._process
        return process.pid if process else None

    def run(self, job: Job[T]) -> T:
        return self.submit(job).result()

    def submit(self, job: Job[T]) -> JobHandle[T]:
        self._wanted.add(number := next(self._numbers))
        return JobHandle(number, self._steps(number, job))

    def cancel(self, number: int) -> None:
        """Makes that job's present or next step raise Cancelled. No other job is affected."""
        with self._lock:
            self._wanted.discard(number)
            if self._process and number == self._running:
                self._process.signals.cancelled_job = number

    def close(self) -> None:
        """Kills the process. Every unfinished or later job raises Cancelled."""
        with self._lock:
            self._is_closed = True
            process, self._process = self._process, None
        if process:
            process.kill()

    def _steps(self, number: int, job: Job[T]) -> Generator[T | None, None, T]:
        """Starts the job again in a new process each time that a regex is set aside."""
        has_retried = False
        try:
            while True:
                process = self._living_process(number)
                try:
                    return (yield from self._attempt(process, number, job))
                except ProcessLostError as lost:
                    if process is not self._process:  # closed, or lost by another job
                        continue
                    self._process = None
                    if lost.exit_code == _ABANDONED and not has_retried:
                        has_retried = True
                    elif lost.regex and lost.regex not in self._set_aside:
                        self._set_aside.add(lost.regex)
                    else:
                        raise WorkerError(
                            f"The simulator’s process stopped unexpectedly (exit code {lost.exit_code})."
                            " Your lore is unchanged; try again."
                        ) from None
        finally:
            self._wanted.discard(number)

    def _attempt(self, process: WorkerProcess, number: int, job: Job[T]) -> Generator[T | None, None, T]:
        data, records = pack(job)
        shared = (record for key, record in records.items() if key in process.records)
        is_unrelated = bool(records) and not any(isinstance(record, Entry) for record in shared)
        for sent, _ in enumerate(self._send_records(process, job.group, records), 1):
            if job.is_background and sent % _MESSAGES_PER_STEP == 0:
                yield None
            if number not in self._wanted:
                raise Cancelled
        unneeded = set(process.records).difference(*process.needed.values())
        for key in unneeded:
            del process.records[key]
        answer, value = self._ask(process, Start(number, data, unneeded, is_unrelated, install_folder()))
        while answer is Answer.PAUSED:
            yield value
            answer, value = self._ask(process, Resume(number))
        result: T = _value(answer, value)
        return result

    def _send_records(self, process: WorkerProcess, group: str, records: dict[int, Record]) -> Iterator[None]:
        """Yields after each message. It looks again at the end, as other jobs may have dropped records."""
        while True:
            process.needed[group] = records
            if not (missing := list(filterfalse(process.records.__contains__, records))):
                return
            for start in range(0, len(missing), _RECORDS_PER_MESSAGE):
                part = {key: records[key] for key in missing[start : start + _RECORDS_PER_MESSAGE]}
                process.send(Store(part))
                process.records.update(part)
                self.records_sent += len(part)
                yield

    def _ask(self, process: WorkerProcess, message: Start | Resume) -> tuple[Answer, Any]:
        with self._lock:
            self._running = message.number
            process.signals.cancelled_job = 0 if message.number in self._wanted else message.number
        process.send(message)
        return process.receive()

    def _living_process(self, number: int) -> WorkerProcess:
        with self._lock:
            if self._is_closed or number not in self._wanted:
                raise Cancelled
            if self._process is None or not self._process.is_alive():
                try:
                    self._process = WorkerProcess(frozenset(self._set_aside))
                except OSError as error:
                    raise WorkerError(f"The simulator’s process could not be started: {error}.") from error
            return self._process


def _value(answer: Answer, value: Any) -> Any:
    match answer:
        case Answer.CANCELLED:
            raise Cancelled
        case Answer.REFUSED:
            raise StudioError(value)
        case Answer.FAILED:
            cause = value.strip().splitlines()[-1]
            error = WorkerError(f"The simulator had an unexpected error ({cause}). Your lore is unchanged.")
            error.add_note(value)
            raise error
    return value
