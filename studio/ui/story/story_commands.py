"""What can be done to stories as wholes."""

from PySide6.QtWidgets import QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.records import Scene, Story
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.basics import captioned, label
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of, ask_line
from studio.workflows.story import stories

_USUAL_LENGTH = 10


class ChatScenesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, story: Story | None) -> None:
        super().__init__(parent, "Scenes from a chat")
        self._library, self._story_id = session.library, story.id if story else None
        chats, present = session.library.all(Chat), session.resolved.chat
        self.chat = Chooser("Chat")
        self.chat.offer([(each, each.name) for each in chats], present or chats[0])
        self.length = NumberBox("Messages to a scene", (1, 100_000))
        self.length.show_number(_USUAL_LENGTH)
        self.outcome = label(look="muted", wrap=True)
        self.accept_button = self.add_accept("Add the scenes")
        self.fill(captioned(("Chat", self.chat), ("Messages to a scene", self.length)), self.outcome)
        self.chat.chosen.connect(self._show_outcome)
        self.length.edited.connect(self._show_outcome)
        self._show_outcome()

    @property
    def choice(self) -> tuple[Chat, int]:
        chat = self.chat.value()
        assert isinstance(chat, Chat)
        return chat, int(self.length.value())

    def _show_outcome(self) -> None:
        chat, length = self.choice
        left = len(stories.uncovered_messages(self._library, self._story_id, chat.id))
        scenes = counted(-(-left // length), "scene")
        self.accept_button.setEnabled(left > 0)
        self.outcome.setText(
            f"{scenes} from {counted(left, 'message')}. You can split them and move their ends afterwards."
            if left
            else "This chat has no message that is not in a scene already."
        )


class StoryCommands:
    def __init__(self, session: Session, focus: StoryFocus, window: QWidget) -> None:
        self._session, self._library, self._focus, self._window = session, session.library, focus, window

    def new_story(self) -> None:
        self._add(stories.start_story(self._library))

    def new_story_from_chat(self) -> None:
        self._session.tasks.start(self._add_from_chat(None))

    def new_scene(self) -> None:
        if story := self._focus.story:
            self._add(stories.add_scene(self._library, story.id, self._focus.scene))
        else:
            self.new_story()

    def scenes_from_chat(self) -> None:
        self._session.tasks.start(self._add_from_chat(self._focus.story))

    def delete(self) -> None:
        if story := self._focus.story:
            self._session.apply_and_offer_undo(stories.delete_story(self._library, story))

    def _add(self, edit: Edit) -> None:
        scene = next(
            each for each in edit.put if isinstance(each, Scene) and not self._library.record(each.id)
        )
        self._session.apply(edit).then(lambda _: self._session.navigator.to_record.emit(scene.id))

    async def _add_from_chat(self, story: Story | None) -> None:
        if not self._library.all(Chat):
            raise StudioError("There is no chat yet. Import one, or type one in Simulate.")
        dialog = ChatScenesDialog(self._window, self._session, story)
        if await answer_of(dialog):
            chat, length = dialog.choice
            story = story or stories.add_story(self._library, chat.name).first(Story)
            self._add(stories.add_chat_scenes(self._library, story, chat, length))

    async def rename(self) -> None:
        story = self._focus.story
        if story and (name := await ask_line(self._window, "Rename the story", "Name", story.name)):
            self._session.apply(stories.rename_story(story, name))
