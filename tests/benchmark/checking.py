"""A full check of 10,000 entries, and what it costs those who share the worker with it."""

import asyncio
import os
import time
from pathlib import Path

from studio.lore import fields
from studio.lore.entry import Entry
from studio.workflows.simulate.jobs import CountTokens
from studio.workflows.write.writing import set_field
from tests.benchmark.measuring import RUNS, milliseconds, report, scenario
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls


def _processor_seconds(worker):
    """Linux only. Unlike the clock, it does not count the wait for a busy core."""
    ticks = Path(f"/proc/{worker.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def a_full_check():
    async def measure(window, path):
        window.start([path])
        shell = window.shell
        engine, checks, work, waits, stalls = shell.engine, [], [], [], []
        shell.show_workspace("problems")
        await until(lambda: engine.problems.is_current)
        for entry in shell.session.library.all(Entry)[:RUNS]:
            shell.session.apply(set_field([entry], fields.CONTENT, f"{entry.get(fields.CONTENT)} More."))
            engine.problems.job.stop()
            await settled(shell)
            spent = _processor_seconds(engine.background.worker)
            started = time.perf_counter()
            with watching_stalls() as gaps:
                engine.problems.hurry()
                while not engine.problems.is_current:
                    await asyncio.sleep(0.1)
                    asked = time.perf_counter()
                    await engine.background.run(CountTokens("estimate", ["a word"]))
                    waits.append(time.perf_counter() - asked)
            checks.append(time.perf_counter() - started)
            work.append(_processor_seconds(engine.background.worker) - spent)
            stalls += gaps
        report(
            "A full check of 10,000 entries",
            milliseconds(checks),
        )
        report("The worker's processor time for it", milliseconds(work))
        report("Another call to the worker meanwhile", milliseconds(waits))
        report("The event loop's longest stall meanwhile", f"{max(stalls) * 1000:.0f} ms")

    large = scenario("10000x2000 estimate")
    run_in_window(large | {"chat": large["chat"][:200]}, measure)
