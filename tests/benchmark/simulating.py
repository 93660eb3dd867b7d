"""How soon the window is current after an edit, and how smoothly its map draws."""

import asyncio
import time

from studio.lore import fields
from studio.lore.entry import Entry
from studio.workflows.write.writing import set_field
from tests.benchmark.measuring import milliseconds, report, scenario
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls

EDITS = 20


async def _edit_and_wait(shell):
    replays, waits = shell.engine.replays, []
    with watching_stalls() as gaps:
        for entry in shell.session.library.all(Entry)[:EDITS]:
            await asyncio.sleep(0.4)
            started, stale = time.perf_counter(), replays.detail
            shell.session.apply(set_field([entry], fields.CONTENT, f"{entry.get(fields.CONTENT)} More."))
            await until(lambda stale=stale: replays.is_current and replays.detail is not stale)
            shell.repaint()
            waits.append(time.perf_counter() - started)
    return waits, gaps


def after_an_edit():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        for name in ("Write", "Simulate"):
            shell.show_workspace(name.lower())
            await settled(shell)
            await asyncio.sleep(2)
            waits, gaps = await _edit_and_wait(shell)
            report(f"{name} is current after an edit, 1,000 × 200, cl100k_base", milliseconds(waits))
            report("The event loop's longest stall meanwhile", f"{max(gaps) * 1000:.0f} ms")

    run_in_window(scenario("1000x200 cl100k_base"), measure)


def drawing_the_map():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        shell.show_workspace("simulate")
        await settled(shell)
        timeline = shell.workspaces["simulate"].timeline
        shell.workspaces["simulate"].turns_view.setSizes([200, 500])
        timeline.silent_too.setChecked(True)
        for fit in (False, True):
            timeline.fit.setChecked(fit)
            await asyncio.sleep(0.2)
            frames = []
            for step in range(100):
                timeline.map.horizontalScrollBar().setValue(step * 60)
                timeline.map.verticalScrollBar().setValue(step * 120)
                started = time.perf_counter()
                timeline.map.viewport().repaint()
                frames.append(time.perf_counter() - started)
            report(
                f"A frame of the 1,000 × 1,000 map, {'all in view' if fit else 'scrolling'}",
                milliseconds(frames),
            )

    run_in_window(scenario("1000x2000 cl100k_base"), measure)
