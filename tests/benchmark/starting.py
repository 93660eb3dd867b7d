"""How soon the command line answers, and the window is usable."""

import os
import subprocess
import sys
import tempfile
import time

from studio.common.locations import HOME_VARIABLE
from tests.benchmark.measuring import RUNS, milliseconds, report

# The real start, which ends itself once the open entry has been drawn. The studio alone imports Qt.
_UNTIL_DRAWN = """
import asyncio, os, sys
from studio.__main__ import main

def watch(loop):
    sys.modules["studio.ui.widgets.chips"].Chip.paintEvent = lambda chip, event: os._exit(0)
    set_event_loop(loop)

set_event_loop, asyncio.set_event_loop = asyncio.set_event_loop, watch
main()
"""


def _seconds(*arguments, home):
    started = time.perf_counter()
    environment = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
    subprocess.run(
        [sys.executable, *arguments],
        env=environment | {HOME_VARIABLE: home},
        stdout=subprocess.DEVNULL,
        check=True,
    )
    return time.perf_counter() - started


def launching():
    with tempfile.TemporaryDirectory() as home:
        report(
            "The first launch, which makes the sample",
            f"{_seconds('-c', _UNTIL_DRAWN, home=home) * 1000:,.0f} ms",
        )
        report("A later launch", milliseconds([_seconds("-c", _UNTIL_DRAWN, home=home) for _ in range(RUNS)]))
        report(
            "`lore-studio --help`",
            milliseconds([_seconds("-m", "studio", "--help", home=home) for _ in range(RUNS)]),
        )
