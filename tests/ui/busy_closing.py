"""Runs the studio, switches project in the middle of its work, and closes it in the middle of more.

Prints the ids of the worker processes that it saw.
"""

import asyncio
import json
import sys
import threading
import time
from pathlib import Path

from studio.tokens import catalog
from studio.ui.files.exports import Exports
from studio.ui.files.imports import Imports
from studio.ui.launch import launch
from studio.ui.safety.backup_scheduler import BackupScheduler
from studio.ui.shell.main_window import MainWindow
from studio.workflows.files import exporting

_write, _start = exporting.replace_file, MainWindow.start
_writing = threading.Event()


def slow_write(*arguments):
    """Outlasts the time that other threads are given."""
    _writing.set()
    time.sleep(3)
    return _write(*arguments)


async def get_busy(shell, folder):
    worker = shell.engine.background.worker
    shell.show_workspace("simulate")
    while worker.pid is None:
        await asyncio.sleep(0.01)
    shell.part(BackupScheduler).check()
    shell.part(Imports).start([folder / "in.json"])
    await asyncio.sleep(0)
    return worker.pid


async def work(window, folder):
    workers = [await get_busy(window.shell, folder)]
    window.projects.open(folder / "two.lore")
    shell = window.shell
    plan = exporting.plan_export(shell.session.library, "mill", None, "world-info", folder / "out.json")
    shell.session.tasks.start(shell.part(Exports).write(plan))
    while not _writing.is_set():
        await asyncio.sleep(0.01)
    workers.append(await get_busy(shell, folder))
    print(json.dumps(workers), flush=True)
    window.close()


def start(window, paths):
    _start(window, paths)
    window.projects.tasks.start(work(window, paths[0].parent))


if __name__ == "__main__":
    catalog.fetch_best = lambda *_: threading.Event().wait()  # a download from a server that never answers
    exporting.replace_file, MainWindow.start = slow_write, start
    sys.exit(launch([str(Path(sys.argv[1], "one.lore"))]))
