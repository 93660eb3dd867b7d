"""The Story menu's commands for memories, and the board's coming forward."""

import asyncio
from collections.abc import Callable
from pathlib import Path

from PySide6.QtCore import QObject
from PySide6.QtWidgets import QWidget

from studio.continuity.memories.memory_list import ListSettings
from studio.continuity.records import Memory, Scene, Story
from studio.project.edit import Change
from studio.ui import settings
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.memories.view import BOARD, MemoriesView
from studio.ui.widgets.basics import delay
from studio.ui.widgets.dialogs import agrees, ask_files, ask_folder
from studio.workflows.story import stories
from studio.workflows.story.memories import memory_files


class MemoryCommands(QObject):
    def __init__(
        self, session: Session, focus: StoryFocus, workspace: QWidget, show_view: Callable[[], MemoriesView]
    ) -> None:
        super().__init__(workspace)
        self._session, self._library, self._workspace = session, session.library, workspace
        self._focus, self._show_view = focus, show_view
        self._board_timer = delay(self, 0, self._show_board)
        session.changed.connect(self._note_change)

    def _show(self) -> MemoriesView:
        if story := self._focus.story:
            self._session.navigator.to_record.emit(story.id)
        return self._show_view()

    def _show_board(self) -> None:
        self._show().tabs.setCurrentIndex(BOARD)

    def new(self) -> None:
        view = self._show()
        view.tabs.setCurrentIndex(min(view.tabs.currentIndex(), BOARD))
        view.new_text.setFocus()

    def _note_change(self, change: Change) -> None:
        """Shows the board after a change, unless the list is in view or whole scenes came or went."""
        story = self._focus.story
        if story is None or not ((settings := ListSettings.of(story)).capped and settings.auto_show):
            return
        view = self._workspace.findChild(MemoriesView)
        if (view and view.isVisible()) or any(None in pair for pair in change.of(Scene)):
            return
        if any(
            after
            and after.story_id == story.id
            and (not before or (before.used, before.archived) != (after.used, after.archived))
            for before, after in change.of(Memory)
        ):
            self._board_timer.start()

    async def ask_import(self) -> None:
        filters = "Memories (*.jsonl);;All files (*)"
        for path in await ask_files(self._workspace, "Import memories.jsonl", filters):
            await self.import_file(path)

    async def import_file(self, path: Path) -> None:
        """Imports memories into the open story, or else a new one."""
        settings.note_folder_of(path)
        story = self._focus.story or stories.add_story(self._library).first(Story)
        file = await asyncio.to_thread(memory_files.read, path, story.id)
        edit, news = memory_files.take_in(self._library, self._library.find(Story, story.id) or story, file)
        if await self._session.apply(edit):
            self._show_board()
            self._session.announce(news, [str(each) for each in file.notices])

    async def export(self) -> None:
        folder = await ask_folder(self._workspace, "Tavern Harness’s memory folder")
        if folder is None or (story := self._focus.story) is None:
            return
        files, losses = memory_files.files_for(self._library, story)
        if taken := " and ".join(name for name in files if (folder / name).exists()):
            question = f"{folder.name} already has {taken}."
            if not await agrees(self._workspace, "Replace what is there?", question, "Replace"):
                return
        losses += await asyncio.to_thread(memory_files.write, folder, files, story)
        self._session.announce(f"Wrote {' and '.join(files)} in {folder.name}.", losses)
