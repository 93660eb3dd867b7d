"""How soon the window is current after an edit, and how smoothly its map draws."""

import asyncio
import time

from PySide6.QtCore import QCoreApplication, QEvent

from studio.lore import fields
from studio.lore.entry import Entry
from studio.workflows.write.writing import set_field
from tests.benchmark.measuring import milliseconds, report, scenario
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls

EDITS = 20


def _processor_seconds(shell):
    """Of the window and its worker together. Linux only."""
    workers_clock = ~shell.engine.background.worker.pid << 3 | 2  # what clock_getcpuclockid gives
    return time.process_time() + time.clock_gettime(workers_clock)


async def _edit_and_wait(shell, entry_ids):
    """Each edit is of the selected entry, and is timed until all that it changed is painted."""
    replays, waits, work = shell.engine.replays, [], []
    with watching_stalls() as gaps:
        for entry_id in entry_ids:
            shell.session.navigator.to_selection.emit([entry_id])
            await asyncio.sleep(0.4)
            entry = shell.session.library.get(Entry, entry_id)
            spent, started, stale = _processor_seconds(shell), time.perf_counter(), replays.detail
            shell.session.apply(set_field([entry], fields.CONTENT, f"{entry.get(fields.CONTENT)} More."))
            await until(lambda stale=stale: replays.is_current and replays.detail is not stale)
            for kind in (QEvent.Type.LayoutRequest, QEvent.Type.UpdateRequest):
                QCoreApplication.sendPostedEvents(None, kind)
            waits.append(time.perf_counter() - started)
            work.append(_processor_seconds(shell) - spent)
    return waits, work, gaps


def after_an_edit():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        entries = shell.session.library.all(Entry)
        constant = next(
            each for each in entries if each.get(fields.CONSTANT) and not each.get(fields.DISABLED)
        )
        kinds = {"a typical entry": entries[:: len(entries) // EDITS], "a constant entry": [constant] * EDITS}
        for name in ("Write", "Simulate"):
            shell.show_workspace(name.lower())
            for kind, edited in kinds.items():
                await until(lambda: shell.engine.problems.is_current)
                await settled(shell)
                waits, work, gaps = await _edit_and_wait(shell, [each.id for each in edited])
                report(f"{name} is current after an edit of {kind}, 1,000 × 200", milliseconds(waits))
                report("The processor time in that, of both processes", milliseconds(work))
                report("The event loop's longest stall meanwhile", f"{max(gaps) * 1000:.0f} ms")

    run_in_window(scenario("1000x200 cl100k_base"), measure)


def drawing_the_map():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        shell.show_workspace("simulate")
        await settled(shell)
        timeline = shell.workspaces["simulate"].timeline
        shell.workspaces["simulate"].chat_side.setSizes([200, 500])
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
