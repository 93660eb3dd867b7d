"""Checks the open project's file and backs it up, on a thread of its own."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from datetime import datetime
from functools import partial

from PySide6.QtCore import QObject, QTimer, Signal

from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.project.database import DamagedProjectError
from studio.project.records import FileLink
from studio.project.safety import backups, integrity
from studio.project.safety.backups import clear_temp_files
from studio.ui.core.session import Session
from studio.ui.core.tasks import Tasks
from studio.ui.widgets.basics import delay

_FIRST_CHECK_MS = 2000  # once the window has settled
_LOOK_EVERY_MS = 60_000


class BackupScheduler(QObject):
    damage_found = Signal(str)  # at most once

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self.tasks = Tasks(session.report)
        self._session, self._project = session, session.project
        self._backed_up = self._project.revision
        self._is_damaged = False
        self._last_failure = ""
        self._progress = Progress()
        self._thread = ThreadPoolExecutor(1, "backups")
        self._first_check = delay(self, _FIRST_CHECK_MS, self.check)
        self._first_check.start()
        self._ticker = QTimer(self, interval=_LOOK_EVERY_MS)
        self._ticker.timeout.connect(self.back_up_if_due)
        self._ticker.start()

    def check(self) -> None:
        self.tasks.start(self._check())

    def back_up_if_due(self) -> None:
        """While edits are unsaved, their own bar already says what is wrong."""
        if self._has_news and self.tasks.are_idle and not self._project.unsaved:
            self.tasks.start(self._back_up())

    def close(self, *, back_up: bool) -> None:
        """Stops the backups. Call it before the project closes: a reader keeps its log from being merged."""
        self._first_check.stop()
        self._ticker.stop()
        self.tasks.cancel_all()
        self._progress.cancelled.set()
        self._thread.shutdown(cancel_futures=True)
        if back_up and self._has_news and backups.is_due(self._project.path, datetime.now()):
            with suppress(StudioError):  # the project itself is saved, and the window is going
                self._project.require_in_place()
                backups.back_up(self._project.path, datetime.now())

    @property
    def _has_news(self) -> bool:
        return not self._is_damaged and self._project.revision != self._backed_up

    async def _check(self) -> None:
        path, links = self._project.path, self._session.library.all(FileLink)
        await self._run(partial(integrity.check_file, path, self._progress), "The file was not checked")
        await asyncio.wrap_future(self._thread.submit(clear_temp_files, path, links))

    async def _back_up(self) -> None:
        path, revision, now = self._project.path, self._project.revision, datetime.now()
        is_due = await asyncio.wrap_future(self._thread.submit(backups.is_due, path, now))
        back_up = partial(backups.back_up, path, now, self._progress)
        if is_due and await self._run(back_up, "No backup was made"):
            if self._last_failure:  # takes the place of that news
                self._session.announce("Backups are being made again.")
            self._backed_up, self._last_failure = revision, ""

    async def _run(self, work: Callable[[], None], failure: str) -> bool:
        try:
            self._project.require_in_place()
            await asyncio.wrap_future(self._thread.submit(work))
        except DamagedProjectError as error:
            if not self._is_damaged:
                self._is_damaged = True
                self.damage_found.emit(str(error))
        except StudioError as error:
            if str(error) != self._last_failure:  # said once, not every minute
                self._last_failure = str(error)
                self._session.report(f"{failure}. {error}")
        else:
            return True
        return False
