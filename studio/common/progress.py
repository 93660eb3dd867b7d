"""How slow work on another thread says how far it is, and learns that it should stop."""

import threading
from collections.abc import Callable
from typing import TypeVar

from studio.common.errors import StudioError

T = TypeVar("T")


class Cancelled(StudioError):
    def __init__(self) -> None:
        super().__init__("Cancelled.")


class Progress:
    """The work calls `step` or `check`. Whoever waits for it reads `state`, and may set `cancelled`."""

    def __init__(self, sentence: str = "") -> None:
        self.state = (sentence, 0, 0)  # a sentence, steps done, and steps in all or 0
        self.cancelled = threading.Event()

    def step(self, sentence: str, done: int = 0, total: int = 0) -> None:
        self.check()
        self.state = (sentence, done, total)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled


async def in_thread(work: Callable[[Progress], T], progress: Progress | None = None) -> T:
    """Runs the work on another thread, and cancels its progress if the awaiting task is cancelled."""
    import asyncio  # most commands never need it

    progress = progress or Progress()
    try:
        return await asyncio.to_thread(work, progress)
    except asyncio.CancelledError:
        progress.cancelled.set()
        raise
