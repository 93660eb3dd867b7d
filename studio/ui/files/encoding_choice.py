"""Lets the user correct the guessed encoding of files that were just imported."""

from collections.abc import Awaitable, Callable, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QComboBox, QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.formats.io.decoding import LEGACY_ENCODINGS, encoding_label
from studio.project.edit import Change
from studio.ui.core.session import Session
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.basics import Handler, label
from studio.ui.widgets.dialogs import Dialog, answer_of, show_error
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.files.importing import ReadFile, read_for_import

_OFFER = "Change the encoding…"


class EncodingDialog(Dialog):
    def __init__(self, parent: QWidget, subject: str, current: str) -> None:
        super().__init__(parent, "Change the encoding", 420)
        self.encodings = QComboBox()
        self.encodings.setAccessibleName("Encoding")
        for name in LEGACY_ENCODINGS:
            self.encodings.addItem(encoding_label(name), name)
        self.encodings.setCurrentIndex(self.encodings.findData(current))
        self.add_accept("Import again")
        self.fill(
            label(f"Read {subject} in this encoding, in place of the first import:", wrap=True),
            self.encodings,
        )


class EncodingChoice:
    """This is made before an import, so that it knows which steps to take back."""

    def __init__(
        self, session: Session, window: QWidget, import_as: Callable[[str], Awaitable[None]]
    ) -> None:
        self._session, self._window, self._import_as = session, window, import_as
        self._step_before = self._step_after = self._last_step()

    def added_to(self, news: BannerMessage, imported: Sequence[ReadFile]) -> BannerMessage:
        """Adds the encoding, and an offer to change it, to the import's news if a file was not Unicode."""
        guessed = {file.path: name for file in imported if (name := file.contents.legacy_encoding)}
        if not guessed:
            return news
        self._step_after = self._last_step()

        def ask() -> None:
            self._session.tasks.start(self._change(guessed, (_OFFER, ask)))

        names = " or ".join(map(encoding_label, dict.fromkeys(guessed.values())))
        return BannerMessage(
            f"{news.text} Read {_subject(guessed)} as {names}.", news.details, offer=(_OFFER, ask)
        )

    async def _change(self, guessed: dict[Path, str], offer: tuple[str, Handler]) -> None:
        session, subject, step = self._session, _subject(guessed), self._step_after
        if self._last_step() is not step:
            session.announce("There have been other edits since. Undo them first.", offer=offer)
            return
        dialog = EncodingDialog(self._window, subject, next(iter(guessed.values())))
        if await answer_of(dialog):
            encoding = dialog.encodings.currentData()
            fits = await self._fits(list(guessed), encoding)
            if fits and self._last_step() is step and await self._replace_import(encoding):
                return
        session.announce(f"The encoding of {subject} was not changed.", offer=offer)

    async def _replace_import(self, encoding: str) -> bool:
        """Undoes the import and makes it anew. If nothing comes of that, the first import is put back."""
        session, undone = self._session, 0
        while self._last_step() is not self._step_before and await session.undo():
            undone += 1
        if self._last_step() is self._step_before:
            with suppress(Cancelled), session.reporting_errors():
                await self._import_as(encoding)
            if self._last_step() is not self._step_before:
                return True
        for _ in range(undone):
            if not await session.redo():
                session.announce("The first import was undone. Edit ▸ Redo brings it back.")
                return True
        self._step_after = self._last_step()
        return False

    async def _fits(self, paths: Sequence[Path], encoding: str) -> bool:
        try:
            for path in paths:
                await watch_if_slow(
                    self._window, f"Reading {path.name}…", partial(read_for_import, path, encoding)
                )
        except StudioError as error:
            show_error(self._window, "The encoding does not fit", str(error))
            return False
        return True

    def _last_step(self) -> Change | None:
        done = self._session.project.undo_stack.done
        return done[-1] if done else None


def _subject(guessed: dict[Path, str]) -> str:
    return next(iter(guessed)).name if len(guessed) == 1 else counted(len(guessed), "file")
