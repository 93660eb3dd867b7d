"""Holds what is worked out in the background for one open project, and runs its expectations after edits."""

import asyncio

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.hosts.registry import wanted_tokenizer
from studio.project.edit import Change
from studio.project.records import Expectation
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.layers import Layers
from studio.ui.live.problems import Problems
from studio.ui.live.replays import Replays
from studio.ui.live.spelling import Spelling
from studio.ui.live.token_counts import TokenCounts
from studio.ui.live.travels import Travels
from studio.ui.live.tunings import Tunings
from studio.workflows.simulate import expectations
from studio.workflows.simulate.expectations import Batch, ExpectationResult
from studio.workflows.simulate.layers import shares_by_turn
from studio.workflows.simulate.simulation import request_for

# Other chats wait for a pause in typing, so that they never hold up the one being looked at.
_PAUSE_SECONDS = 0.3


class LoreTests(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, replays: Replays) -> None:
        super().__init__(session)
        self.findings: list[ExpectationResult] = []
        self._session, self._background, self._replays = session, background, replays
        self._is_urgent = False
        self._job = LatestJob(self, session, self._run, self._show, after=replays.job)
        session.changed.connect(self._note_change)

    @property
    def failing(self) -> int:
        return sum(not finding.holds for finding in self.findings)

    @property
    def is_current(self) -> bool:
        return self._job.is_current

    def _note_change(self, change: Change) -> None:
        self._is_urgent = change.touches(Expectation)
        self._job.restart()

    async def _run(self) -> list[ExpectationResult]:
        batches = list(expectations.batches(self._session.library))
        if not self._is_urgent and any(batch.resolved != self._session.resolved for batch in batches):
            await asyncio.sleep(_PAUSE_SECONDS)
        findings = []
        for batch in batches:
            try:
                findings += await self._judge(batch)
            except StudioError as error:
                findings += expectations.not_run(batch, str(error))
        return findings

    def _show(self, findings: list[ExpectationResult]) -> None:
        self.findings, self._is_urgent = findings, False
        self.changed.emit()

    async def _judge(self, batch: Batch) -> list[ExpectationResult]:
        library = self._session.library
        if batch.resolved is None:
            return expectations.not_run(batch)
        request, overview = self._replays.request, self._replays.overview
        if not (request and batch.resolved == self._session.resolved and overview.turns):
            request = request_for(library, batch.resolved, wanted_tokenizer(batch.resolved.profile))
            overview = await self._replays.try_out(request)
        chat_id, turns = batch.expectations[0].chat_id, [each.messages for each in overview.turns]
        shares, _ = await shares_by_turn(library, request, chat_id, turns, self._background.run)
        return expectations.judge(library, batch, overview, shares)


class LiveResults:
    def __init__(self, session: Session) -> None:
        self.background = AsyncWorker()
        self.vocabulary = ActiveTokenizer(session)
        self.tokens = TokenCounts(session, self.background, self.vocabulary)
        self.replays = Replays(session, self.background, self.vocabulary)
        self.layers = Layers(session, self.background, self.replays)
        self.tests = LoreTests(session, self.background, self.replays)
        self.problems = Problems(session, self.background, self.vocabulary)
        self.tunings = Tunings(session, self.replays, self.vocabulary)
        self.travels = Travels(session, self.background, self.replays, self.vocabulary)
        self.spelling = Spelling(session, self.background)

    def close(self) -> None:
        self.vocabulary.cancel_download()
        self.background.close()
        self.tunings.background.close()
