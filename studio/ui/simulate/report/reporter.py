"""Keeps the report current, a step at a time: the table, then the smallest budget, then other seeds."""

from dataclasses import replace

from PySide6.QtCore import QObject, Signal
from PySide6.QtWidgets import QWidget

from studio.analysis.report.report import Report, layer_totals
from studio.analysis.seeds import SEEDS, Rates
from studio.engine.request import ReplayRequest
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.workflows.simulate.jobs import FindSmallestBudget, MakeReport, TrySeeds
from studio.workflows.simulate.layers import shares_by_turn
from studio.workflows.simulate.simulation import request_for

# In entries × turns. With no limit, a replay may fire and remember every one of those.
_LARGEST_SEARCHED_UNASKED = 1_000_000


class Reporter(QObject):
    changed = Signal()  # the report's entries or rates
    progressed = Signal()  # anything else

    def __init__(self, view: QWidget, session: Session, engine: LiveResults) -> None:
        super().__init__(view)
        self.report: Report | None = None  # an outdated one stays until the next, so that nothing flickers
        self.problem = ""
        self.has_budget = self.wants_budget = False
        self.rates: Rates | None = None  # while seeds are being tried
        self._session, self._engine = session, engine
        self._request: ReplayRequest | None = None  # of the report, unless that is outdated
        self._job = LatestJob(
            self, session, self._work, fail=self._fail, after=engine.replays.job, while_visible=view
        )
        engine.replays.replayed.connect(self._forget)

    @property
    def is_current(self) -> bool:
        return self._request is not None and self._engine.replays.is_current

    def find_budget(self) -> None:
        self.wants_budget = True
        self._carry_on()

    def try_seeds(self) -> None:
        if self.report:
            self.rates = Rates(len(self.report.turns))
            self._carry_on()

    def stop_seeds(self) -> None:
        """Stops trying seeds, and keeps the rates so far."""
        self._keep_rates()
        self._carry_on()

    def _carry_on(self) -> None:
        self.progressed.emit()
        self._job.restart()

    def _forget(self) -> None:
        self._request, self.rates, self.problem, self.has_budget = None, None, "", False
        self.wants_budget = len(self._engine.replays.overview.grid) <= _LARGEST_SEARCHED_UNASKED
        if not self._engine.replays.overview.turns:
            self.report = None
        self.progressed.emit()

    def _fail(self, problem: str) -> None:
        self.report, self.problem = None, problem
        self.progressed.emit()

    async def _work(self) -> None:
        tokenizer = self._engine.vocabulary.name
        if tokenizer is None or not self._engine.replays.overview.turns:
            return
        run = self._engine.background.run
        request = self._request or request_for(self._session.library, self._session.resolved, tokenizer)
        if self._request is None or self.report is None:
            report, chat = await run(MakeReport(request)), self._session.resolved.chat
            turns = [each.messages for each in report.turns]
            shares, _ = await shares_by_turn(
                self._session.library, request, chat.id if chat else "", turns, run
            )
            self.report = replace(report, layers=layer_totals(shares))
            self._request, self.problem = request, ""
            self.changed.emit()
        if self.wants_budget and not self.has_budget:
            self.report = replace(self.report, smallest_budget=await run(FindSmallestBudget(request)))
            self.has_budget = True
            self.progressed.emit()
        if self.rates:
            await run(TrySeeds(request, self.rates, SEEDS), self._show_rates)
            self._keep_rates()

    def _show_rates(self, rates: Rates) -> None:
        self.rates = rates
        self.progressed.emit()

    def _keep_rates(self) -> None:
        rates, self.rates = self.rates, None
        if self.report and rates and rates.seeds:
            self.report = replace(self.report, rates=rates)
            self.changed.emit()
