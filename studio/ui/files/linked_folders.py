"""Watches the linked folders, and offers a review when their files change."""

import asyncio
from collections.abc import Callable, Coroutine
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtCore import QTimer

from studio.ui.feature import Shell
from studio.ui.widgets.dialogs import ask_choice
from studio.workflows.files.digests import stamp_of
from studio.workflows.files.linked_folders import link_folder, linked_folders

# Asking is simpler than watching thousands of files, and also works on a network drive.
_EVERY_MS = 5000


class _Step(Enum):
    REVIEW = "Review changes"
    UNLINK = "Unlink"


class LinkedFolders:
    def __init__(self, shell: Shell, review: Callable[[Path], Coroutine[None, None, None]]) -> None:
        self._shell, self._session, self._review = shell, shell.session, review
        self._told: set[str] = set()  # stamps
        self._looking: asyncio.Task[None] | None = None
        self.timer = QTimer(shell, interval=_EVERY_MS)
        self.timer.timeout.connect(self.look)
        self.timer.start()
        shell.session.closing.connect(self.timer.stop)

    def folders(self) -> dict[Path, str]:
        return linked_folders(self._session.library)

    def look(self) -> None:
        is_free = self._looking is None or self._looking.done()
        if is_free and self._shell.window().isActiveWindow() and self.folders():
            self._looking = self._session.tasks.start(self._look())

    async def ask(self) -> None:
        for folder in self.folders():
            message = f"{folder}\n\nLore Studio reads this folder, and never writes into it."
            step = await ask_choice(self._shell, f"“{folder.name}” is linked", message, *_Step)
            if step is _Step.REVIEW:
                await self._review(folder)
            elif step is _Step.UNLINK:
                edit = link_folder(self._session.library, folder, None)
                self._session.apply_and_offer_undo(edit, f"“{folder.name}” is no longer linked.")

    async def _look(self) -> None:
        for folder, reviewed in self.folders().items():
            stamp = await asyncio.to_thread(stamp_of, folder)
            if stamp and stamp != reviewed and stamp not in self._told:
                self._told.add(stamp)
                offer = (_Step.REVIEW.value, partial(self._start_review, folder))
                self._session.announce(f"Files in “{folder.name}” have changed.", offer=offer)
                return

    def _start_review(self, folder: Path) -> None:
        self._session.tasks.start(self._review(folder))
