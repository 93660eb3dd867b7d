"""Which tokenizer is in use, and the download of one that is not at hand."""

import asyncio
import threading
from dataclasses import dataclass, field

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.lore.profile import Host
from studio.tokens import catalog
from studio.tokens.tokenizer import TervaEstimate
from studio.ui.core.session import Session
from studio.workflows.wording import token_figure


@dataclass
class DownloadProgress:
    done: int = 0
    total: int | None = None
    cancelled: threading.Event = field(default_factory=threading.Event)

    def report(self, done: int, total: int | None) -> None:
        self.done, self.total = done, total


class ActiveTokenizer(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._name: str | None = None
        self.problem = ""
        self.download: DownloadProgress | None = None
        self._session = session
        self._wanted: str | None = None
        self._is_terva = False
        session.changed.connect(self._follow_profile)
        session.setup_changed.connect(self._follow_profile)
        self._follow_profile()

    @property
    def name(self) -> str | None:
        """None while the one asked for is not at hand. terva needs none, so its estimate stands in."""
        return self._name or (TervaEstimate.name if self._is_terva else None)

    @property
    def obstacle(self) -> str:
        """The problem, where it keeps the chat from being replayed."""
        return "" if self.name else self.problem

    def figure(self, tokens: int) -> str:
        return token_figure(tokens, estimated=self.name is not None and catalog.is_estimate(self.name))

    def replay_figure(self, tokens: int) -> str:
        """terva counts by its own estimate, whatever the tokenizer."""
        return token_figure(tokens, estimated=True) if self._is_terva else self.figure(tokens)

    def cancel_download(self) -> None:
        if self.download:
            self.download.cancelled.set()

    def retry(self) -> None:
        self._wanted = None
        self._follow_profile()

    def _follow_profile(self) -> None:
        profile, name = self._session.resolved.profile, self.name
        wanted, self._is_terva = profile.wanted_tokenizer, profile.host is Host.TERVA
        if wanted == self._wanted:
            if name != self.name:
                self.changed.emit()
            return
        self.cancel_download()
        self._wanted, self.problem, self.download = wanted, "", None
        self._name = (
            (wanted if catalog.is_available(wanted) else None) if wanted else catalog.best_available()
        )
        if self._name is None or not wanted:
            self.download = DownloadProgress()
            self._session.tasks.start(self._fetch(wanted, self.download))
        self.changed.emit()

    async def _fetch(self, wanted: str, download: DownloadProgress) -> None:
        def fetch() -> str:
            if not wanted:
                return catalog.fetch_best(download.report, download.cancelled.is_set)
            catalog.fetch_vocabulary(wanted, download.report, download.cancelled.is_set)
            return wanted

        name, problem = self._name, ""
        try:
            name = await asyncio.to_thread(fetch)
        except StudioError as error:
            problem = str(error) if wanted else ""
        if download is self.download:
            self._name, self.problem, self.download = name, problem, None
            self.changed.emit()
