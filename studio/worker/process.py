"""One life of the worker process, as its parent sees it."""

import multiprocessing
import sys
import threading
import types
from collections.abc import Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from studio.common.errors import StudioError
from studio.worker.protocol import Answer
from studio.worker.signals import Signals

_POLL_SECONDS = 0.05
# Counted in polls, not by the clock, so that a computer's sleep does not condemn a regex.
_POLLS_PER_REGEX = 10

_starting = threading.Lock()


class Cancelled(Exception):
    """The replay was cancelled, or the worker closed."""


class WorkerError(StudioError):
    """The worker crashed, or met an error that is no fault of the input."""


class ProcessLostError(Exception):
    def __init__(self, regex: int, exit_code: int | None) -> None:
        self.regex = regex  # the fingerprint of the one that was running, else 0
        self.exit_code = exit_code


class WorkerProcess:
    def __init__(self, set_aside: frozenset[int]) -> None:
        context = multiprocessing.get_context("spawn")
        self.signals: Signals = context.RawValue(Signals)
        self._pipe, theirs = context.Pipe()
        self._process = context.Process(
            target=_run, args=(theirs, self.signals, set_aside), name="Lore Studio worker", daemon=True
        )
        with theirs, _main_module_hidden():
            self._process.start()

    @property
    def pid(self) -> int | None:
        return self._process.pid

    def is_alive(self) -> bool:
        return self._process.is_alive()

    def kill(self) -> None:
        """Safe from any thread. The pipe closes when the last reference to this object goes."""
        self._process.kill()
        self._process.join()

    def call(self, name: str, *arguments: object) -> Any:
        items = []
        try:
            self._pipe.send((name, arguments))
            while (answer := self._receive())[0] is Answer.ITEM:
                items.append(answer[1])
        except (EOFError, OSError) as error:
            self.kill()
            raise ProcessLostError(self.signals.regex, self._process.exitcode) from error
        except BaseException:
            self.kill()  # or a later call would read this one's answer
            raise
        return items if answer[0] is Answer.END else _value(*answer)

    def _receive(self) -> tuple[Answer, Any]:
        watched, polls = 0, 0
        while not self._pipe.poll(_POLL_SECONDS):
            regex, run = self.signals.regex, self.signals.regex_runs
            watched, polls = run, polls + 1 if regex and run == watched else 0
            if polls >= _POLLS_PER_REGEX:
                raise ProcessLostError(regex, None)
        answer: tuple[Answer, Any] = self._pipe.recv()
        return answer


def _value(answer: Answer, value: Any) -> Any:
    match answer:
        case Answer.CANCELLED:
            raise Cancelled
        case Answer.REFUSED:
            raise StudioError(value)
        case Answer.FAILED:
            cause = value.strip().splitlines()[-1]
            error = WorkerError(f"The simulator met an unexpected error ({cause}). Your lore is unchanged.")
            error.add_note(value)
            raise error
    return value


def _run(pipe: Connection, signals: Signals, set_aside: frozenset[int]) -> None:
    # Imported here so that the parent never pays for loading the engine.
    from studio.worker.server import serve

    serve(pipe, signals, set_aside)


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """A spawned process would run the parent's main script again, and with it perhaps import Qt."""
    with _starting:
        main = sys.modules["__main__"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main
