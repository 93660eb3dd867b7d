"""Ends the process soon after its window, whatever its threads are waiting for."""

import asyncio
import os
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from typing import TypeVar

from PySide6.QtGui import QGuiApplication

T = TypeVar("T")

_GRACE_SECONDS = 2
_WITHOUT_SYSTEM_CLIPBOARD = ("minimal", "offscreen", "vnc")
_writer = ThreadPoolExecutor(1, "writing")


async def write_to_the_end(work: Callable[[], T]) -> T:
    """Runs the work on a thread that the process waits for, so that a folder is not left half new."""
    return await asyncio.wrap_future(_writer.submit(work))


def wind_down(loop: asyncio.AbstractEventLoop) -> None:
    """Ends the remaining tasks, once the window has closed and the loop has stopped."""
    threading.Thread(target=_end_process, name="leaving", daemon=True).start()
    if QGuiApplication.platformName() in _WITHOUT_SYSTEM_CLIPBOARD:
        QGuiApplication.clipboard().clear()  # or Qt frees copied entries after Python has gone, and crashes
    if tasks := asyncio.all_tasks(loop):
        for task in tasks:
            task.cancel()
        loop.run_until_complete(asyncio.wait(tasks, timeout=_GRACE_SECONDS / 2))


def _end_process() -> None:
    """Python waits for every pool's threads, and one that reads a silent server cannot be interrupted."""
    time.sleep(_GRACE_SECONDS)
    _writer.shutdown()
    os._exit(0)
