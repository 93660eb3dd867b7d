"""The token counts of the texts on one page, kept current in the background."""

from collections.abc import Hashable

from PySide6.QtCore import QObject, Signal

from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults


class TextCounts(QObject):
    """Each text has a slot. An edited one keeps its old count until the new arrives, so nothing flickers."""

    changed = Signal()

    def __init__(self, session: Session, engine: LiveResults, parent: QObject) -> None:
        super().__init__(parent)
        self._tasks, self._background, self._vocabulary = session.tasks, engine.background, engine.vocabulary
        self._texts: dict[Hashable, str] = {}
        self._counted: dict[Hashable, tuple[str, int]] = {}
        self._tokenizer = self._vocabulary.name
        self._is_counting = False
        self._vocabulary.changed.connect(self._note_tokenizer)

    def clear(self) -> None:
        self._texts, self._counted = {}, {}

    def count(self, slot: Hashable, text: str) -> None:
        self._texts[slot] = text
        if not text:
            self._counted[slot] = (text, 0)
        self._start()

    def figure(self, *slots: Hashable) -> str:
        """Their total as “12 tokens”, with a dash while any is unknown."""
        if not all(slot in self._counted for slot in slots):
            return "– tokens"
        total = sum(self._counted[slot][1] for slot in slots)
        return f"{self._vocabulary.figure(total)} token{'' if total == 1 else 's'}"

    def _waiting(self) -> dict[Hashable, str]:
        texts = self._texts.items() if self._tokenizer else ()
        return {slot: text for slot, text in texts if self._counted.get(slot, (None,))[0] != text}

    def _note_tokenizer(self) -> None:
        if self._vocabulary.name != self._tokenizer:
            self._tokenizer, self._counted = self._vocabulary.name, {}
            self.changed.emit()
            self._start()

    def _start(self) -> None:
        if not self._is_counting and self._waiting():
            self._is_counting = True
            self._tasks.start(self._count_waiting())

    async def _count_waiting(self) -> None:
        try:
            while self._tokenizer and (batch := self._waiting()):
                await self._count_batch(self._tokenizer, batch)
        finally:
            self._is_counting = False

    async def _count_batch(self, tokenizer: str, batch: dict[Hashable, str]) -> None:
        counted, texts = self._counted, list(batch.values())  # a late answer goes to a map no longer in use
        counts = await self._background.call(lambda worker: worker.count_tokens(tokenizer, texts))
        counted.update(zip(batch, zip(texts, counts, strict=True), strict=True))
        self.changed.emit()
