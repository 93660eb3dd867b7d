"""Which tokenizer is in use, and the download of one that is missing."""

from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal

from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress, in_thread
from studio.hosts.registry import host_of, wanted_tokenizer
from studio.tokens import catalog
from studio.tokens.families import FAMILIES
from studio.tokens.install import find_install, install_folder, set_install_folder
from studio.ui import settings
from studio.ui.core.session import Session
from studio.workflows.wording import token_figure

_INSTALL = "sillytavern/install"


class ActiveTokenizer(QObject):
    changed = Signal()

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._name: str | None = None
        self.problem = ""
        self.download: Progress | None = None
        self._session = session
        self._wanted: str | None = None
        self._fixed = ""  # what the host counts with, whatever the tokenizer
        if remembered := settings.text(_INSTALL):
            set_install_folder(find_install(Path(remembered)))
        session.changed.connect(self._follow_profile)
        session.setup_changed.connect(self._follow_profile)
        self._follow_profile()

    @property
    def name(self) -> str | None:
        """This is None while the one asked for is not downloaded, unless the host has its own to stand in."""
        return self._name or self._fixed or None

    @property
    def obstacle(self) -> str:
        """This is the problem, if it keeps the chat from being replayed."""
        return "" if self.name else self.problem

    def figure(self, tokens: int) -> str:
        return token_figure(tokens, estimated=self.name is not None and catalog.is_estimate(self.name))

    def replay_figure(self, tokens: int) -> str:
        return token_figure(tokens, estimated=catalog.is_estimate(self._fixed or self.name or ""))

    def cancel_download(self) -> None:
        if self.download:
            self.download.cancelled.set()

    def retry(self) -> None:
        self._wanted = None
        self._follow_profile()

    def use_install(self, folder: Path) -> None:
        """Reads from this SillyTavern install from now on, in every project on this machine."""
        settings.store(_INSTALL, str(folder))
        if folder != install_folder():
            set_install_folder(folder)
            self._name = None  # the same name may count differently now, so listeners must start afresh
            self.changed.emit()
            self.retry()

    def _follow_profile(self) -> None:
        profile, name = self._session.resolved.profile, self.name
        wanted, self._fixed = wanted_tokenizer(profile), host_of(profile).fixed_tokenizer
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
            self.download = Progress()
            self._session.tasks.start(self._fetch(wanted, self.download))
        self.changed.emit()

    async def _fetch(self, wanted: str, download: Progress) -> None:
        name, problem = self._name, ""
        try:
            if wanted:
                await in_thread(partial(catalog.fetch_vocabulary, wanted), download)
            name = wanted or await in_thread(catalog.fetch_best, download)
        except StudioError as error:
            cause = "The download was cancelled." if isinstance(error, Cancelled) else str(error)
            problem = cause if wanted else ""
            # A link chooses a family by itself, and most publishers ask for a login.
            if wanted in FAMILIES:
                name = await self._stand_in(wanted, download)
                problem = f"Counting with {catalog.display_name(name)}, so the budget is not exact. {cause}"
        if download is self.download:
            self._name, self.problem, self.download = name, problem, None
            self.changed.emit()

    @staticmethod
    async def _stand_in(wanted: str, download: Progress) -> str:
        try:
            return await in_thread(partial(catalog.fetch_best, like=wanted), download)
        except Cancelled:
            return catalog.best_available(like=wanted)
