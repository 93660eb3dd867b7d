"""Imports files and folders into the open project."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.common.progress import Cancelled, Progress
from studio.continuity.records import Entity, StateChange
from studio.formats.notes.note import are_notes
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.ui import settings
from studio.ui.feature import Shell
from studio.ui.files.encoding_choice import EncodingChoice
from studio.ui.files.notes import preview, settle_kind
from studio.ui.merge.dialog import MergeOutcome, offer_merge
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.dialogs import ask_files, ask_folder, ask_text, show_details, show_error
from studio.ui.widgets.waiting import UNNOTICED_SECONDS, watch, watch_if_slow
from studio.workflows.files.digests import stamp_of
from studio.workflows.files.folder_import import FolderImport, are_many
from studio.workflows.files.importing import (
    ReadFile,
    earlier_import,
    plan_import,
    read_for_import,
    read_pasted,
)
from studio.workflows.files.linked_folders import link_folder, linked_folders
from studio.workflows.files.notes_import import Recipe, stored_recipes
from studio.workflows.files.reimport import duplicates_in
from studio.workflows.story.memories import memory_files

_MOST_SUMMARIES = 3  # more go into the list of notices
_FILTERS = (
    "Lorebooks, cards, chats and documents (*.json *.png *.charx *.byaf *.webp *.jpg *.jpeg *.lorebook "
    "*.story *.scenario *.jsonl *.csv *.tsv *.txt *.md *.markdown *.docx *.html *.htm);;All files (*)"
)


class Imports:
    import_memories: Callable[[Path], Awaitable[None]]  # set by the story feature

    def __init__(self, shell: Shell) -> None:
        self._session, self._window = shell.session, shell

    def start(self, paths: Sequence[Path], *, even_if_known: bool = False) -> None:
        self._session.tasks.start(self._import(paths, even_if_known=even_if_known))

    async def ask(self) -> None:
        if paths := await ask_files(self._window, "Import", _FILTERS, many=True):
            await self._import(paths, even_if_known=False)

    async def ask_folder(self, title: str, **choices: Any) -> None:
        """With any `choices`, the folder is one book, even if it also holds cards."""
        if path := await ask_folder(self._window, title):
            settings.note_folder_of(path)
            await self._import_lore([path], even_if_known=False, **choices)

    async def ask_text(self) -> None:
        prompt = "Paste your notes. They are cut at their headings, or at lines such as “Name: text”."
        if text := await ask_text(self._window, "Paste notes", prompt, "Preview"):
            read = partial(read_pasted, text)
            file = await watch_if_slow(self._window, "Reading the text…", partial(read, Recipe()))
            if chosen := await preview(self._window, file, read):
                planned = plan_import(self._session.library, chosen[0])
                if await self._session.apply(planned.edit):
                    self._show(planned.edit)
                    self._session.announce(planned.summary, list(map(str, planned.notices)))

    async def review(self, folder: Path) -> None:
        """Shows what has changed in a linked folder."""
        await self._import_lore([folder], even_if_known=False)

    async def _import(self, paths: Sequence[Path], *, even_if_known: bool) -> None:
        memories, others = await watch_if_slow(
            self._window, _reading(paths), partial(memory_files.set_apart, paths)
        )
        if others:
            await self._import_lore(others, even_if_known=even_if_known)
        for path in memories:
            await self.import_memories(path)

    async def _import_lore(
        self, paths: Sequence[Path], encoding: str | None = None, *, even_if_known: bool, **choices: Any
    ) -> None:
        session = self._session
        recipes = {} if even_if_known or choices.get("as_lore") else stored_recipes(session.library, paths)
        is_settled = choices or len(recipes) == len(paths) == 1
        if not is_settled and await asyncio.to_thread(are_many, paths):
            await self._import_many(paths, even_if_known=even_if_known)
            return
        progress = Progress(_reading(paths))
        read = partial(_read_all, paths, encoding, recipes, progress=progress, **choices)
        files, failures = await watch(self._window, "Import", progress, read, delay=UNNOTICED_SECONDS)
        await self._take(files, failures, paths, encoding, even_if_known=even_if_known)

    async def _take(
        self,
        files: Sequence[ReadFile],
        failures: Sequence[str],
        paths: Sequence[Path],
        encoding: str | None,
        *,
        even_if_known: bool,
    ) -> None:
        """Merges or adds the files one by one."""
        session = self._session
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
            if (settled := await settle_kind(self._window, file, encoding)) is None:
                continue
            file, remembered = settled, Edit("", [])
            outcome = await offer_merge(self._window, session, file, even_if_known=even_if_known)
            if outcome is MergeOutcome.SEPARATE and are_notes(file.contents):
                read = partial(read_for_import, file.path, encoding)
                if (chosen := await preview(self._window, file, read)) is None:
                    continue
                file, remembered = chosen
            elif outcome is not MergeOutcome.CANCELLED and file.path in linked_folders(session.library):
                await session.apply(link_folder(session.library, file.path, file.digest), undoable=False)
            imported += [file] * (outcome in (MergeOutcome.SEPARATE, MergeOutcome.MERGED))
            if outcome is not MergeOutcome.SEPARATE:
                known += [file.path] * (outcome is MergeOutcome.KNOWN)
                summaries += [f"Merged {file.path.name}."] * (outcome is MergeOutcome.MERGED)
                notices += [
                    f"{file.path.name}: {n}" for n in file.contents.notices if outcome is MergeOutcome.MERGED
                ]
                continue
            planned, duplicates = plan_import(session.library, file), duplicates_in(session.library, file)
            if not await session.apply(planned.edit.then(remembered)):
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

    async def _import_many(
        self, paths: Sequence[Path], encoding: str | None = None, *, even_if_known: bool
    ) -> None:
        session, job = self._session, FolderImport(paths, even_if_known, encoding)
        job.is_review = all(path.absolute() in linked_folders(session.library) for path in paths)
        stamps = await asyncio.to_thread(lambda: {path: stamp_of(path) for path in paths})
        try:
            edit = await watch(
                self._window, "Import", job.progress, partial(job.run, session.library.everything())
            )
        except Cancelled:
            session.announce("The import was cancelled. Nothing was added.")
            return
        choice = EncodingChoice(
            session, self._window, partial(self._import_many, paths, even_if_known=even_if_known)
        )
        if not await session.apply(edit):
            return
        first = next((each for each in edit.put if isinstance(each, Card | Book)), None)
        if first and not _is_reading_chat(self._window):
            session.navigator.to_record.emit(first.id)
        again = partial(self._import_many, job.known, even_if_known=True)
        offer = ("Import them again", lambda: session.tasks.start(again())) if job.known else None
        news = BannerMessage(job.summary, [*job.failures, *job.notices], offer=offer)
        session.news.emit(choice.added_to(news, job.imported))
        for folder, stamp in stamps.items():
            # A folder that was unlinked stays so, unless all of it is new.
            if stamp and (
                folder.absolute() in linked_folders(session.library) or not (job.known or job.changed)
            ):
                await session.apply(link_folder(session.library, folder, stamp), undoable=False)
        if job.changed:
            await self._take(
                job.changed, [], [file.path for file in job.changed], encoding, even_if_known=False
            )
        if job.failures:
            show_details(self._window, f"{job.summary}\nWhat failed, and why:", job.failures)

    def _news(self, summaries: list[str], notices: list[str], known: list[Path]) -> BannerMessage | None:
        sentences, is_routine = summaries, not notices
        if len(summaries) > _MOST_SUMMARIES:
            sentences, notices = [f"Imported {len(summaries):,} files."], [*summaries, *notices]
        offer = None
        if known:
            repeated = (
                f"{known[0].name} is already in this project."
                if len(known) == 1
                else f"{len(known):,} of the files are already in this project."
            )
            sentences = [*sentences, repeated]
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
        if card and not chat and _is_reading_chat(self._window):
            return
        if isinstance(card, Card) and (chat or not self._session.resolved.messages):
            self._session.choose_card(card)
        in_ledger = (each for each in reversed(edit.put) if isinstance(each, Entity | StateChange))
        if subject := book or card or next(in_ledger, None):
            self._session.navigator.to_record.emit(subject.id)
        if chat:
            self._session.choose(chat_id=chat.id)
            self._session.navigator.to_chat.emit()


def _is_reading_chat(shell: Shell) -> bool:
    """A card that is imported meanwhile must not take the chat off the screen."""
    return shell.workspace_name == "simulate" and bool(shell.session.resolved.messages)


def _reading(paths: Sequence[Path]) -> str:
    return f"Reading {paths[0].name if len(paths) == 1 else counted(len(paths), 'file')}…"


def _read_all(
    paths: Sequence[Path], encoding: str | None, recipes: Mapping[Path, Recipe], **choices: Any
) -> tuple[list[ReadFile], list[str]]:
    """Returns the files that can be read, and why the others cannot."""
    files, failures = [], []
    for path in paths:
        try:
            files.append(read_for_import(path, encoding, recipes.get(path), **choices))
        except Cancelled:
            raise
        except StudioError as error:
            failures.append(str(error))
    return files, failures
