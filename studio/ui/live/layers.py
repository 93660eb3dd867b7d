"""Keeps the story's layers current for the replay on show. While they are off it does nothing."""

import asyncio
from collections.abc import Sequence

from PySide6.QtCore import QObject, Signal

from studio.common.progress import in_thread
from studio.continuity.layers import layers_on
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.replays import Replays
from studio.workflows.simulate import layers
from studio.workflows.simulate.jobs import CountTokens
from studio.workflows.simulate.layers import LayerCandidates, LayerRequest, TurnShares

_BATCH = 2000


class Layers(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, replays: Replays) -> None:
        super().__init__(session)
        self.turns: Sequence[TurnShares] = ()  # the last answer stays until the next, so nothing flickers
        self.counts: dict[str, int] = {}  # the tokens of each line
        self.notice = ""
        self._session, self._background, self._replays = session, background, replays
        self._request: LayerRequest | None = None
        self._job = LatestJob(self, session, self._work_out, fail=self._fail)
        self._gathered: LayerCandidates | None = None  # behind the last answer
        replays.replayed.connect(self.refresh)

    @property
    def are_on(self) -> bool:
        return bool(self._replays.request and layers_on(self._replays.request.profile))

    @property
    def present(self) -> TurnShares:
        """Returns the shares of the turn that is being looked at."""
        return self.of_turn(self._replays.turn)

    def of_turn(self, turn: int) -> TurnShares:
        return self.turns[turn] if 0 <= turn < len(self.turns) else ()

    def refresh(self) -> None:
        """Follows the replay. Call it also when the way of embedding texts changes, which is no edit."""
        if not self._replays.is_current:
            return
        replay, chat, request = self._replays.request, self._session.resolved.chat, None
        if replay and chat and self.are_on:
            turns = [each.messages for each in self._replays.overview.turns]
            request = layers.layer_request(
                self._session.library, chat.id, replay.messages, turns, replay.profile
            )
        notice = layers.NO_STORY if self.are_on and request is None else ""
        if request == self._request and (request or notice == self.notice):  # only the lore has changed
            return
        earlier, self._request = self._request, request
        if not (request and earlier and earlier.chat_id == request.chat_id):
            self._show((), {}, notice)
        self._job.restart()

    def _show(self, turns: Sequence[TurnShares], counts: dict[str, int], notice: str) -> None:
        self.turns, self.counts, self.notice = turns, counts, notice
        self.changed.emit()

    def _fail(self, problem: str) -> None:
        self._request = None  # so that the next replay tries again
        self._show((), {}, problem)

    async def _work_out(self) -> None:
        if request := self._request:
            queries, notice = await layers.embed_queries(self._session.library, request)
            gathered = await in_thread(
                lambda progress: layers.gather(request, queries, progress.check, self._gathered)
            )
            counts = await self._count(request.profile.tokenizer, gathered.texts)
            turns = await asyncio.to_thread(gathered.fitted, counts)
            self._gathered = gathered
            self._show(turns, counts, notice)

    async def _count(self, tokenizer: str, texts: list[str]) -> dict[str, int]:
        """Counts in the worker, which has the vocabulary loaded; loading it here would stall the window."""
        known = (
            self.counts if self._gathered and self._gathered.request.profile.tokenizer == tokenizer else {}
        )
        counts = {text: known[text] for text in texts if text in known}
        rest = [text for text in texts if text not in known]
        for start in range(0, len(rest), _BATCH):
            batch = rest[start : start + _BATCH]
            counts.update(zip(batch, await self._background.run(CountTokens(tokenizer, batch)), strict=True))
        return counts
