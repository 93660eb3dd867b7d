"""One worker process as its parent sees it: the pipe, the records that it holds, and the regex watchdog."""

import multiprocessing
import pickle
import sys
import threading
import types
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from multiprocessing.connection import Connection
from typing import Any

from studio.lore.record import Record
from studio.worker.protocol import Answer, InParts, Resume, Signals, Start, Store

_POLL_SECONDS = 0.05
# In processor time, so that neither a busy computer nor a sleeping one stops a sound regex.
_SECONDS_PER_REGEX = 0.45

_starting = threading.Lock()


class ProcessLostError(Exception):
    def __init__(self, regex: int, exit_code: int | None) -> None:
        self.regex = regex  # the fingerprint of the one that was running, else 0
        self.exit_code = exit_code


class WorkerProcess:
    def __init__(self, set_aside: frozenset[int]) -> None:
        context = multiprocessing.get_context("spawn")
        self.signals: Signals = context.RawValue(Signals)
        self.records: dict[int, Record] = {}  # those that the process holds
        self.needed: dict[str, Iterable[int]] = {}  # the records of each group's latest job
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
        """Any thread may call this. The pipe closes when the last reference to this object goes."""
        self._process.kill()
        self._process.join()

    def send(self, message: Store | Start | Resume) -> None:
        with self._killed_on_error():
            self._pipe.send(message)

    def receive(self) -> tuple[Answer, Any]:
        items = []
        with self._killed_on_error():
            while (answer := self._next_answer())[0] is Answer.ITEM:
                items.append(answer[1])
        return (Answer.VALUE, items) if answer[0] is Answer.END else answer

    @contextmanager
    def _killed_on_error(self) -> Iterator[None]:
        try:
            yield
        except (EOFError, OSError) as error:
            self.kill()
            raise ProcessLostError(self.signals.regex, self._process.exitcode) from error
        except BaseException:
            self.kill()  # or a later job would read this one's answer
            raise

    def _next_answer(self) -> tuple[Answer, Any]:
        watched, began = 0, 0.0
        while not self._pipe.poll(_POLL_SECONDS):
            run, regex = self.signals.regex_runs, self.signals.regex
            spent = self._processor_seconds() if regex else 0
            if not regex or run != watched:
                watched, began = run if regex else 0, spent
            elif spent - began >= _SECONDS_PER_REGEX and run == self.signals.regex_runs:
                raise ProcessLostError(regex, None)
        answer: tuple[Answer, Any] = pickle.load(InParts(self._pipe.recv_bytes()))
        return answer

    def _processor_seconds(self) -> float:
        import psutil

        try:
            return sum(psutil.Process(self.pid).cpu_times()[:2])
        except psutil.NoSuchProcess as error:
            raise EOFError from error


def _run(pipe: Connection, signals: Signals, set_aside: frozenset[int]) -> None:
    from studio.worker.server import Server  # which the parent has no need to load

    Server(pipe, signals, set_aside).run()


@contextmanager
def _main_module_hidden() -> Iterator[None]:
    """Keeps a spawned process from running the parent's main script again, which might import Qt."""
    with _starting:
        main = sys.modules["__main__"]
        sys.modules["__main__"] = types.ModuleType("__main__")
        try:
            yield
        finally:
            sys.modules["__main__"] = main
