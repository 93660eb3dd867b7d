"""The link graph, the map's frames, and typing beside the key tools."""

import asyncio
import gc
import time

from PySide6.QtTest import QTest

from studio.analysis.scenarios.reader import scenario_from_json
from tests.benchmark.measuring import RUNS, milliseconds, report, scenario
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls
from tests.hosts.building import link_finder

MESSAGES = 200


def _seconds(work):
    started = time.perf_counter()
    work()
    return time.perf_counter() - started


def _large():
    data = scenario("10000x2000 estimate")
    return data | {"chat": data["chat"][:MESSAGES]}


def link_finding():
    request = scenario_from_json(_large()).request
    gc.disable()  # as in the worker
    samples = [_seconds(lambda: link_finder(request).graph) for _ in range(RUNS)]
    report("The link graph of 10,000 entries", milliseconds(samples))


def _exploring(data, size):
    async def measure(window, path):
        window.start([path])
        shell, canvas = window.shell, window.shell.workspaces["map"].canvas
        shell.show_workspace("simulate")
        await settled(shell)
        with watching_stalls() as gaps:
            started = time.perf_counter()
            shell.show_workspace("map")
            await until(canvas.isVisible)
            waited = time.perf_counter() - started
            await asyncio.sleep(0.2)
        report(f"The first map of {size} entries", f"{waited:.1f} s; longest stall {max(gaps) * 1000:.0f} ms")
        frames = []
        for _ in range(60):
            frames.append(_seconds(canvas.repaint))
            canvas.zoom_by(1.07)
        report("A frame, zooming in from the whole", milliseconds(frames))

    run_in_window(data, measure)


def a_thousand_nodes():
    _exploring(scenario("1000x200 estimate"), "1,000")


def ten_thousand_nodes():
    _exploring(_large(), "10,000")


def typing_beside_key_tools():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        await settled(shell)
        page, keystrokes = shell.workspaces["write"].entry_page, []
        page.key_tools.bar.sentence.setText("Is it far?")
        with watching_stalls() as gaps:
            for letter in "a slow hand, and then a pause. " * 2:
                keystrokes.append(_seconds(lambda letter=letter: QTest.keyClicks(page.text, letter)))
                await asyncio.sleep(2 if letter == "." else 0.12)
        report("A keystroke among 10,000 entries", milliseconds(keystrokes))
        report("The event loop's longest stall meanwhile", f"{max(gaps) * 1000:.0f} ms")

    run_in_window(_large(), measure)
