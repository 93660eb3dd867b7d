"""Shows the progress of a large import, and then what came of it."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.common.progress import Cancelled
from studio.lore.book import Book
from studio.lore.card import Card
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.files.encoding_choice import EncodingChoice
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.dialogs import show_details
from studio.ui.widgets.waiting import watch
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
    try:
        edit = await watch(window, "Import", job.progress, partial(job.run, session.library.everything()))
    except Cancelled:
        session.announce("The import was cancelled. Nothing was added.")
        return
    choice = EncodingChoice(
        session,
        window,
        lambda name: import_many(session, window, paths, even_if_known=even_if_known, encoding=name),
    )
    if await session.apply(edit):
        _report(session, window, job, edit, choice)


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
