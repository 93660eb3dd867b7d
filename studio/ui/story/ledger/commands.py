"""What can be done to the open story's ledger."""

import asyncio
from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QWidget

from studio.continuity.ledger import LISTS, Ledger, folded
from studio.continuity.records import Category, Entity, StateChange, Verb
from studio.formats.io.decoding import chosen_encoding
from studio.formats.io.file_names import safe_file_stem
from studio.formats.stories.ledger_csv import read_ledger_file
from studio.lore.book import Book
from studio.project.edit import Edit
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.files.encoding_choice import EncodingChoice
from studio.ui.story.focus import StoryFocus
from studio.ui.story.ledger.dialogs import ChangeForm, ChoiceForm, EntityForm, Form
from studio.ui.story.ledger.state_book import StateForm
from studio.ui.widgets.banner import BannerMessage
from studio.ui.widgets.dialogs import answer_of, ask_files, ask_save_path
from studio.workflows.files.importing import ReadFile
from studio.workflows.story.ledger import ledger_entities, ledger_files, ledger_import
from studio.workflows.story.ledger.ledger import ledger_of


class LedgerCommands:
    def __init__(self, session: Session, focus: StoryFocus, window: QWidget) -> None:
        self._session, self._library, self._focus, self._window = session, session.library, focus, window

    def record(self, cell: tuple[Entity, Category] | None = None) -> None:
        if scene := self._focus.scene:
            start = StateChange(
                story_id=scene.story_id,
                scene_id=scene.id,
                entity_id=cell[0].id if cell else "",
                category=cell[1] if cell else Category.LOCATION,
                verb=Verb.ADD if cell and cell[1] in LISTS else Verb.SET,
                value="",
            )
            self._ask(self._change_form(start), lambda edit: self._apply_and_show(edit, StateChange))

    def edit_change(self, change: StateChange | None) -> None:
        if change:
            self._ask(self._change_form(change), self._session.apply)

    def new_entity(self, *, show: bool = True) -> None:
        if story := self._focus.story:
            self.edit_entity(Entity(story_id=story.id, name=""), show=show)

    def edit_entity(self, entity: Entity, *, show: bool = True) -> None:
        """With `show`, it then goes to the entity's row in the table."""
        form = EntityForm(self._window, self._library, entity)
        self._ask(form, partial(self._apply_and_show, kind=Entity) if show else self._session.apply)

    def delete_entity(self, entity: Entity) -> None:
        self._session.apply_and_offer_undo(ledger_entities.delete_entity(self._library, entity))

    def merge(self, entity: Entity) -> None:
        library = self._library
        form = ChoiceForm(
            self._window,
            "Merge",
            lambda kept: ledger_entities.merge_entities(library, entity, library.get(Entity, str(kept))),
        )
        others = [each for each in library.inside(Entity, entity.story_id) if each.id != entity.id]
        others.sort(key=lambda each: folded(each.name))
        form.choice.offer([(each.id, each.name) for each in others], others[0].id)
        advice = f"It gets every change of “{entity.name}”, and keeps that name as an alias."
        form.lay_out("Merge", advice, ("Merge into", form.choice))
        self._ask(form, self._session.apply_and_offer_undo)

    def write_state(self) -> None:
        if scene := self._focus.scene:
            self._ask(StateForm(self._window, self._library, scene), self._apply_state)

    def import_csv(self) -> None:
        self._session.tasks.start(self._import())

    def export(self, ending: str, kind: str) -> None:
        if story := self._focus.story:
            # Its own, since another thread will work it out.
            parts = (self._library.inside(Entity, story.id), self._library.inside(StateChange, story.id))
            ledger = Ledger(self._library.storyline(story.id), *parts)
            self._session.tasks.start(self._export(ledger, self._focus.number + 1, ending, kind))

    def _change_form(self, start: StateChange) -> Form:
        return ChangeForm(self._window, self._library, ledger_of(self._library, start.story_id), start)

    def _ask(self, form: Form, then: Callable[[Edit], object]) -> None:
        async def ask() -> None:
            if await answer_of(form):
                then(form.edit)

        self._session.tasks.start(ask())

    def _apply_and_show(self, edit: Edit, kind: type[Entity | StateChange]) -> None:
        self._session.apply(edit).then(lambda _: self._session.navigator.to_record.emit(edit.first(kind).id))

    def _apply_state(self, edit: Edit) -> None:
        if self._library.change_for(edit).pairs:
            self._session.apply_and_offer_undo(edit)
        else:
            self._session.announce(f"“{edit.first(Book).name}” has this state already.")

    async def _import(self) -> None:
        filters = "Ledgers (*.csv *.tsv *.txt);;All files (*)"
        for path in await ask_files(self._window, "Import a ledger", filters):
            await self._import_file(path)

    async def _import_file(self, path: Path, encoding: str | None = None) -> None:
        with chosen_encoding(encoding):
            contents = await asyncio.to_thread(read_ledger_file, path)
        choice = EncodingChoice(self._session, self._window, partial(self._import_file, path))
        edit, text = ledger_import.import_ledger(self._library, contents, self._focus.story)
        if await self._session.apply(edit):
            settings.note_folder_of(path)
            news = BannerMessage(text, [f"{path.name}: {each}" for each in contents.notices])
            self._session.news.emit(choice.added_to(news, [ReadFile(path, contents, "")]))
            self._session.navigator.to_record.emit(edit.put[-1].id)

    async def _export(self, ledger: Ledger, scene_count: int, ending: str, kind: str) -> None:
        suggestion = f"{safe_file_stem(ledger.line.story.name)}{ending}"
        if path := await ask_save_path(self._window, "Export the ledger", suggestion, kind):
            backups = await asyncio.to_thread(ledger_files.export_ledger, ledger, scene_count, path)
            self._session.announce(" ".join([f"Exported {path.name}.", *backups]))
