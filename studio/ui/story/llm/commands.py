"""What the Story menu asks of the model."""

from collections.abc import Sequence

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.records import Scene, Story
from studio.lore.chat import Chat, Message
from studio.services.models.chat_model import ModelSettings
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.story.llm.extraction_queue import ExtractionQueue
from studio.ui.story.llm.review_dialog import ReviewDialog
from studio.ui.story.llm.settings_dialog import choose_model, ready_model
from studio.ui.story.story_commands import ChatScenesDialog
from studio.ui.widgets.dialogs import answer_of
from studio.workflows.story import stories
from studio.workflows.story.llm import proposals


class ChatExtractionDialog(ChatScenesDialog):
    def __init__(self, parent: QWidget, session: Session, settings: ModelSettings) -> None:
        self._settings = settings
        super().__init__(parent, session, None)
        self.setWindowTitle("Extract a whole chat")
        self.accept_button.setText("Extract")

    def _uncut(self) -> Sequence[Message]:
        story = stories.story_of_chat(self._library, self.chosen_chat.id)
        return stories.uncovered_messages(self._library, story.id if story else None, self.chosen_chat.id)

    def _show_outcome(self) -> None:
        chat = self.chosen_chat
        story = stories.story_of_chat(self._library, chat.id)
        uncut = len(self._uncut())
        unread = proposals.unextracted_scenes(self._library, story.id, chat.id) if story else []
        count = len(self.runs) + len(unread)
        cutting = f"First splits {counted(uncut, 'message')} into scenes. " if uncut else ""
        self.length.setEnabled(uncut > 0)
        self.accept_button.setEnabled(count > 0)
        self.outcome.setText(
            f"{cutting}Sends {counted(count, 'scene')} to “{self._settings.name}” at {self._settings.host}. "
            "You can stop, and resume later."
            if count
            else "This chat has nothing left to extract."
        )


class ModelCommands:
    def __init__(self, session: Session, focus: StoryFocus, window: QWidget) -> None:
        self._session, self._library, self._focus, self._window = session, session.library, focus, window
        self.run = ExtractionQueue(session, focus)
        focus.extraction_requested.connect(self.extract_scene)

    def extract_scene(self) -> None:
        scene, line = self._focus.scene, self._focus.line
        has_text = scene and line and line.text(scene).strip()
        self._extract([scene] if scene and has_text else [], "Open a scene that has some text first.")

    def extract_stale(self) -> None:
        story = self._focus.story
        stale = proposals.stale_scenes(self._library, story.id) if story else []
        self._extract(stale, "No changed scene is left to extract.")

    def resume(self) -> None:
        self._extract(proposals.queue(self._library), "No scene is waiting.")

    def review(self) -> None:
        story = self._focus.story
        if story and proposals.awaiting_review(self._library, story.id):
            ReviewDialog(self._window, self._session, story, self._focus.scene).present()
        else:
            self._session.announce("No proposals are waiting. Extract a scene first.")

    def _extract(self, scenes: Sequence[Scene], if_none: str) -> None:
        async def extract() -> None:
            if model := await ready_model(self._window, self._session):
                self.run.start(scenes, model)
                if not self._window.isVisible():  # where its progress is shown
                    self._session.navigator.to_record.emit(scenes[0].id)

        if scenes:
            self._session.tasks.start(extract())
        else:
            self._session.announce(if_none)

    async def set_up(self) -> None:
        self.run.stop()  # it would go on with the old server
        await choose_model(self._window, self._session)

    async def extract_chat(self) -> None:
        if not self._library.all(Chat):
            raise StudioError("There is no chat yet. Import one, or type one in Simulate.")
        if not (model := await ready_model(self._window, self._session)):
            return
        dialog = ChatExtractionDialog(self._window, self._session, model.settings)
        if not await answer_of(dialog):
            return
        chat = dialog.chosen_chat
        story = stories.story_of_chat(self._library, chat.id)
        story = story or stories.add_story(self._library, chat.name).first(Story)
        if dialog.runs and not await self._session.apply(dialog.edit(story)):
            return
        if scenes := proposals.unextracted_scenes(self._library, story.id, chat.id):
            self._session.navigator.to_record.emit(scenes[0].id)
            self.run.start(scenes, model)
