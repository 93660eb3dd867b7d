"""Lets the window await jobs in the worker process."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from studio.worker.client import Worker
from studio.worker.job import Job

T = TypeVar("T")


class AsyncWorker:
    """Jobs run in the order that they came. One that pauses goes to the back of the queue."""

    def __init__(self) -> None:
        self.worker = Worker()
        self._thread = ThreadPoolExecutor(1, "worker-calls")

    async def run(self, job: Job[T], show_partial: Callable[[T], None] = lambda _: None) -> T:
        """Cancelling the task that awaits this cancels the job."""
        handle = self.worker.submit(job)
        try:
            while not await asyncio.wrap_future(self._thread.submit(handle.step)):
                if handle.partial is not None:
                    show_partial(handle.partial)
        except BaseException:
            self.worker.cancel(handle.number)
            with suppress(RuntimeError):  # closed already
                self._thread.submit(handle.result)  # a paused job must run again to end
            raise
        return handle.result()

    def post(self, job: Job[T]) -> None:
        """Runs a job that nobody waits for, unless the worker is closed."""
        with suppress(RuntimeError):
            self._thread.submit(self.worker.run, job)

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self.worker.close()
