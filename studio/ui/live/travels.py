"""Replays the open chat on other hosts, for the Travel view and for exports."""

from collections.abc import Iterable

from studio.common.errors import StudioError
from studio.engine.request import ReplayRequest
from studio.engine.turns import generations
from studio.hosts.registry import host_named
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.ui.live.replays import Replays
from studio.workflows.simulate.simulation import request_for
from studio.workflows.travel.deliveries import Delivery
from studio.workflows.travel.jobs import HostResult, Travel
from studio.workflows.travel.requests import request_on, uses_book


class Travels:
    def __init__(
        self, session: Session, background: AsyncWorker, replays: Replays, vocabulary: ActiveTokenizer
    ) -> None:
        self._session, self._background, self._replays = session, background, replays
        self._vocabulary = vocabulary

    async def prepare(self, home: ReplayRequest, others: Iterable[ReplayRequest]) -> Travel:
        home, *rest = [await self._replays.with_vectors(each) for each in (home, *others)]
        return Travel(home, tuple(rest))

    async def forecast(self, delivery: Delivery) -> HostResult | str:
        """Returns how one exported book's entries would fare, or a line on why that was not tried."""
        library, resolved, host = self._session.library, self._session.resolved, delivery.destination.host
        label, tokenizer = host_named(host).label, self._vocabulary.name
        if host == resolved.profile.host:
            return f"{label}: Simulate already follows this host"
        home = request_for(library, resolved, tokenizer or "estimate")
        if not (generations(home) and uses_book(home, delivery.book_id)):
            return f"{label}: not tried, because no chat with this book is open in Simulate"
        try:
            job = await self.prepare(home, [request_on(library, home, host, delivery)])
            [result] = await self._background.run(job)
        except StudioError as error:
            return f"{label}: not tried. {error}"
        return result.of_book(delivery.book_id)
