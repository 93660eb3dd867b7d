"""The worker process runs one job at a time until its pipe closes.

A job runs on the thread that read it from the pipe. A job that pauses keeps that thread, and a new one reads
the pipe until it hands over to a paused job again. So only one thread works at any moment.
"""

import gc
import os
import signal
import threading
import traceback
from collections.abc import Iterator
from multiprocessing.connection import Connection

from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.lore.record import Record
from studio.tokens.install import install_folder, set_install_folder
from studio.worker.job import JobContext
from studio.worker.protocol import Answer, JobUnpickler, Resume, Signals, Start, Store
from studio.worker.supervision import RunningJob, SupervisedRuntime

_CRASHED = 2


class Server:
    def __init__(self, pipe: Connection, signals: Signals, set_aside: frozenset[int]) -> None:
        self._pipe = pipe
        self._runtime = SupervisedRuntime(signals, set_aside, self._wait_for_turn)
        self._context = JobContext(self._runtime)
        self._records: dict[int, Record] = {}
        self._paused: dict[RunningJob, threading.Event] = {}

    def run(self) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the parent to act on
        self._serve()
        threading.Event().wait()  # another thread has taken over

    def _serve(self) -> None:
        try:
            while not isinstance(message := self._receive(), Resume):
                if isinstance(message, Store):
                    self._records.update(message.records)
                else:
                    for answer in self._answers(message):
                        self._pipe.send(answer)
            self._paused.pop(next(job for job in self._paused if job.number == message.number)).set()
        except (EOFError, OSError):
            os._exit(0)
        except BaseException:  # or the parent would wait for ever
            traceback.print_exc()
            os._exit(_CRASHED)

    def _receive(self) -> Store | Start | Resume:
        """Collects garbage only between jobs, which make a great many small objects and few cycles."""
        # What a background job holds lives until its end, so searching it would only delay other jobs.
        (gc.freeze if any(job.is_background for job in self._paused) else gc.unfreeze)()
        gc.enable()
        message: Store | Start | Resume = self._pipe.recv()
        gc.disable()
        return message

    def _answers(self, start: Start) -> Iterator[tuple[Answer, object]]:
        try:
            for number in start.unneeded:
                del self._records[number]
            job = JobUnpickler(start.job, self._records).load()
            self._runtime.switch_to(RunningJob(start.number, job.is_background, job.can_stop))
            if start.is_unrelated:
                self._runtime.forget()
            if start.install != install_folder():
                set_install_folder(start.install)
                self._runtime.forget_everywhere()
                self._context.kept.clear()
            result = job.run(self._context)
            if isinstance(result, Iterator):
                yield from ((Answer.ITEM, item) for item in result)
                yield Answer.END, None
            else:
                yield Answer.VALUE, result
        except Cancelled:
            yield Answer.CANCELLED, None
        except StudioError as error:
            yield Answer.REFUSED, str(error)
        except Exception:
            yield Answer.FAILED, traceback.format_exc()

    def _wait_for_turn(self, job: RunningJob, partial: object) -> None:
        self._pipe.send((Answer.PAUSED, partial))
        resumed = self._paused[job] = threading.Event()
        threading.Thread(target=self._serve, daemon=True).start()
        resumed.wait()
