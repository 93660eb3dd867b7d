"""How soon the Travel view has replayed a chat on every host."""

import asyncio
import time

from studio.lore import fields
from studio.lore.entry import Entry
from studio.workflows.write.writing import set_field
from tests.benchmark.measuring import milliseconds, report, scenario
from tests.benchmark.stage import run_in_window, settled, until, watching_stalls

RUNS = 5


def on_every_host():
    async def measure(window, path):
        window.start([path])
        shell, waits = window.shell, []
        shell.show_workspace("simulate")
        workspace = shell.workspaces["simulate"]
        for entry in shell.session.library.all(Entry)[:RUNS]:
            workspace.show_view("turns")
            shell.session.apply(set_field([entry], fields.CONTENT, f"{entry.get(fields.CONTENT)} More."))
            await asyncio.sleep(0.1)
            await until(lambda: shell.engine.problems.is_current)
            await settled(shell)
            with watching_stalls() as gaps:
                started = time.perf_counter()
                workspace.show_view("travel")
                await until(lambda: workspace.travel_view.job.is_current)
                waits.append((time.perf_counter() - started, max(gaps)))
        report("The Travel view on four hosts, 1,000 × 200", milliseconds([wait for wait, _ in waits]))
        report("The event loop's longest stall meanwhile", f"{max(gap for _, gap in waits) * 1000:.0f} ms")

    run_in_window(scenario("1000x200 cl100k_base"), measure)
