"""Keeps the token counts of the texts on one page current in the background."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal

from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.workflows.simulate.jobs import CountTokens


class TextCounts(QObject):
    """Each text has a slot. An edited one keeps its old count until the new arrives, so nothing flickers."""

    changed = Signal()

    def __init__(self, session: Session, engine: LiveResults, parent: QObject) -> None:
        super().__init__(parent)
        self._background, self._vocabulary = engine.background, engine.vocabulary
        self._texts: dict[Hashable, str] = {}
        self._counted: dict[Hashable, tuple[str, int]] = {}
        self._tokenizer = self._vocabulary.name
        self._job = LatestJob(self, session, self._count_waiting)
        self._vocabulary.changed.connect(self._note_tokenizer)

    def clear(self) -> None:
        self._job.stop()
        self._texts, self._counted = {}, {}

    def count(self, slot: Hashable, text: str) -> None:
        self._texts[slot] = text
        if not text:
            self._counted[slot] = (text, 0)
        self._job.restart()

    def figure(self, *slots: Hashable) -> str:
        """Returns the slots' total as “12 tokens”, with a dash while any is unknown."""
        if not all(slot in self._counted for slot in slots):
            return "– tokens"
        total = sum(self._counted[slot][1] for slot in slots)
        return f"{self._vocabulary.figure(total)} token{'' if total == 1 else 's'}"

    def _note_tokenizer(self) -> None:
        if self._vocabulary.name != self._tokenizer:
            self._tokenizer, self._counted = self._vocabulary.name, {}
            self.changed.emit()
            self._job.restart()

    async def _count_waiting(self) -> None:
        batch = {
            slot: text for slot, text in self._texts.items() if self._counted.get(slot, (None,))[0] != text
        }
        if self._tokenizer and batch:
            counts = await self._background.run(CountTokens(self._tokenizer, list(batch.values())))
            self._counted.update(zip(batch, zip(batch.values(), counts, strict=True), strict=True))
            self.changed.emit()
