"""Which story and scene are open, and the base of the views that follow them."""

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.continuity.records import Embedding, Scene, Story, StoryPart
from studio.continuity.scenes import Storyline
from studio.lore.chat import Chat, Message
from studio.project.edit import Change
from studio.ui.core.session import Session, ViewState
from studio.ui.live.results import LiveResults

_STORY = ViewState("open-story", "")
_LAST = 10**9


class StoryFocus(QObject):
    changed = Signal()  # another story, or an edit to this one or to a chat
    scene_changed = Signal()  # only the current scene is another
    extraction_requested = Signal()  # of the current scene, by the user's model
    passage_requested = Signal(str, str)  # a message's id and words in this scene, or empty

    def __init__(self, session: Session) -> None:
        super().__init__(session)
        self._session, self._library = session, session.library
        self._story_id = session.recall(_STORY)
        self._scene_id: str | None = None
        self._number = _LAST  # where the scene was, should it be deleted
        session.changed.connect(self._note_change)

    @property
    def story(self) -> Story | None:
        return self._library.find(Story, self._story_id) or next(iter(self._library.all(Story)), None)

    @property
    def line(self) -> Storyline | None:
        return self._library.storyline(story.id) if (story := self.story) else None

    @property
    def number(self) -> int:
        """Returns the current scene's number, from 0, or -1 if there is none."""
        line = self.line
        return line.numbers.get(self._scene_id or "", min(self._number, len(line.scenes) - 1)) if line else -1

    @property
    def scene(self) -> Scene | None:
        line, number = self.line, self.number
        return line.scenes[number] if line and number >= 0 else None

    def open_story(self, story_id: str) -> None:
        if story_id != self._story_id:
            self._enter(story_id, None)

    def go_to(self, scene: Scene) -> None:
        if scene.story_id != self._story_id:
            self._enter(scene.story_id, scene.id)
            self.scene_changed.emit()
        elif scene.id != self._scene_id:
            self._scene_id = scene.id
            self._number = self.number
            self.scene_changed.emit()

    def go_to_number(self, number: int) -> None:
        if (line := self.line) and 0 <= number < len(line.scenes):
            self.go_to(line.scenes[number])

    def _enter(self, story_id: str, scene_id: str | None) -> None:
        """Sets the story and the scene at once, or the views would first go to its last scene."""
        self._story_id, self._scene_id, self._number = story_id, scene_id, _LAST
        self._number = self.number if scene_id else _LAST
        self._session.remember(_STORY, story_id)
        self.changed.emit()

    def _note_change(self, change: Change) -> None:
        if change.touches(Story, StoryPart, Embedding, Chat, Message):
            if self._library.find(Scene, self._scene_id):  # it may have moved
                self._number = self.number
            self.changed.emit()


class StoryView(QWidget):
    """A view is made when first needed, and shown only with a story. While hidden it does nothing."""

    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__()
        self.session, self.library, self.engine, self.focus = session, session.library, engine, focus
        focus.changed.connect(self._refresh_if_shown)
        focus.scene_changed.connect(self._refresh_if_shown)

    def show_story(self, line: Storyline) -> None:
        """Shows the story after any change to it, and when `focus.scene` is another."""
        raise NotImplementedError

    def reveal(self, part: StoryPart) -> None:
        """Points at one record. The focus is at its scene already."""

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh_if_shown()

    def _refresh_if_shown(self) -> None:
        if self.isVisible() and (line := self.focus.line):
            self.show_story(line)
