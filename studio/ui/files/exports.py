"""Exporting, and exporting again."""

import asyncio
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.common.english import listed
from studio.common.errors import StudioError
from studio.common.progress import Cancelled
from studio.formats.codec import Rendered
from studio.formats.io.file_names import safe_file_stem
from studio.formats.terva.places import folder_to_write
from studio.lore.book import Book
from studio.lore.card import Card
from studio.project.records import FileLink
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.merge.dialog import merge_before_export
from studio.ui.safety.shutdown import write_to_the_end
from studio.ui.widgets.dialogs import answer_of, ask_choice, ask_folder, ask_save_path, show_error
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.files import exporting
from studio.workflows.files.digests import ContentDigests
from studio.workflows.files.exporting import ExportPlan


class Answer(Enum):
    SAVE_AS, REPLACE, MERGE = "Save as…", "Replace it", "Merge…"
    ELSEWHERE, TRUST, REPLACE_FILES = "Elsewhere…", "I have read it: export", "Replace them"


@dataclass(frozen=True)
class ExportState:
    link: FileLink
    is_stale: bool

    @property
    def sentence(self) -> str:
        name = Path(self.link.path).name
        name += ", with notes" * self.link.with_notes
        return f"Changed since it was exported to {name}" if self.is_stale else f"Exported to {name}"


class Exports:
    def __init__(self, session: Session, window: QWidget) -> None:
        self._session, self._library, self._window = session, session.library, window
        self._digests = ContentDigests()
        self._one_at_a_time = asyncio.Lock()

    def state_of(self, subject_id: str) -> ExportState | None:
        link = exporting.last_export(self._library, subject_id)
        return (
            ExportState(link, exporting.has_changed_since(self._library, link, self._digests))
            if link
            else None
        )

    def ask(self, subject_id: str) -> None:
        self._session.tasks.start(self._ask(subject_id))

    def repeat(self, subject_id: str) -> None:
        link = exporting.last_export(self._library, subject_id)
        if link is None or (link.card_id and self._library.find(Card, link.card_id) is None):
            self.ask(subject_id)
        else:
            self._session.tasks.start(self.write(exporting.plan_repeat(self._library, link)))

    async def _ask(self, subject_id: str) -> None:
        subject = self._library.record(subject_id)
        if not isinstance(subject, Book | Card):
            return
        exported = exporting.last_export(self._library, subject_id)
        dialog = ExportDialog(
            self._window, self._session, subject, exported or exporting.source_of(self._library, subject_id)
        )
        if not await answer_of(dialog):
            return
        plan = dialog.plan(Path(f"export{dialog.choice[1]}"))
        card = plan.export.card
        stem = safe_file_stem((card.file_name or card.name) if card else subject.name)
        folder = Path(exported.path).parent if exported else Path()
        await self._save_as(replace(plan, path=folder / f"{stem}{plan.export.ending}"))

    async def _save_as(self, plan: ExportPlan) -> None:
        if plan.format.is_folder:
            await self._choose_folder(plan)
        elif path := await ask_save_path(self._window, "Export", plan.path, plan.format.label):
            ending = path.suffix.lower() if path.suffix.lower() in plan.format.endings else plan.export.ending
            await self.write(replace(plan, path=path, export=replace(plan.export, ending=ending)))

    async def _choose_folder(self, plan: ExportPlan) -> None:
        links = (
            find(self._library, plan.subject_id) for find in (exporting.last_export, exporting.source_of)
        )
        known = [Path(link.path) for link in links if link and link.format == plan.format.name]
        start = next((path for path in known if path.is_dir()), None)
        if chosen := await ask_folder(self._window, "Export to a folder", start):
            settings.note_folder_of(chosen)
            name = safe_file_stem(self._library.get(Book, plan.subject_id).name)
            await self.write(replace(plan, path=chosen if chosen in known else folder_to_write(chosen, name)))

    async def _write_folder(self, plan: ExportPlan) -> None:
        async with self._one_at_a_time:
            try:
                rendered = await self._render(plan)
                answer = await self._ask_about_folder(plan, rendered)
            except Cancelled:
                return
            except StudioError as error:
                show_error(self._window, "Nothing was exported", str(error))
                return
            if answer is Answer.REPLACE_FILES:
                await self._replace(plan, rendered)
            elif answer is Answer.MERGE:
                await self._merge(plan)
        if answer is Answer.ELSEWHERE:
            await self._choose_folder(plan)

    async def _ask_about_folder(self, plan: ExportPlan, rendered: Rendered) -> Answer | None:
        links = exporting.links_to_target(self._library, plan)
        at_risk = await asyncio.to_thread(plan.files_at_risk, rendered, links)
        if not any(link.exported for link in links) and plan.puts_card_lore_in_trusted_place(rendered):
            message = (
                f"This lore came in a card, and terva trusts what lies in {plan.path}. Its text would reach "
                "terva’s agent in every session there, as if you had written it."
            )
            answer = await ask_choice(
                self._window, "Trust this card’s lore?", message, Answer.ELSEWHERE, Answer.TRUST
            )
            if answer is not Answer.TRUST:
                return answer
        if not at_risk:
            return Answer.REPLACE_FILES
        title = "Files have changed on disk" if links else "The folder already holds lore"
        message = (
            f"Exporting to {plan.path} replaces {listed(at_risk, most=5)}. Backups are kept beside them."
        )
        return await ask_choice(
            self._window,
            title,
            message,
            Answer.ELSEWHERE,
            Answer.REPLACE_FILES,
            *[Answer.MERGE] * bool(links),
        )

    async def write(self, plan: ExportPlan) -> None:
        if plan.format.is_folder:
            await self._write_folder(plan)
            return
        async with self._one_at_a_time:
            answer: Answer | None = Answer.REPLACE
            if exporting.was_changed_elsewhere(self._library, plan):
                message = f"Another program has changed {plan.path.name}. Replacing it leaves a backup."
                can_merge = plan.export.lorebook and plan.format.can_be_read
                choices = (
                    (Answer.SAVE_AS, Answer.REPLACE, Answer.MERGE)
                    if can_merge
                    else (Answer.SAVE_AS, Answer.REPLACE)
                )
                answer = await ask_choice(self._window, "The file has changed on disk", message, *choices)
            if answer is Answer.REPLACE:
                await self._replace(plan)
            elif answer is Answer.MERGE:
                await self._merge(plan)
        if answer is Answer.SAVE_AS:
            await self._save_as(plan)

    async def _render(self, plan: ExportPlan) -> Rendered:
        return await watch_if_slow(self._window, f"Preparing {plan.path.name}…", plan.render)

    async def _merge(self, plan: ExportPlan) -> None:
        if merged := await merge_before_export(self._window, self._session, plan):
            await self._replace(merged)

    async def _replace(self, plan: ExportPlan, rendered: Rendered | None = None) -> None:
        try:
            if not plan.format.is_folder:
                links = exporting.links_to_target(self._library, plan)
                await asyncio.to_thread(exporting.check_not_guessed, plan, links)
            rendered = rendered or await self._render(plan)
            link, notices = await write_to_the_end(partial(plan.write, rendered))
        except Cancelled:
            return
        except StudioError as error:
            title = "The export did not finish" if plan.format.is_folder else "Nothing was exported"
            show_error(self._window, title, str(error))
            return
        what = f"to {plan.path}" if plan.format.is_folder else plan.path.name  # most are just “lore”
        self._session.announce(f"Exported {what}.", [str(notice) for notice in notices])
        self._session.apply(exporting.remember_export(self._library, link), undoable=False)
