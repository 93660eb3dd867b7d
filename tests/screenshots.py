"""Regenerates the manual's screenshots from the sample project: `python -m tests.screenshots`."""

import asyncio
import os
import tempfile
from pathlib import Path

import qasync
from PySide6.QtWidgets import QApplication

from studio.common.locations import HOME_VARIABLE
from studio.lore.entry import Entry
from studio.ui.help.welcome import Welcome
from studio.ui.map.bars import ALL_BOOKS
from studio.ui.shell.main_window import MainWindow
from studio.ui.story.ledger.view import LedgerView
from studio.ui.story.read.view import ReadView

PICTURES = Path(__file__).parent.parent / "docs" / "pictures"


async def save(window, name):
    shell = window.shell
    while not (shell.session.tasks.are_idle and shell.engine.replays.is_current):
        await asyncio.sleep(0.05)
    await asyncio.sleep(0.5)
    window.grab().save(str(PICTURES / f"{name}.png"))


async def take_all(window):
    window.start()
    shell = window.shell
    await save(window, "welcome")
    shell.findChild(Welcome).dismiss()
    richest = max(shell.session.library.all(Entry), key=lambda entry: entry.values["content"].count("*"))
    shell.session.navigator.to_record.emit(richest.id)
    window.choose_theme("dark")
    await save(window, "write")

    window.choose_theme("light")
    shell.show_workspace("simulate")
    replays = shell.engine.replays
    replays.go_to(next(index for index, turn in enumerate(replays.overview.turns) if turn.cut))
    await save(window, "simulate")

    shell.show_workspace("map")
    shell.workspaces["map"].scope.tabs.setCurrentIndex(ALL_BOOKS)
    shell.workspaces["map"].stepper.switch.setChecked(True)
    await save(window, "map")

    shell.show_workspace("story")
    read = shell.workspaces["story"].show_view(ReadView)
    while not read.margin.job.is_current:
        await asyncio.sleep(0.05)
    read.next.click()
    await save(window, "read")

    shell.workspaces["story"].show_view(LedgerView)
    shell.workspaces["story"].focus.go_to_number(3)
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
