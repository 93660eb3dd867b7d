"""Exporting, and exporting again."""

import asyncio
from dataclasses import dataclass, replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.errors import StudioError
from studio.project.records import FileLink
from studio.ui.files.export_dialog import ExportDialog
from studio.ui.session import Session
from studio.ui.settings import Settings
from studio.ui.widgets.banner import News
from studio.ui.widgets.dialogs import answer_of, ask_choice, ask_save_path, show_error
from studio.workflows import exporting
from studio.workflows.digests import ContentDigests
from studio.workflows.exporting import ExportPlan

SAVE_AS, REPLACE = "Save as…", "Replace it"


@dataclass(frozen=True)
class ExportState:
    link: FileLink
    is_stale: bool

    @property
    def sentence(self) -> str:
        name = Path(self.link.path).name
        return f"Changed since it was exported to {name}" if self.is_stale else f"Exported to {name}"


class Exports:
    def __init__(self, session: Session, settings: Settings, window: QWidget) -> None:
        self._session, self._library, self._settings, self._window = (
            session,
            session.library,
            settings,
            window,
        )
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
            self._session.tasks.start(self._write(exporting.plan_repeat(self._library, link)))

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
        stem = exporting.safe_file_stem((card.file_name or card.name) if card else subject.name)
        folder = Path(exported.path).parent if exported else self._settings.last_folder()
        await self._save_as(replace(plan, path=folder / f"{stem}{plan.export.ending}"))

    async def _save_as(self, plan: ExportPlan) -> None:
        if path := await ask_save_path(self._window, "Export", plan.path, plan.format.label):
            self._settings.note_folder_of(path)
            ending = path.suffix.lower() if path.suffix.lower() in plan.format.endings else plan.export.ending
            await self._write(replace(plan, path=path, export=replace(plan.export, ending=ending)))

    async def _write(self, plan: ExportPlan) -> None:
        async with self._one_at_a_time:
            answer: str | None = REPLACE
            if exporting.was_changed_elsewhere(self._library, plan):
                message = f"Another program has changed {plan.path.name}. Replacing it loses those changes."
                answer = await ask_choice(
                    self._window, "The file has changed on disk", message, SAVE_AS, REPLACE
                )
            if answer == REPLACE:
                await self._replace(plan)
        if answer == SAVE_AS:
            await self._save_as(plan)

    async def _replace(self, plan: ExportPlan) -> None:
        try:
            rendered = await asyncio.to_thread(plan.render)
            link = await asyncio.to_thread(plan.write, rendered)
        except StudioError as error:
            show_error(self._window, "Nothing was exported", str(error))
            return
        self._session.news.emit(
            News(f"Exported {plan.path.name}.", [str(notice) for notice in rendered.notices])
        )
        self._session.apply(exporting.remember_export(self._library, link), undoable=False)
