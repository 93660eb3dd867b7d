"""Asks the worker about links and keys, for a view that is on show."""

from collections.abc import Callable, Coroutine, Mapping
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from studio.analysis.map.layout import Cell
from studio.engine.request import ReplayRequest
from studio.engine.results import Explanation
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.live.side_job import SideJob
from studio.workflows.map.answers import KeyAdvice, MapLayout
from studio.workflows.map.requests import has_book, request_around, sentence_request


class LinkJob(SideJob):
    """It runs after the live replay, and gives way to the next at once."""

    def __init__(
        self,
        view: QWidget,
        session: Session,
        engine: LiveResults,
        work: Callable[[], Coroutine[Any, Any, None]],
    ) -> None:
        super().__init__(view, session, engine, work)
        self._session = session

    def request(self, book_id: str | None) -> ReplayRequest:
        """The books that can be in play with this one."""
        live = self._replays.request
        if live and (book_id is None or has_book(live, book_id)):
            return replace(live, messages=())
        return request_around(self._session.library, self._session.resolved, book_id)

    async def key_advice(self, entry: Entry) -> KeyAdvice:
        request = self.request(entry.book_id)
        return await self.call(lambda worker: worker.key_advice(request, entry.id))

    async def try_sentence(self, entry: Entry, sentence: str) -> Explanation:
        request = sentence_request(self.request(entry.book_id), entry, sentence)
        return await self.call(lambda worker: worker.explain_once(request, entry.id))

    async def chart(
        self, request: ReplayRequest, before: Mapping[str, Cell], *, with_idle: bool
    ) -> MapLayout:
        return await self.call(lambda worker: worker.chart(request, before, with_idle=with_idle))
