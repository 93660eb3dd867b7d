"""The Read view on a long story, in the real window."""

import asyncio
import time
from dataclasses import replace

from PySide6.QtWidgets import QApplication

from studio.continuity.records import Entity, EntityKind
from studio.project.edit import Edit
from studio.ui.story.read.view import ReadView
from tests.benchmark.measuring import milliseconds, report
from tests.benchmark.prose import THINGS, long_library
from tests.benchmark.stage import run_in_window, settled, until


def scrolling_and_accepting():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        library = long_library()[0]
        things = [replace(each, kind=EntityKind.OBJECT) for each in library.all(Entity)[:THINGS]]
        library.apply_edit(Edit("", things))
        await shell.session.apply(Edit("", library.everything()))
        await settled(shell)
        await until(lambda: shell.engine.problems.is_current)
        opened = time.perf_counter()
        shell.show_workspace("story")
        QApplication.sendPostedEvents()
        report("Opening 5,000 messages with 300 entities", f"{time.perf_counter() - opened:.2f} s")
        view = shell.workspaces["story"].view(ReadView)
        bar, job = view.prose.verticalScrollBar(), view.margin.job

        async def scroll():
            started = time.perf_counter()
            bar.setValue(bar.value() - 84)  # a notch of the wheel
            QApplication.sendPostedEvents()
            waited = time.perf_counter() - started
            await asyncio.sleep(0.05)
            return waited

        steps = [await scroll() for _ in range(20)]
        report("Scrolling while it is being read", milliseconds(steps))
        await until(lambda: job.is_current)
        report("Until its proposals are in", f"{time.perf_counter() - opened:.1f} s")
        report("Scrolling afterwards", milliseconds([await scroll() for _ in range(60)]))
        waits = []
        for _ in range(6):
            view.review.choose([each for each in view.margin.waiting if each.key[0] in view.margin.rows][100])
            started = time.perf_counter()
            view.review.press("A")
            await until(lambda: view.review.note and view.margin.is_fresh(view.review.note))
            waits.append(time.perf_counter() - started)
            await until(lambda: job.is_current)
        report("From accepting a proposal to the next", milliseconds(waits))
        oda = Entity(story_id=things[0].story_id, name="Oda")
        started = time.perf_counter()
        await shell.session.apply(Edit("", [oda]))
        await until(lambda: oda.id in view.margin.names.by_id and job.is_current)
        report("From adding a name until all proposals are in", milliseconds([time.perf_counter() - started]))

    run_in_window("1000x200 estimate", measure)
