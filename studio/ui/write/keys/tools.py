"""Keeps the key tools in step with the open entry."""

from PySide6.QtCore import QObject

from studio.lore import fields
from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.live.links import LinkJob
from studio.ui.live.results import LiveResults
from studio.ui.widgets.text import TextBox
from studio.ui.write.keys.bar import KeyBar
from studio.ui.write.keys.links_section import LinksSection
from studio.ui.write.keys.underlines import Underlines
from studio.workflows.map.answers import KeyAdvice
from studio.workflows.write.writing import add_key


class KeyTools(QObject):
    """A keystroke costs nothing here: all is worked out in the worker, once the replay is in."""

    def __init__(self, session: Session, engine: LiveResults, text: TextBox) -> None:
        super().__init__(text)
        self._session = session
        self._entry_id: str | None = None
        self.bar = KeyBar()
        self.links = LinksSection(session)
        self.underlines = Underlines(session, text)
        self._advising = LinkJob(self.bar, session, engine, self._advise)
        self._trying = LinkJob(self.bar, session, engine, self._try_sentence)
        self._advising.failed.connect(self.links.say)
        self._trying.failed.connect(self.bar.show_failure)
        self.bar.sentence.textChanged.connect(self._trying.resume)
        self.bar.key_picked.connect(self._add_key)

    def show_entry(self, entry: Entry) -> None:
        if entry.id != self._entry_id:
            self._entry_id = entry.id
            self.links.say("Looking…")
            self.underlines.show_mentions(())
            self.bar.show_suggestions(())
            self.bar.show_verdict(None)
            self._trying.resume()
            self._advising.resume()

    @property
    def _entry(self) -> Entry | None:
        return self._session.library.find(Entry, self._entry_id)

    async def _advise(self) -> None:
        if entry := self._entry:
            self._show_advice(entry, await self._advising.key_advice(entry))

    def _show_advice(self, entry: Entry, advice: KeyAdvice) -> None:
        self.bar.show_suggestions(advice.suggestions)
        self.links.show_links(advice.links)
        if self.underlines.box.text() == entry.get(fields.CONTENT):
            self.underlines.show_mentions(advice.links.mentions)

    async def _try_sentence(self) -> None:
        entry, sentence = self._entry, self.bar.sentence.text()
        verdict = await self._trying.try_sentence(entry, sentence) if entry and sentence.strip() else None
        self.bar.show_verdict(verdict)

    def _add_key(self, key: str) -> None:
        if (entry := self._entry) and key not in entry.get(fields.KEYS):
            self._session.apply(add_key(entry, key))
