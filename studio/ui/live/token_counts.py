"""Keeps the token count of every entry current in the background."""

from collections.abc import Collection, Iterable
from itertools import islice

from PySide6.QtCore import QObject, Signal

from studio.lore import fields
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.active_tokenizer import ActiveTokenizer
from studio.ui.live.async_worker import AsyncWorker
from studio.workflows.simulate.jobs import CountTokens

_BATCH = 2000


class TokenCounts(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker, vocabulary: ActiveTokenizer) -> None:
        super().__init__(session)
        # By entry id. An edited entry keeps its old count until the new one arrives, so nothing flickers.
        self.counts: dict[str, int] = {}
        self.last_counted: Collection[str] = ()  # the ids behind `changed`; none if all were dropped
        self._session, self._background, self._vocabulary = session, background, vocabulary
        self._tokenizer: str | None = None
        self._waiting: dict[str, str] = {}
        self._job = LatestJob(self, session, self._count_waiting)
        session.changed.connect(self._note_change)
        vocabulary.changed.connect(self._note_tokenizer)
        self._note_tokenizer()

    def figure(self, entries: Iterable[Entry]) -> str:
        """Returns the entries' total, or a dash while any is unknown."""
        counts = [self.counts.get(entry.id) for entry in entries]
        return "–" if None in counts else self._vocabulary.figure(sum(filter(None, counts)))

    def phrase(self, entries: Iterable[Entry]) -> str:
        figure = self.figure(entries)
        return f"{figure} token" if figure.lstrip("≈ ") == "1" else f"{figure} tokens"

    def _note_tokenizer(self) -> None:
        if self._vocabulary.name != self._tokenizer:
            self._tokenizer = self._vocabulary.name
            self.counts, self.last_counted = {}, ()
            self.changed.emit()
            self._queue(self._session.library.all(Entry))

    def _note_change(self, change: Change) -> None:
        self._queue(
            after
            for before, after in change.of(Entry)
            if after and not (before and before.get(fields.CONTENT) == after.get(fields.CONTENT))
        )

    def _queue(self, entries: Iterable[Entry]) -> None:
        if texts := {entry.id: entry.get(fields.CONTENT) for entry in entries}:
            self._waiting.update(texts)
            self._job.restart()

    async def _count_waiting(self) -> None:
        while self._tokenizer and (batch := dict(islice(reversed(self._waiting.items()), _BATCH))):
            counts = await self._background.run(CountTokens(self._tokenizer, list(batch.values())))
            for entry_id, count in zip(batch, counts, strict=True):
                self.counts[entry_id] = count
                del self._waiting[entry_id]
            self.last_counted = batch.keys()
            self.changed.emit()
