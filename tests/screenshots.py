"""Regenerates the manual's screenshots from the sample project: `python -m tests.screenshots`."""

import asyncio
import os
import tempfile
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from studio.common.locations import HOME_VARIABLE
from studio.lore.entry import Entry
from studio.ui.shell.main_window import MainWindow

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"


async def save(window, name):
    bench = window.bench
    while not (bench.session.tasks.are_idle and bench.engine.replays.is_current):
        await asyncio.sleep(0.05)
    await asyncio.sleep(0.5)
    window.grab().save(str(PICTURES / f"{name}.png"))


async def take_all(window):
    window.start()
    bench = window.bench
    richest = max(bench.session.library.all(Entry), key=lambda entry: entry.values["content"].count("*"))
    bench.reveal(richest.id)
    window.choose_theme("dark")
    await save(window, "write")

    window.choose_theme("light")
    bench.show_workspace(bench.simulate)
    replays = bench.engine.replays
    replays.go_to(next(index for index, turn in enumerate(replays.overview.turns) if turn.cut))
    await save(window, "simulate")

    bench.show_workspace(bench.map)
    bench.map.stepper.switch.setChecked(True)
    await save(window, "map")

    bench.show_workspace(bench.continuity)
    bench.continuity.show_view("Ledger")
    bench.continuity.focus.go_to_number(3)
    await save(window, "ledger")


def main():
    PICTURES.mkdir(exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        os.environ[HOME_VARIABLE] = home
        app = QApplication([])
        window = MainWindow()
        window.resize(1360, 850)
        window.show()
        with qasync.QEventLoop(app) as loop:
            asyncio.set_event_loop(loop)
            loop.run_until_complete(take_all(window))
            window.close()


if __name__ == "__main__":
    main()
