"""Runs the project's expectations after every edit."""

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.project.edit import Change
from studio.project.records import Expectation
from studio.ui.core.session import Session
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.replays import Replays
from studio.ui.widgets.basics import delay
from studio.worker.client import Cancelled
from studio.workflows.simulate import expectations
from studio.workflows.simulate.expectations import Batch, ExpectationResult
from studio.workflows.simulate.simulation import request_for

# Other chats wait for a pause in typing, so that they never hold up the one being looked at.
_PAUSE_MS = 300


class LoreTests(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, replays: Replays) -> None:
        super().__init__(session)
        self.findings: list[ExpectationResult] = []
        self.is_current = False
        self._session, self._background, self._replays = session, background, replays
        self._job = 0
        self._timer = delay(self, _PAUSE_MS, self._start)
        replays.replayed.connect(self._schedule)
        session.changed.connect(self._note_change)

    @property
    def failing(self) -> int:
        return sum(not finding.holds for finding in self.findings)

    def stop(self) -> None:
        self._timer.stop()

    def _note_change(self, change: Change) -> None:
        self._job += 1
        self.is_current = False
        self._schedule(at_once=change.touches(Expectation))

    def _schedule(self, *, at_once: bool = False) -> None:
        resolved = self._session.resolved
        is_cheap = all(batch.resolved == resolved for batch in expectations.batches(self._session.library))
        self._timer.start(0 if at_once or is_cheap else _PAUSE_MS)

    def _start(self) -> None:
        if self._replays.is_current:  # otherwise its end brings us back
            self._job += 1
            self._session.tasks.start(self._run(self._job))

    async def _run(self, job: int) -> None:
        findings = []
        for batch in expectations.batches(self._session.library):
            try:
                findings += await self._judge(batch)
            except Cancelled:
                if job == self._job:  # the interruption was meant for another
                    self._schedule()
                return
            except StudioError as error:
                findings += expectations.not_run(batch, str(error))
            if job != self._job:
                return
        self.findings, self.is_current = findings, True
        self.changed.emit()

    async def _judge(self, batch: Batch) -> list[ExpectationResult]:
        library = self._session.library
        if batch.resolved is None:
            return expectations.not_run(batch)
        if batch.resolved == self._session.resolved and self._replays.overview.turns:
            return expectations.judge(library, batch, self._replays.overview)
        request = request_for(library, batch.resolved, batch.resolved.profile.wanted_tokenizer)
        return expectations.judge(
            library, batch, await self._background.call(lambda worker: worker.trial(request))
        )
