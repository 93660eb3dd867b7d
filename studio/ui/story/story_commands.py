"""What can be done to stories as wholes."""

import asyncio
from collections.abc import Callable, Sequence

from PySide6.QtWidgets import QListWidget, QWidget

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.records import Scene, Story
from studio.continuity.scene_breaks import SceneRun, scene_runs
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.basics import captioned, check_box, label
from studio.ui.widgets.choosers import Chooser, NumberBox
from studio.ui.widgets.dialogs import Dialog, answer_of, ask_line
from studio.workflows.story import stories

_USUAL_LENGTH = 20
_CUT_AT_ONCE = 200  # messages; more are read in the background


class ChatScenesDialog(Dialog):
    def __init__(self, parent: QWidget, session: Session, story: Story | None) -> None:
        super().__init__(parent, "Scenes from a chat")
        self._library, self._story_id = session.library, story.id if story else None
        chats, present = session.library.all(Chat), session.resolved.chat
        self.runs: Sequence[SceneRun] = ()
        self.chat = Chooser("Chat")
        self.chat.offer([(each, each.name) for each in chats], present or chats[0])
        self.length = NumberBox("Max messages in a scene", (1, 100_000))
        self.length.show_number(_USUAL_LENGTH)
        self.at_breaks = check_box(
            "Start a scene where the time, the place or the speakers change", checked=True
        )
        self.preview = QListWidget()
        self.preview.setUniformItemSizes(True)
        self.preview.setAccessibleName("The proposed scenes")
        self.preview.setProperty("look", "card")
        self.preview.setFixedHeight(170)
        self.outcome = label(look="muted", wrap=True)
        self.accept_button = self.add_accept("Add the scenes")
        choices = captioned(("Chat", self.chat), ("Max messages in a scene", self.length))
        self.fill(choices, self.at_breaks, self.preview, self.outcome)
        self._job = LatestJob(self, session, self._cut, self._show_runs)
        self.finished.connect(self._job.stop)
        for signal in (self.chat.chosen, self.length.edited, self.at_breaks.clicked):
            signal.connect(self._cut_again)
        self._cut_again()

    @property
    def chosen_chat(self) -> Chat:
        chat = self.chat.value()
        assert isinstance(chat, Chat)
        return chat

    def _uncut(self) -> Sequence[Message]:
        return stories.uncovered_messages(self._library, self._story_id, self.chosen_chat.id)

    def _cutter(self) -> Callable[[], Sequence[SceneRun]]:
        cut = scene_runs if self.at_breaks.isChecked() else stories.even_runs
        messages, length = self._uncut(), int(self.length.value())
        return lambda: list(cut(messages, length))

    def _cut_again(self) -> None:
        if len(self._uncut()) <= _CUT_AT_ONCE:
            self._job.stop()
            self._show_runs(self._cutter()())
        else:
            self.accept_button.setEnabled(False)
            self.outcome.setText("Reading the chat…")
            self._job.restart()

    async def _cut(self) -> Sequence[SceneRun]:
        return await asyncio.to_thread(self._cutter())

    def _show_runs(self, runs: Sequence[SceneRun]) -> None:
        self.runs = runs
        self.preview.clear()
        self.preview.addItems(
            [f"{each.name or 'Scene'} · {counted(len(each.messages), 'message')}" for each in runs]
        )
        self._show_outcome()

    def _show_outcome(self) -> None:
        left = counted(sum(len(each.messages) for each in self.runs), "message")
        self.accept_button.setEnabled(bool(self.runs))
        self.outcome.setText(
            f"This makes {counted(len(self.runs), 'scene')} from {left}. You can rename and split them later."
            if self.runs
            else "Every message of this chat is in a scene already."
        )

    def edit(self, story: Story) -> Edit:
        """A new story starts with the chat's speakers. In an older one they are proposed."""
        edit = stories.add_scene_runs(self._library, story, self.chosen_chat, self.runs)
        return (
            edit
            if self._library.record(story.id)
            else edit.then(stories.add_speakers(self._library, story, self.runs))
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
            story = story or stories.add_story(self._library, dialog.chosen_chat.name).first(Story)
            edit, story_id = dialog.edit(story), story.id
            first_id = next((each.id for run in dialog.runs for each in run.messages if not each.hidden), "")
            self._session.apply(edit).then(
                lambda _: self._session.navigator.to_prose.emit(story_id, first_id, 0, 0)
            )

    async def rename(self) -> None:
        story = self._focus.story
        if story and (name := await ask_line(self._window, "Rename the story", "Name", story.name)):
            self._session.apply(stories.rename_story(story, name))
