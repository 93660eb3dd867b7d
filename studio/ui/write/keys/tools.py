"""Keeps the key tools in step with the open entry."""

from functools import partial

from PySide6.QtCore import QObject

from studio.engine.request import ReplayRequest
from studio.lore import fields
from studio.lore.entry import Entry
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.widgets.text import TextBox
from studio.ui.write.keys.bar import KeyBar
from studio.ui.write.keys.evidence_section import EvidenceSection
from studio.ui.write.keys.links_section import LinksSection
from studio.ui.write.keys.underlines import Underlines
from studio.workflows.map.jobs import AdviseOnKeys, KeyAdvice, TrySentence
from studio.workflows.map.requests import request_around, sentence_request
from studio.workflows.write.writing import add_key


class KeyTools(QObject):
    """A keystroke costs nothing here: all is worked out in the worker, once the replay is in."""

    def __init__(self, session: Session, engine: LiveResults, text: TextBox) -> None:
        super().__init__(text)
        self._session, self._engine = session, engine
        self._entry_id: str | None = None
        self.bar = KeyBar()
        self.links = LinksSection(session)
        self.evidence = EvidenceSection(session, engine)
        self.underlines = Underlines(session, text)
        job = partial(LatestJob, self, session, after=engine.replays.job, while_visible=self.bar)
        self._advising = job(self._advise, fail=self.links.say)
        self._trying = job(self._try_sentence, fail=self.bar.show_failure)
        self.bar.sentence.textChanged.connect(lambda _: self._trying.restart())
        self.bar.key_picked.connect(self._add_key)

    def show_entry(self, entry: Entry) -> None:
        if entry.id != self._entry_id:
            self._entry_id = entry.id
            self.links.say("Looking…")
            self.underlines.show_mentions(())
            self.bar.show_suggestions(())
            self.bar.show_verdict(None)
            self._trying.restart()
            self._advising.restart()
            self.evidence.show_entry(entry.id)

    @property
    def _entry(self) -> Entry | None:
        return self._session.library.find(Entry, self._entry_id)

    def _request(self, entry: Entry) -> ReplayRequest:
        return request_around(
            self._session.library, self._session.resolved, entry.book_id, self._engine.replays.request
        )

    async def _advise(self) -> None:
        if entry := self._entry:
            self._show_advice(
                entry, await self._engine.background.run(AdviseOnKeys(self._request(entry), entry.id))
            )

    def _show_advice(self, entry: Entry, advice: KeyAdvice) -> None:
        self.bar.show_suggestions(advice.suggestions)
        self.links.show_links(advice.links)
        if self.underlines.box.text() == entry.get(fields.CONTENT):
            self.underlines.show_mentions(advice.links.mentions)

    async def _try_sentence(self) -> None:
        entry, sentence, verdict = self._entry, self.bar.sentence.text(), None
        if entry and sentence.strip():
            request = sentence_request(self._request(entry), entry, sentence)
            verdict = await self._engine.background.run(TrySentence(request, entry.id))
        self.bar.show_verdict(verdict)

    def _add_key(self, key: str) -> None:
        if (entry := self._entry) and key not in entry.get(fields.KEYS):
            self._session.apply(add_key(entry, key))
