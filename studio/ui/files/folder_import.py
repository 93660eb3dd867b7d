"""Shows the progress of a large import, and then what came of it."""

import asyncio
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.lore.book import Book
from studio.lore.card import Card
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.files.encoding_choice import EncodingChoice
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.waiting import WaitingDialog
from studio.workflows.files.folder_import import FolderImport


async def import_many(
    session: Session,
    window: QWidget,
    paths: Sequence[Path],
    *,
    even_if_known: bool = False,
    encoding: str | None = None,
) -> None:
    job = FolderImport(paths, even_if_known, encoding)
    dialog = WaitingDialog(window, "Import", lambda: _state_of(job))
    dialog.rejected.connect(job.cancelled.set)
    dialog.present()
    try:
        edit = await asyncio.to_thread(job.run, session.library.everything())
        if edit is None or job.cancelled.is_set():
            session.announce("The import was cancelled. Nothing was added.")
            return
        choice = EncodingChoice(
            session,
            window,
            lambda name: import_many(session, window, paths, even_if_known=even_if_known, encoding=name),
        )
        is_saved = session.apply(edit)
    finally:
        if not job.cancelled.is_set():
            job.cancelled.set()  # stops the thread, if it is the project that closed
            with suppress(RuntimeError):  # the dialog may have gone with the window
                dialog.accept()
    if is_saved:
        _report(session, window, job, edit, choice)


def _state_of(job: FolderImport) -> tuple[str, int, int]:
    done, total = job.done, job.total
    sentence = f"Read {done:,} of {total:,} files…" if done < total else "Adding them…"
    return sentence if total else "Looking for files…", done, total


def _report(session: Session, window: QWidget, job: FolderImport, edit: Edit, choice: EncodingChoice) -> None:
    def import_again() -> None:
        session.tasks.start(import_many(session, window, job.known, even_if_known=True))

    if first := next((each for each in edit.put if isinstance(each, Card | Book)), None):
        session.navigator.to_record.emit(first.id)
    offer = ("Import them again", import_again) if job.known else None
    session.news.emit(
        choice.added_to(BannerMessage(job.summary, [*job.failures, *job.notices], offer=offer), job.imported)
    )
    if job.failures:
        show_details(window, f"{job.summary}\nWhat failed, and why:", job.failures)
