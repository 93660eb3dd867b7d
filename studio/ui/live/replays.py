"""Keeps a replay of the chosen chat current, and knows which of its turns is being looked at."""

from typing import Any

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation, Overview, TurnDetail
from studio.project.edit import Change
from studio.project.records import Expectation, FileLink, Silence, Snapshot
from studio.ui.core.session import Session, ViewState
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.slow_work import SlowWorkTimer
from studio.ui.widgets.basics import delay
from studio.worker.client import Cancelled
from studio.workflows.simulate.simulation import request_for

_PAUSE_MS = 10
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
        self._session, self._background, self._vocabulary = session, background, vocabulary
        self._wanted = self._shown = 0  # job numbers: an answer counts only if its job is still wanted
        last_place = session.recall(_PLACE)
        self._chat_id: str | None = last_place.get("chat")
        self._next_turn: int | None = None  # where to go once the running replay is in
        # To return to after a spell without turns, as during a download.
        self._kept_turn: int = last_place.get("turn", _NEWEST)
        self._timer = delay(self, _PAUSE_MS, lambda: session.tasks.start(self._replay(self._wanted)))
        self.slow_timer = SlowWorkTimer(self)
        session.changed.connect(self._note_change)
        session.setup_changed.connect(self.rerun)
        session.closing.connect(self._remember_turn)
        vocabulary.changed.connect(self.rerun)
        self.rerun()

    @property
    def is_current(self) -> bool:
        return self._shown == self._wanted

    def rerun(self) -> None:
        self.slow_timer.begin()
        self._wanted += 1
        self._background.interrupt()
        self._timer.start()

    def stop(self) -> None:
        self._timer.stop()
        self.slow_timer.end()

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
            self._session.tasks.start(self._fetch_detail(turn))

    async def explain(self, entry_id: str) -> Explanation | None:
        """On the present turn. None if the entry takes no part, or the answer came too late."""
        job, turn = self._wanted, self.turn
        if not self.is_current or turn < 0 or entry_id not in self.rows:
            return None
        explanation = await self._background.call(lambda worker: worker.explain(entry_id, turn))
        return explanation if (job, turn) == (self._wanted, self.turn) else None

    async def as_json(self) -> tuple[ReplayRequest, list[dict[str, Any]]]:
        """The replay on show, and its turns as the command line prints them."""
        request = self.request
        assert request is not None
        return request, await self._background.call(lambda worker: worker.turns_json())

    def _remember_turn(self) -> None:
        if self.turn >= 0:
            self._session.remember(_PLACE, {"chat": self._chat_id, "turn": self.turn})

    def _note_change(self, change: Change) -> None:
        if not all(
            isinstance(before or after, FileLink | Snapshot | Expectation | Silence)
            for before, after in change.pairs
        ):
            self.rerun()

    async def _replay(self, job: int) -> None:
        resolved, tokenizer = self._session.resolved, self._vocabulary.name
        overview, problem, request = NO_REPLAY, "", None
        if tokenizer is not None:
            request = request_for(self._session.library, resolved, tokenizer)
            try:
                overview = await self._background.call(
                    lambda worker: worker.replay(request) if job == self._wanted else NO_REPLAY
                )
            except Cancelled:
                if job == self._wanted:  # the interruption was meant for the job before
                    self.rerun()
                return
            except StudioError as error:
                problem = str(error)
        if job == self._wanted:
            self.request = request
            self._show(overview, problem, resolved.chat.id if resolved.chat else None)
            await self._fetch_detail(self.turn)

    def _show(self, overview: Overview, problem: str, chat_id: str | None) -> None:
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
        self._shown, self._chat_id, self._next_turn = self._wanted, chat_id, None
        self.slow_timer.end()
        self.replayed.emit()
        if moved:
            self.turn_changed.emit()

    async def _fetch_detail(self, turn: int) -> None:
        job = self._shown

        def is_wanted() -> bool:
            return (job, turn) == (self._wanted, self.turn)

        detail = await self._background.call(
            lambda worker: worker.turn(turn) if is_wanted() and turn >= 0 else None
        )
        if is_wanted():
            self.detail = detail
            self.detail_changed.emit()
