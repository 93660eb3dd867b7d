"""Runs the tuner in a process of its own, and holds its proposals and which of them are ticked."""

from dataclasses import replace
from functools import partial

from PySide6.QtCore import QObject, Signal

from studio.analysis.tuning.goals import Case, Effect, Goals, Proposal, Tuning, entries_of
from studio.hosts.registry import wanted_tokenizer
from studio.lore.profile import Profile
from studio.tokens.catalog import best_available
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.replays import Replays
from studio.workflows.simulate.jobs import CountTokens
from studio.workflows.travel.published import other_profiles
from studio.workflows.tune import tuning
from studio.workflows.tune.jobs import TryChanges, Tune


def key_of(proposal: Proposal) -> str:
    """Stays the same while the search rewords a proposal's effect."""
    return repr(proposal.values)


class Tunings(QObject):
    changed = Signal()
    ticks_changed = Signal()

    def __init__(self, session: Session, replays: Replays, vocabulary: ActiveTokenizer) -> None:
        super().__init__(session)
        self.result: Tuning | None = None  # the best so far; None before the first search
        self.problem = ""
        self.background = AsyncWorker()
        self._session, self._replays, self._vocabulary = session, replays, vocabulary
        self._makes_it_fit = False
        self._unticked: set[str] = set()
        self._job = LatestJob(self, session, self._search, self._show, fail=self._fail)

    @property
    def is_running(self) -> bool:
        return self._job.is_running

    @property
    def proposals(self) -> tuple[Proposal, ...]:
        return self.result.proposals if self.result else ()

    @property
    def ticked(self) -> list[Proposal]:
        """Leaves out those that an edit has outdated."""
        library = self._session.library
        wanted = (each for each in self.proposals if key_of(each) not in self._unticked)
        return [each for each in wanted if tuning.is_current(library, each)]

    def warm_up(self) -> None:
        """Starts the process and loads its tokenizer, so that a search can begin at once."""
        if self._vocabulary.name and self.background.worker.pid is None:
            self.background.post(CountTokens(self._vocabulary.name, ()))

    def start(self, *, make_it_fit: bool) -> None:
        self._makes_it_fit, self.problem = make_it_fit, ""
        self._unticked.clear()
        self._job.restart()
        self._show(Tuning())

    def cancel(self) -> None:
        self._job.stop()
        self.changed.emit()

    def tick(self, *proposals: Proposal, is_on: bool) -> None:
        keys = set(map(key_of, proposals))
        self._unticked = self._unticked - keys if is_on else self._unticked | keys
        self.ticks_changed.emit()

    async def joint_effect(self) -> Effect:
        """Tries the ticked proposals together, on the lore and the chats as they are now."""
        cases = await self._cases()
        changes = tuning.changes_to(entries_of(*(case.request for case in cases)), self.ticked)
        return await self.background.run(TryChanges(cases, changes))

    async def _search(self) -> Tuning:
        stars = tuning.starred(self._session.library)
        goals = Goals(cases=await self._cases(), starred=stars, make_it_fit=self._makes_it_fit)
        return await self.background.run(Tune(goals), self._show)

    async def _cases(self) -> tuple[Case, ...]:
        library = self._session.library
        cases = tuning.project_cases(library, self._session.resolved, self._tokenizer_of)
        cases += tuple(tuning.on_other_hosts(cases, partial(other_profiles, library)))
        return tuple(
            [replace(each, request=await self._replays.with_vectors(each.request)) for each in cases]
        )

    def _tokenizer_of(self, profile: Profile) -> str:
        wanted = wanted_tokenizer(profile)
        is_present = wanted == wanted_tokenizer(self._session.resolved.profile)
        return (is_present and self._vocabulary.name) or wanted or best_available()

    def _show(self, result: Tuning) -> None:
        earlier, self.result = self.proposals, result
        self.changed.emit()
        if result.proposals != earlier:
            self.ticks_changed.emit()

    def _fail(self, problem: str) -> None:
        self.problem = problem
        self.changed.emit()
