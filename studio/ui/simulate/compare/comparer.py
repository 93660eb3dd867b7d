"""Keeps the comparison of a baseline with the present replay current."""

import asyncio
from enum import Enum, auto
from functools import partial

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.analysis.comparison import ReplayDiff
from studio.common.progress import Progress, in_thread
from studio.engine.request import ReplayRequest
from studio.hosts.registry import host_of, wanted_tokenizer
from studio.lore.book import Lorebook
from studio.project.edit import Change
from studio.project.records import Snapshot
from studio.tokens import catalog
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults
from studio.workflows.history import snapshots
from studio.workflows.simulate.baselines import PROPOSALS, Baseline, baselines, under_profile
from studio.workflows.simulate.jobs import CompareSides, ExplainSides, ForgetSides, Sides
from studio.workflows.simulate.simulation import request_for
from studio.workflows.tune.tuning import with_proposals

_CHOICE = ViewState("comparison", "")


class Obstacle(Enum):
    BOOK_IS_OUT = auto()
    NO_TOKENIZER = auto()
    FAILURE = auto()


class Comparer(QObject):
    changed = Signal()
    explained = Signal(object)  # the two sides' Explanations, of what `explain` last named

    def __init__(self, view: QWidget, session: Session, engine: LiveResults) -> None:
        super().__init__(view)
        self.comparison: ReplayDiff | None = None  # an outdated one stays until the next
        self.sides: Sides | None = None  # None while it is outdated
        self.obstacle: Obstacle | None = None
        self.problem = ""
        self.download: Progress | None = None
        self._session, self._engine = session, engine
        self._chosen = session.recall(_CHOICE)
        self._shown: str | None = None  # the id of the comparison's baseline
        self._question: tuple[str, int] | None = None
        self._unpacked: tuple[str, Lorebook] | None = None
        self._job = LatestJob(
            self, session, self._work, fail=self._fail, after=engine.replays.job, while_visible=view
        )
        self._fetching = LatestJob(self, session, self._fetch, self._end_download, fail=self._end_download)
        self._job.hidden.connect(lambda: engine.background.post(ForgetSides()))
        engine.replays.replayed.connect(self._forget)
        engine.tunings.ticks_changed.connect(self._start_anew)
        session.changed.connect(self._note_change)

    @property
    def baselines(self) -> list[Baseline]:
        has_proposals = bool(self._engine.tunings.ticked)
        return baselines(self._session.library, self._session.resolved.profile, has_proposals=has_proposals)

    @property
    def baseline(self) -> Baseline | None:
        return next((each for each in self.baselines if each.id == self._chosen), None)

    def choose(self, baseline_id: str) -> None:
        self.cancel_download()
        self._chosen = baseline_id
        self._session.remember(_CHOICE, baseline_id)
        self._start_anew()

    def explain(self, entry_id: str, turn: int) -> None:
        self._question = entry_id, turn
        if self.sides:
            self._job.restart()

    def fetch_tokenizer(self) -> None:
        if not self.download:
            self.download, self.problem = Progress(), ""
            self._fetching.restart()
            self.changed.emit()

    def cancel_download(self) -> None:
        if self.download:
            self._fetching.stop()
            self.download = None
            self.changed.emit()

    def _note_change(self, change: Change) -> None:
        if change.touches(Snapshot):  # which brings no new replay
            self._start_anew()

    def _start_anew(self) -> None:
        self._forget()
        self._job.restart()

    def _forget(self) -> None:
        baseline = self.baseline
        self.sides, self.obstacle, self.problem, self._question = None, None, "", None
        if not (baseline and baseline.id == self._shown and self._engine.replays.overview.turns):
            self.comparison = None
        self.changed.emit()

    def _fail(self, problem: str, obstacle: Obstacle = Obstacle.FAILURE) -> None:
        self.comparison, self.sides, self.obstacle, self.problem = None, None, obstacle, problem
        self.changed.emit()

    async def _work(self) -> None:
        if self.sides is None and (sides := await self._make_sides()):
            sides = await self._engine.replays.with_vectors(sides[0]), sides[1]
            self.comparison = await self._engine.background.run(CompareSides(sides))
            self.sides, self._shown, self.obstacle = sides, self._chosen, None
            self.changed.emit()
        elif self.sides and self._question:
            self.explained.emit(await self._engine.background.run(ExplainSides(self.sides, *self._question)))

    async def _make_sides(self) -> Sides | None:
        baseline, resolved, tokenizer = self.baseline, self._session.resolved, self._engine.vocabulary.name
        if baseline is None or tokenizer is None or not self._engine.replays.overview.turns:
            return None
        now = request_for(self._session.library, resolved, tokenizer)
        if baseline.id == PROPOSALS:
            return now, with_proposals(now, self._engine.tunings.ticked)
        if snapshot := baseline.snapshot:
            if any(bound.lorebook.book.id == snapshot.book_id for bound in now.books):
                return await asyncio.to_thread(self._as_it_stood, now, snapshot), now
            self._fail("", Obstacle.BOOK_IS_OUT)
            return None
        wanted = wanted_tokenizer(baseline.profile)
        if wanted != wanted_tokenizer(resolved.profile):
            tokenizer = wanted or catalog.best_available()
        if not (host_of(baseline.profile).fixed_tokenizer or catalog.is_available(tokenizer)):
            self._fail(self.problem, Obstacle.NO_TOKENIZER)
            return None
        return under_profile(now, baseline.profile, tokenizer), now

    def _as_it_stood(self, request: ReplayRequest, snapshot: Snapshot) -> ReplayRequest:
        unpacked = self._unpacked
        if unpacked is None or unpacked[0] != snapshot.id:
            unpacked = self._unpacked = snapshot.id, snapshots.unpack_snapshot(snapshot)
        return snapshots.with_former_book(request, unpacked[1])

    async def _fetch(self) -> str:
        if baseline := self.baseline:
            await in_thread(
                partial(catalog.fetch_vocabulary, wanted_tokenizer(baseline.profile)), self.download
            )
        return ""

    def _end_download(self, problem: str) -> None:
        self.download, self.problem = None, problem
        self._job.restart()
