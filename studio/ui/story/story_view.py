"""What the views of a story have in common."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QWidget

from studio.continuity.records import StoryPart
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus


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
