"""The real window on a project made from a scenario, with a watch on its event loop."""

import asyncio
import json
import multiprocessing
import os
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

import qasync
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QApplication

from studio.analysis.scenarios.reader import scenario_from_json
from studio.common.locations import HOME_VARIABLE
from studio.formats.registry import read_bytes
from studio.lore.chat import Chat
from studio.lore.tiers import Binding, Tier
from studio.project.project import write_project
from studio.ui.application import GarbageCollector
from studio.ui.shell.main_window import MainWindow
from tests.benchmark.measuring import scenario


def write_scenario_project(path, data):
    data = scenario(data) if isinstance(data, str) else data
    request = scenario_from_json(data).request
    (lorebook,) = read_bytes(json.dumps(data["books"][0]["data"]).encode(), "World.json").lorebooks
    chat = Chat(id=request.messages[0].chat_id, name="Long", user_name="Rowan", character_name="Maren")
    binding = Binding(book_id=lorebook.book.id, tier=Tier.GLOBAL)
    profile = replace(request.profile, name="Benchmark")
    write_project(path, [lorebook.book, *lorebook.entries, binding, chat, *request.messages, profile])


@contextmanager
def watching_stalls():
    """Gives the list of gaps, in seconds, between the ticks of a 1 ms timer."""
    gaps, last = [], time.perf_counter()

    def tick():
        nonlocal last
        now = time.perf_counter()
        gaps.append(now - last)
        last = now

    timer = QTimer(interval=1, timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(tick)
    timer.start()
    yield gaps
    timer.stop()


async def until(condition):
    while not condition():
        await asyncio.sleep(0.001)


async def settled(shell):
    await until(lambda: shell.engine.replays.is_current and shell.session.tasks.are_idle)


def run_in_window(data, measure):
    """Calls `await measure(window, path)`; the window has no project open yet."""
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        path = Path(home) / "large.lore"
        # In a process of its own, so that the memory it takes is not the window's.
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as elsewhere:
            elsewhere.submit(write_scenario_project, path, data).result()
        app = QApplication([])
        GarbageCollector(app)
        window = MainWindow()
        window.resize(1280, 800)
        window.show()
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(measure(window, path))
            window.close()
