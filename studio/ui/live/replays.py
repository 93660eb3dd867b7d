"""Keeps a replay of the chosen chat current, and knows which of its turns is being looked at."""

from dataclasses import replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation, Overview, TurnDetail
from studio.project.edit import Change
from studio.project.records import Expectation, FileLink, Preference, Silence, Snapshot
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session, ViewState
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.workflows.simulate.jobs import (
    DescribeTurn,
    ExplainEntry,
    TryReplay,
    TurnsAsJson,
    TurnView,
    ViewReplay,
)
from studio.workflows.simulate.lore_vectors import lore_vectors
from studio.workflows.simulate.simulation import request_for

_EMBEDDING_PAUSE_SECONDS = 0.4  # or each keystroke would be embedded
_NEWEST = 10**9
_PLACE = ViewState[dict[str, Any]]("last-turn", {})
NO_REPLAY = Overview(turns=(), entry_ids=(), grid=b"", key_problems={})


class Replays(QObject):
    replayed = Signal()
    turn_changed = Signal()  # `turn` has moved; its detail follows
    detail_changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, vocabulary: ActiveTokenizer) -> None:
        super().__init__(session)
        self.overview = NO_REPLAY
        self.request: ReplayRequest | None = None  # what the overview is of
        self.rows: dict[str, int] = {}  # of the overview's grid, by entry id
        self.turn = -1
        self.detail: TurnDetail | None = None
        self.problem = ""
        self.watched_id: str | None = None  # the entry whose explanation comes with each replay
        self._session, self._background, self._vocabulary = session, background, vocabulary
        self.vectors = lore_vectors(session.library)
        last_place = session.recall(_PLACE)
        self._chat_id: str | None = last_place.get("chat")
        self._next_turn: int | None = None  # where to go once the running replay is in
        # To return to after a spell without turns, as during a download.
        self._kept_turn: int = last_place.get("turn", _NEWEST)
        self._view = TurnView(NO_REPLAY)  # the worker's last answer
        self.job = LatestJob(self, session, self._replay, lambda found: self._show(*found))
        self._detail_job = LatestJob(self, session, self._fetch_detail, after=self.job)
        session.changed.connect(self._note_change)
        session.setup_changed.connect(self.job.restart)
        session.closing.connect(self._remember_turn)
        vocabulary.changed.connect(self.job.restart)
        self.job.restart()

    @property
    def is_current(self) -> bool:
        return self.job.is_current

    def follow_newest(self) -> None:
        """Goes to the last turn once the next replay is in."""
        self._next_turn = _NEWEST

    def go_to(self, turn: int) -> None:
        if not self.is_current:
            self._next_turn = max(turn, 0)
        turn = max(0, min(turn, len(self.overview.turns) - 1))
        if self.overview.turns and turn != self.turn:
            self.turn = turn
            self.turn_changed.emit()
            self._detail_job.restart()

    async def explain(self, entry_id: str) -> Explanation | None:
        """Explains the current turn. It returns None for an entry that is not used, or if too late."""
        request, turn = self.request, self.turn
        if not (request and self.is_current and turn >= 0 and entry_id in self.rows):
            return None
        known = self._view.explanation
        if known and known.entry_id == entry_id and self._has_detail_of(turn):
            return known
        explanation = await self._background.run(ExplainEntry(request, entry_id, turn))
        return explanation if self.is_current and request is self.request and turn == self.turn else None

    async def as_json(self) -> tuple[ReplayRequest, list[dict[str, Any]]]:
        """Returns the request on show, and its turns as the command line prints them."""
        request = self.request
        assert request is not None
        return request, list(await self._background.run(TurnsAsJson(request)))

    async def try_out(self, request: ReplayRequest) -> Overview:
        """Replays another request than the one on show, with the vectors that it needs."""
        return (await self.vectors.replay(request, lambda each: self._background.run(TryReplay(each))))[1]

    async def with_vectors(self, request: ReplayRequest) -> ReplayRequest:
        """Embeds what another request needs, for a job that replays it."""
        if self.vectors.given_to(request).vectors:
            await self.try_out(request)
        return self.vectors.given_to(request)

    def _remember_turn(self) -> None:
        if self.turn >= 0:
            self._session.remember(_PLACE, {"chat": self._chat_id, "turn": self.turn})

    def _note_change(self, change: Change) -> None:
        if not all(
            isinstance(before or after, FileLink | Snapshot | Expectation | Silence | Preference)
            for before, after in change.pairs
        ):
            self.job.restart()

    async def _replay(self) -> tuple[ReplayRequest | None, Overview, str]:
        self._view = TurnView(NO_REPLAY)
        if (tokenizer := self._vocabulary.name) is None:
            return None, NO_REPLAY, ""
        request = request_for(self._session.library, self._session.resolved, tokenizer)
        try:
            request, overview = await self.vectors.replay(request, self._run, _EMBEDDING_PAUSE_SECONDS)
        except StudioError as error:
            self._view = TurnView(NO_REPLAY)
            return request, NO_REPLAY, str(error)
        if doing := self.vectors.awaited_consent(request):
            advice = f"{doing} To allow it, choose SillyTavern ▸ Match by similarity."
            overview = replace(overview, caveats=(advice, *overview.caveats))
        return request, overview, ""

    async def _run(self, request: ReplayRequest) -> Overview:
        turn = self.turn if self._next_turn is None else self._next_turn
        self._view = await self._background.run(ViewReplay(request, turn, self.watched_id))
        return self._view.overview

    def _has_detail_of(self, turn: int) -> bool:
        return self._view.detail is not None and self._view.detail.index == turn

    def _show(self, request: ReplayRequest | None, overview: Overview, problem: str) -> None:
        chat = self._session.resolved.chat
        chat_id = chat.id if chat else None
        last = len(overview.turns) - 1
        if chat_id != self._chat_id:
            self._kept_turn = _NEWEST
        elif self.turn >= 0:
            self._kept_turn = self.turn
        if self._next_turn is None and (chat_id != self._chat_id or self.turn < 0):
            self._next_turn = self._kept_turn
        turn = min(self.turn if self._next_turn is None else self._next_turn, last)
        moved = self._next_turn is not None or turn != self.turn
        if overview.entry_ids != self.overview.entry_ids:
            self.rows = {entry_id: row for row, entry_id in enumerate(overview.entry_ids)}
        self.overview, self.problem, self.turn = overview, problem, turn
        self.request, self._chat_id, self._next_turn = request, chat_id, None
        self.replayed.emit()
        if moved:
            self.turn_changed.emit()

    async def _fetch_detail(self) -> None:
        request, turn = self.request, self.turn
        if request is None or turn < 0:
            self.detail = None
        elif self._has_detail_of(turn):
            self.detail = self._view.detail
        else:
            self.detail = await self._background.run(DescribeTurn(request, turn))
        self.detail_changed.emit()
