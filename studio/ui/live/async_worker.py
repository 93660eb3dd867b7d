"""The worker process, as something to await."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import TypeVar

from studio.worker.client import Worker

T = TypeVar("T")


class AsyncWorker:
    """Calls run one at a time, in the order they were made."""

    def __init__(self) -> None:
        self._worker = Worker()
        self._thread = ThreadPoolExecutor(1, "worker-calls")

    async def call(self, job: Callable[[Worker], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(self._thread, job, self._worker)

    def post(self, job: Callable[[Worker], None]) -> None:
        """For tidying that nobody waits for, and that closing makes needless."""
        with suppress(RuntimeError):  # closed already
            self._thread.submit(job, self._worker)

    def interrupt(self) -> None:
        self._worker.cancel()

    def close(self) -> None:
        self._thread.shutdown(wait=False, cancel_futures=True)
        self._worker.close()
