"""The project's spelling language and its own words, for every box that is checked."""

import asyncio

from PySide6.QtCore import QObject, Signal

from studio.project.edit import Change
from studio.ui.core.session import Session, ViewState
from studio.ui.live.async_worker import AsyncWorker
from studio.workflows.write import spelling

AUTOMATIC, OFF = "", "off"
_CHOICE = ViewState("spelling-language", AUTOMATIC)


class Spelling(QObject):
    changed = Signal()

    def __init__(self, session: Session, background: AsyncWorker) -> None:
        super().__init__(session)
        self.session, self._background = session, background
        self.language = ""  # that of the last check
        self._words: dict[str, str] | None = None
        session.changed.connect(self._note_change)

    @property
    def choice(self) -> str:
        return self.session.recall(_CHOICE)

    def choose(self, choice: str) -> None:
        self.session.remember(_CHOICE, choice)
        self.changed.emit()

    def add_word(self, word: str) -> None:
        words = [*spelling.own_words(self.session.library), word]
        self.session.apply(spelling.set_own_words(words, "add a word to the project’s words"))

    async def misspelled(self, text: str) -> list[tuple[int, int]]:
        if self.choice == OFF or not text:
            return []
        sample = "" if self.choice else spelling.text_sample(self.session.library)
        self.language, spans = await self._background.run(
            spelling.FindMisspellings(text, self.choice, sample)
        )
        known = (await self._project_words()).keys() if spans else set[str]()
        return [(start, end) for start, end in spans if not spelling.is_project_word(text[start:end], known)]

    async def corrections(self, word: str) -> list[str]:
        found = await self._background.run(spelling.FindCorrections(word, self.language))
        names = spelling.near_project_words(word, await self._project_words())
        return list(dict.fromkeys([*names, *found] if word[0].isupper() else [*found, *names]))

    async def _project_words(self) -> dict[str, str]:
        if self._words is None:  # a change of names cancels the checks that wait here
            self._words = await asyncio.to_thread(spelling.project_words, self.session.library.everything())
        return self._words

    def _note_change(self, change: Change) -> None:
        if any(spelling.names_of(before) != spelling.names_of(after) for before, after in change.pairs):
            self._words = None
            self.changed.emit()
