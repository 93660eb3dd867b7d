"""Everyday work in a project of 10,000 entries."""

import asyncio
import os
import time

from PySide6.QtTest import QTest

from studio.lore.entry import Entry
from tests.benchmark.measuring import milliseconds, peak_megabytes, report
from tests.benchmark.stage import run_in_window, settled, watching_stalls


def _timed(window, work):
    """Until the window has been drawn again."""
    started = time.perf_counter()
    work()
    window.repaint()
    return time.perf_counter() - started


async def _rest(bench):
    await settled(bench)
    await asyncio.sleep(4)  # the checks, too


async def _search(window):
    panel, samples = window.bench.panel, []
    for text in ("pasoziro", "winter market", "e", "key:zi", "no such words", ""):
        panel.search_box.setText(text)
        samples.append(_timed(window, panel.search_now))
        await asyncio.sleep(0.2)
    report("A search", milliseconds(samples))


async def _edit_all(window):
    bench, edits, undos = window.bench, [], []
    bench.panel.tree.select(bench.panel.tree.lore.items_of("tier:global"))
    for _ in range(3):
        await _rest(bench)
        edits.append(_timed(window, bench.write.bulk_page.change_bar.number.lineEdit().returnPressed.emit))
        await _rest(bench)
        undos.append(_timed(window, bench.undo))
    report("Order +10 on every entry", milliseconds(edits))
    report("Its undo", milliseconds(undos))


async def _type(window):
    bench, keys = window.bench, []
    bench.reveal(bench.session.library.all(Entry)[5000].id)
    await _rest(bench)
    with watching_stalls() as gaps:
        for letter in "The quick brown fox jumps over the lazy dog. ":
            keys.append(
                _timed(
                    bench.write.entry_page.text,
                    lambda letter=letter: QTest.keyClick(bench.write.entry_page.text, letter),
                )
            )
            await asyncio.sleep(0.12)
        await _rest(bench)
    report("A keystroke in an entry's text", milliseconds(keys))
    report("The event loop's longest stall while typing, and after", f"{max(gaps) * 1000:.0f} ms")


def at_ten_thousand_entries():
    async def measure(window, path):
        report("Opening the project", f"{_timed(window, lambda: window.start([path])) * 1000:,.0f} ms")
        await _rest(window.bench)
        for part in (_search, _type, _edit_all):
            await part(window)
        worker = await window.bench.engine.background.call(lambda worker: worker.pid)
        report(
            "Peak memory, window and worker",
            f"{peak_megabytes(os.getpid()):,.0f} + {peak_megabytes(worker):,.0f} MB",
        )

    run_in_window("10000x2000 estimate", measure)
