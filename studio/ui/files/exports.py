"""Exporting to one place, and publishing to all of a book's targets."""

import asyncio
from collections.abc import Awaitable, Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, listed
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
from studio.ui.files.forecasts import may_publish
from studio.ui.live.travels import Travels
from studio.ui.merge.dialog import merge_before_export
from studio.ui.safety.shutdown import write_to_the_end
from studio.ui.widgets.dialogs import answer_of, ask_choice, ask_folder, ask_save_path, show_error
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.files import exporting
from studio.workflows.files.digests import ContentDigests
from studio.workflows.files.export_destinations import DESTINATIONS
from studio.workflows.files.exporting import ExportPlan
from studio.workflows.files.linked_folders import check_not_linked

_SKIPPED = "Not exported, because you cancelled."


class Answer(Enum):
    SAVE_AS, REPLACE, MERGE = "Save as…", "Replace it", "Merge…"
    ELSEWHERE, TRUST, REPLACE_FILES = "Elsewhere…", "I have read it: export", "Replace them"


@dataclass(frozen=True)
class ExportState:
    targets: Sequence[FileLink]
    stale: Sequence[FileLink]  # those that the book has changed since

    @property
    def sentence(self) -> str:
        count, name = len(self.targets), Path(self.targets[0].path).name
        if count > 1:
            if self.stale:
                return f"Out of date in {len(self.stale):,} of {count:,} places"
            if with_notes := sum(each.with_notes for each in self.targets):
                return f"Published to {count:,} places, {with_notes:,} with notes"
            return f"Published to {count:,} places"
        name = f"{name}, with notes" if self.targets[0].with_notes else name
        return f"Changed since it was exported to {name}" if self.stale else f"Exported to {name}"


@dataclass(frozen=True)
class Written:
    sentence: str
    notices: Sequence[str]


class Exports:
    def __init__(self, session: Session, window: QWidget, travels: Travels) -> None:
        self._travels = travels
        self._session, self._library, self._window = session, session.library, window
        self._digests = ContentDigests()
        self._one_at_a_time, self._one_publishing = asyncio.Lock(), asyncio.Lock()

    def state_of(self, subject_id: str) -> ExportState | None:
        targets = exporting.targets_of(self._library, subject_id)
        stale = [each for each in targets if exporting.has_changed_since(self._library, each, self._digests)]
        return ExportState(targets, stale) if targets else None

    def name_of(self, link: FileLink) -> str:
        destination = exporting.destination_of(self._library, link)
        name = link.path if destination is DESTINATIONS[-1] else f"{destination.label}: {link.path}"
        return f"{name}, with notes" if link.with_notes else name

    def forget(self, link: FileLink) -> None:
        news = f"Publish no longer writes {Path(link.path).name}. The file is not deleted."
        self._session.apply_and_offer_undo(exporting.forget_target(link), news)

    def ask(self, subject_id: str) -> None:
        self._session.tasks.start(self._ask(subject_id))

    def publish(self, subject_id: str) -> None:
        """Writes every target. A book that has none is asked for its first."""
        targets = exporting.targets_of(self._library, subject_id)
        if len(targets) > 1:
            self._session.tasks.start(self._publish(subject_id))
        elif targets:
            self.repeat(targets[0])
        else:
            self.ask(subject_id)

    def repeat(self, link: FileLink) -> None:
        if link.card_id and self._library.find(Card, link.card_id) is None:
            self.ask(link.subject_id)
        else:
            self._session.tasks.start(self._repeat(link))

    async def write(self, plan: ExportPlan) -> None:
        await self._report(plan, self._write)

    async def _repeat(self, link: FileLink) -> None:
        if await may_publish(self._window, self._session, self._travels, [link]):
            await self.write(exporting.plan_repeat(self._library, link))

    async def _publish(self, subject_id: str) -> None:
        """One target's failure does not stop the others."""
        async with self._one_publishing:
            targets = exporting.targets_of(self._library, subject_id)
            if not await may_publish(self._window, self._session, self._travels, targets):
                return
            targets.sort(key=lambda link: bool(link.card_id))  # a card's World Info may be a target too
            results = {link.path: await self._try(link) for link in targets}
            # A merge changes the book, and so outdates what was written before it.
            state = self.state_of(subject_id)
            for link in state.stale if state else ():
                if isinstance(earlier := results.get(link.path), Written):
                    results[link.path] = await self._try_again(link, earlier)
        self._announce_published(targets, results)

    def _announce_published(self, targets: Sequence[FileLink], results: Mapping[str, Written | str]) -> None:
        lines, done, has_notices = [], 0, False
        for link in targets:
            result = results[link.path]
            if isinstance(result, Written):
                done, has_notices = done + 1, has_notices or bool(result.notices)
                lines.append("\n".join([self.name_of(link), result.sentence, *result.notices]))
            else:
                lines.append(f"{self.name_of(link)}\n{result}")
        if done == len(targets):
            self._session.announce(
                f"Published to {counted(done, 'place')}.", lines, is_routine=not has_notices
            )
        else:
            text = f"Published to only {done:,} of {len(targets):,} places."
            self._session.announce(text, lines, is_error=True, is_routine=True)

    async def _try(self, link: FileLink) -> Written | str:
        """Returns what was written, or why nothing was."""
        try:
            return await self._write(exporting.plan_repeat(self._library, link)) or _SKIPPED
        except Cancelled:
            return _SKIPPED
        except StudioError as error:
            return f"The export failed. {error}"

    async def _try_again(self, link: FileLink, earlier: Written) -> Written | str:
        """The earlier notices stay, since they may name a backup."""
        if isinstance(now := await self._try(link), Written):
            return replace(now, notices=[*dict.fromkeys([*earlier.notices, *now.notices])])
        return now

    async def _report(
        self, plan: ExportPlan, write: Callable[[ExportPlan], Awaitable[Written | None]]
    ) -> None:
        try:
            if written := await write(plan):
                self._session.announce(written.sentence, written.notices)
        except Cancelled:
            pass
        except StudioError as error:
            title = "The export did not finish" if plan.format.is_folder else "Nothing was exported"
            show_error(self._window, title, str(error))

    async def _ask(self, subject_id: str) -> None:
        subject = self._library.record(subject_id)
        if not isinstance(subject, Book | Card):
            return
        exported = exporting.last_export(self._library, subject_id)
        dialog = ExportDialog(
            self._window,
            self._session,
            self._travels,
            subject,
            exported or exporting.source_of(self._library, subject_id),
        )
        if not await answer_of(dialog):
            return
        plan = dialog.plan(Path(f"export{dialog.choice[1]}"))
        card = plan.export.card
        stem = safe_file_stem((card.file_name or card.name) if card else subject.name)
        folder = Path(exported.path).parent if exported else Path()
        await self._report(replace(plan, path=folder / f"{stem}{plan.export.ending}"), self._save_as)

    async def _save_as(self, plan: ExportPlan) -> Written | None:
        if plan.format.is_folder:
            return await self._choose_folder(plan)
        if path := await ask_save_path(self._window, "Export", plan.path, plan.format.label):
            ending = path.suffix.lower() if path.suffix.lower() in plan.format.endings else plan.export.ending
            return await self._write(replace(plan, path=path, export=replace(plan.export, ending=ending)))
        return None

    async def _choose_folder(self, plan: ExportPlan) -> Written | None:
        links = (
            *exporting.targets_of(self._library, plan.subject_id),
            exporting.source_of(self._library, plan.subject_id),
        )
        known = [Path(link.path) for link in links if link and link.format == plan.format.name]
        start = next((path for path in known if path.is_dir()), None)
        if chosen := await ask_folder(self._window, "Export to a folder", start):
            settings.note_folder_of(chosen)
            name = safe_file_stem(self._library.get(Book, plan.subject_id).name)
            path = chosen if chosen in known else folder_to_write(chosen, name)
            return await self._write(replace(plan, path=path))
        return None

    async def _write_folder(self, plan: ExportPlan) -> Written | None:
        async with self._one_at_a_time:
            rendered = await self._render(plan)
            answer = await self._ask_about_folder(plan, rendered)
            if answer is Answer.REPLACE_FILES:
                return await self._replace(plan, rendered)
            if answer is Answer.MERGE:
                return await self._merge(plan)
        return await self._choose_folder(plan) if answer is Answer.ELSEWHERE else None

    async def _ask_about_folder(self, plan: ExportPlan, rendered: Rendered) -> Answer | None:
        links = exporting.links_to_target(self._library, plan)
        at_risk = await asyncio.to_thread(plan.files_at_risk, rendered, links)
        if not any(link.exported for link in links) and plan.puts_card_lore_in_trusted_place(rendered):
            message = (
                f"This lore came in a card, and terva trusts the files in {plan.path}. Its text would reach "
                "terva’s agent in every session there, as if you had written it."
            )
            answer = await ask_choice(
                self._window, "Trust this card’s lore?", message, Answer.ELSEWHERE, Answer.TRUST
            )
            if answer is not Answer.TRUST:
                return answer
        if not at_risk:
            return Answer.REPLACE_FILES
        title = "Files have changed on disk" if links else "The folder already has lore"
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

    async def _write(self, plan: ExportPlan) -> Written | None:
        """Returns None if the user declines to replace what is there."""
        check_not_linked(self._library, plan.path)
        if plan.format.is_folder:
            return await self._write_folder(plan)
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
                return await self._replace(plan)
            if answer is Answer.MERGE:
                return await self._merge(plan)
        return await self._save_as(plan) if answer is Answer.SAVE_AS else None

    async def _render(self, plan: ExportPlan) -> Rendered:
        return await watch_if_slow(self._window, f"Preparing {plan.path.name}…", plan.render)

    async def _merge(self, plan: ExportPlan) -> Written | None:
        merged = await merge_before_export(self._window, self._session, plan)
        return await self._replace(replace(merged, destination=plan.destination)) if merged else None

    async def _replace(self, plan: ExportPlan, rendered: Rendered | None = None) -> Written:
        if not plan.format.is_folder:
            links = exporting.links_to_target(self._library, plan)
            await asyncio.to_thread(exporting.check_not_guessed, plan, links)
        rendered = rendered or await self._render(plan)
        link, notices = await write_to_the_end(partial(plan.write, rendered))
        self._session.apply(exporting.remember_export(self._library, link, plan.destination), undoable=False)
        # Most folders are just called “lore”.
        sentence = f"Exported to {plan.path}." if plan.format.is_folder else f"Exported {plan.path.name}."
        return Written(sentence, [str(notice) for notice in notices])
