"""Everyday work in a project of 10,000 entries."""

import asyncio
import os
import time

from PySide6.QtTest import QTest

from studio.lore.entry import Entry
from studio.ui.tree.panel import TreePanel
from tests.benchmark.measuring import milliseconds, peak_megabytes, report
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls


def _timed(window, work):
    """Until the window has been drawn again."""
    started = time.perf_counter()
    work()
    window.repaint()
    return time.perf_counter() - started


async def _rest(shell):
    await settled(shell)
    await asyncio.sleep(4)  # the checks, too


async def _search(window):
    panel, samples = window.shell.part(TreePanel), []
    for text in ("pasoziro", "winter market", "e", "key:zi", "no such words", ""):
        panel.search_box.setText(text)
        samples.append(_timed(window, panel.search_now))
        await asyncio.sleep(0.2)
    report("A search", milliseconds(samples))


async def _timed_to_the_end(window, act):
    """Returns the seconds until the edit is shown, and the longest that the window stood still meanwhile."""
    changes = []
    window.shell.session.changed.connect(changes.append)
    with watching_stalls() as gaps:
        await asyncio.sleep(0.01)
        started = time.perf_counter()
        act()
        await until(lambda: changes)
        seconds = time.perf_counter() - started + _timed(window, lambda: None)
        await asyncio.sleep(0.01)
    return seconds, max(gaps)


async def _edit_all(window):
    shell, edits, undos = window.shell, [], []
    shell.part(TreePanel).tree.select(shell.part(TreePanel).tree.lore.items_of("tier:global"))
    number = shell.workspaces["write"].bulk_page.change_bar.number
    for _ in range(3):
        await _rest(shell)
        edits.append(await _timed_to_the_end(window, number.lineEdit().returnPressed.emit))
        await _rest(shell)
        undos.append(await _timed_to_the_end(window, shell.registry.by_id["history.undo"].trigger))
    for what, samples in (("Order +10 on every entry", edits), ("Its undo", undos)):
        seconds, stalls = zip(*samples, strict=True)
        report(what, f"{milliseconds(seconds)}; the longest stall {milliseconds(stalls)}")


async def _type(window):
    shell, keys = window.shell, []
    shell.session.navigator.to_record.emit(shell.session.library.all(Entry)[5000].id)
    await _rest(shell)
    with watching_stalls() as gaps:
        for letter in "The quick brown fox jumps over the lazy dog. ":
            keys.append(
                _timed(
                    shell.workspaces["write"].entry_page.text,
                    lambda letter=letter: QTest.keyClick(shell.workspaces["write"].entry_page.text, letter),
                )
            )
            await asyncio.sleep(0.12)
        await _rest(shell)
    report("A keystroke in an entry's text", milliseconds(keys))
    report("The event loop's longest stall while typing, and after", f"{max(gaps) * 1000:.0f} ms")


def at_ten_thousand_entries():
    async def measure(window, path):
        report("Opening the project", f"{_timed(window, lambda: window.start([path])) * 1000:,.0f} ms")
        await _rest(window.shell)
        for part in (_search, _type, _edit_all):
            await part(window)
        worker = window.shell.engine.background.worker.pid
        report(
            "Peak memory, window and worker",
            f"{peak_megabytes(os.getpid()):,.0f} + {peak_megabytes(worker):,.0f} MB",
        )

    run_in_window("10000x2000 estimate", measure)
