"""Imports files and folders into the open project."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.continuity.records import Entity, StateChange
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.feature import Shell
from studio.ui.files.encoding_choice import EncodingChoice
from studio.ui.merge.dialog import MergeOutcome, offer_merge
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.dialogs import ask_files, ask_folder, show_details, show_error
from studio.ui.widgets.waiting import watch, watch_if_slow
from studio.workflows.files.folder_import import FolderImport, are_many
from studio.workflows.files.importing import ReadFile, earlier_import, plan_import, read_for_import
from studio.workflows.files.reimport import duplicates_in
from studio.workflows.story.memories import memory_files

_MOST_SUMMARIES = 3  # more go into the list of notices
_FILTERS = (
    "Lorebooks, cards and chats (*.json *.png *.charx *.byaf *.webp *.jpg *.jpeg *.lorebook "
    "*.story *.scenario *.jsonl *.csv *.tsv *.txt);;All files (*)"
)


class Imports:
    import_memories: Callable[[Path], Awaitable[None]]  # set by the story feature

    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._window = session, window

    def start(self, paths: Sequence[Path], *, even_if_known: bool = False) -> None:
        self._session.tasks.start(self._import(paths, even_if_known=even_if_known))

    async def ask(self) -> None:
        if paths := await ask_files(self._window, "Import", _FILTERS, many=True):
            await self._import(paths, even_if_known=False)

    async def ask_folder(self, title: str) -> None:
        if path := await ask_folder(self._window, title):
            settings.note_folder_of(path)
            await self._import([path], even_if_known=False)

    async def _import(self, paths: Sequence[Path], *, even_if_known: bool) -> None:
        memories, others = await watch_if_slow(
            self._window, _reading(paths), partial(memory_files.set_apart, paths)
        )
        if others:
            await self._import_lore(others, even_if_known=even_if_known)
        for path in memories:
            await self.import_memories(path)

    async def _import_lore(
        self, paths: Sequence[Path], encoding: str | None = None, *, even_if_known: bool
    ) -> None:
        session = self._session
        if await asyncio.to_thread(are_many, paths):
            await import_many(session, self._window, paths, even_if_known=even_if_known)
            return
        files, failures = await watch_if_slow(
            self._window, _reading(paths), partial(_read_all, paths, encoding)
        )
        summaries, notices, known, imported = [], [], [], []
        choice = EncodingChoice(
            session, self._window, partial(self._import_lore, paths, even_if_known=even_if_known)
        )
        # Chats go last, so that each finds the card and books that came with it.
        for file in sorted(files, key=lambda file: bool(file.contents.transcripts)):
            if not even_if_known and (subject_id := earlier_import(session.library, file)):
                known.append(file.path)
                session.navigator.to_record.emit(subject_id)
                continue
            outcome = await offer_merge(self._window, session, file, even_if_known=even_if_known)
            imported += [file] * (outcome in (MergeOutcome.SEPARATE, MergeOutcome.MERGED))
            if outcome is not MergeOutcome.SEPARATE:
                known += [file.path] * (outcome is MergeOutcome.KNOWN)
                summaries += [f"Merged {file.path.name}."] * (outcome is MergeOutcome.MERGED)
                notices += [
                    f"{file.path.name}: {n}" for n in file.contents.notices if outcome is MergeOutcome.MERGED
                ]
                continue
            planned, duplicates = plan_import(session.library, file), duplicates_in(session.library, file)
            if not await session.apply(planned.edit):
                summaries += [f"The import stopped before {file.path.name}."] * bool(imported[:-1] or known)
                imported.pop()
                break
            settings.note_folder_of(file.path)
            summaries.append(f"{planned.summary} {duplicates}".strip())
            notices += [f"{file.path.name}: {notice}" for notice in planned.notices]
            self._show(planned.edit)
        if news := self._news(summaries, notices, known):
            session.news.emit(choice.added_to(news, imported))
        if failures:
            title = (
                "The file was not imported"
                if len(paths) == 1
                else f"{counted(len(failures), 'file')} could not be imported"
            )
            show_error(self._window, title, "\n\n".join(failures[:8]) + "\n\n…" * (len(failures) > 8))

    def _news(self, summaries: list[str], notices: list[str], known: list[Path]) -> BannerMessage | None:
        sentences, is_routine = summaries, not notices
        if len(summaries) > _MOST_SUMMARIES:
            sentences, notices = [f"Imported {len(summaries):,} files."], [*summaries, *notices]
        offer = None
        if known:
            subject = f"{known[0].name} is" if len(known) == 1 else f"{len(known):,} of the files are"
            sentences = [*sentences, f"{subject} already in this project."]
            offer = ("Import again", lambda: self.start(known, even_if_known=True))
        return (
            BannerMessage(" ".join(sentences), notices, offer=offer, is_routine=is_routine)
            if sentences
            else None
        )

    def _show(self, edit: Edit) -> None:
        chat, card, book = (
            next((each for each in edit.put if isinstance(each, kind)), None) for kind in (Chat, Card, Book)
        )
        if card and not chat and _is_reading_chat(self._session, self._window):
            return
        if isinstance(card, Card) and (chat or not self._session.resolved.messages):
            self._session.choose_card(card)
        in_ledger = (each for each in reversed(edit.put) if isinstance(each, Entity | StateChange))
        if subject := book or card or next(in_ledger, None):
            self._session.navigator.to_record.emit(subject.id)
        if chat:
            self._session.choose(chat_id=chat.id)
            self._session.navigator.to_chat.emit()


def _is_reading_chat(session: Session, window: QWidget) -> bool:
    """A card that is imported meanwhile must not take the chat off the screen."""
    return (
        isinstance(window, Shell) and window.workspace_name == "simulate" and bool(session.resolved.messages)
    )


def _reading(paths: Sequence[Path]) -> str:
    return f"Reading {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}…"


def _read_all(paths: Sequence[Path], encoding: str | None) -> tuple[list[ReadFile], list[str]]:
    """Returns the files that can be read, and why the others cannot."""
    files, failures = [], []
    for path in paths:
        try:
            files.append(read_for_import(path, encoding))
        except StudioError as error:
            failures.append(str(error))
    return files, failures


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

    first = next((each for each in edit.put if isinstance(each, Card | Book)), None)
    if first and not _is_reading_chat(session, window):
        session.navigator.to_record.emit(first.id)
    offer = ("Import them again", import_again) if job.known else None
    session.news.emit(
        choice.added_to(BannerMessage(job.summary, [*job.failures, *job.notices], offer=offer), job.imported)
    )
    if job.failures:
        show_details(window, f"{job.summary}\nWhat failed, and why:", job.failures)
