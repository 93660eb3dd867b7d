"""Picks a chat to extract, and says what would be sent where."""

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.services.models.chat_model import ModelSettings
from studio.ui.core.session import Session
from studio.ui.story.story_commands import ChatScenesDialog
from studio.workflows.story import stories
from studio.workflows.story.llm import proposals


class ChatExtractionDialog(ChatScenesDialog):
    def __init__(self, parent: QWidget, session: Session, settings: ModelSettings) -> None:
        self._settings = settings
        super().__init__(parent, session, None)
        self.setWindowTitle("Extract a whole chat")
        self.accept_button.setText("Extract")

    def _show_outcome(self) -> None:
        chat, length = self.choice
        story = stories.story_of_chat(self._library, chat.id)
        uncut = len(stories.uncovered_messages(self._library, story.id if story else None, chat.id))
        unread = proposals.unextracted_scenes(self._library, story.id, chat.id) if story else []
        count = -(-uncut // length) + len(unread)
        cutting = f"First cuts {counted(uncut, 'message')} into scenes. " if uncut else ""
        self.length.setEnabled(uncut > 0)
        self.accept_button.setEnabled(count > 0)
        self.outcome.setText(
            f"{cutting}Sends {counted(count, 'scene')} to “{self._settings.name}” at {self._settings.host}. "
            "You can stop, and resume later."
            if count
            else "Nothing of this chat is left to extract."
        )
