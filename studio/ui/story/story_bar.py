"""Picks the story, and the scene after which its state is shown."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame, QSlider

from studio.continuity.records import Story
from studio.ui.core.session import Session
from studio.ui.story.focus import StoryFocus
from studio.ui.widgets.basics import ElidedLabel, column, label, row, tool_button
from studio.ui.widgets.choosers import Chooser


class StoryBar(QFrame):
    def __init__(self, session: Session, focus: StoryFocus) -> None:
        super().__init__()
        self._library, self._focus = session.library, focus
        self.story = Chooser("Story")
        self.story.setMinimumContentsLength(18)
        self.caption = ElidedLabel(look="caption")
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(1)
        self.slider.setAccessibleName("Scene")
        self.previous = tool_button(
            "caret-left", "Previous scene", lambda: focus.go_to_number(focus.number - 1)
        )
        self.next = tool_button("caret-right", "Next scene", lambda: focus.go_to_number(focus.number + 1))
        stories = column(
            label("Story", "caption"),
            row(
                self.story,
                tool_button("dots-three-bold", "Story actions", session.registry.menu("story")),
                spacing=2,
            ),
            spacing=2,
        )
        scenes = column(
            row(8, self.caption, spacing=0), row(self.previous, self.slider, self.next, spacing=2), spacing=2
        )
        self.setLayout(row(stories, scenes, spacing=14, margins=(12, 6, 8, 8), grow=scenes))
        self.setProperty("look", "bar")
        self.story.chosen.connect(focus.open_story)
        self.slider.valueChanged.connect(focus.go_to_number)
        focus.changed.connect(self._refresh)
        focus.scene_changed.connect(self._refresh)
        self._refresh()

    def _refresh(self) -> None:
        story, line, scene, number = (
            self._focus.story,
            self._focus.line,
            self._focus.scene,
            self._focus.number,
        )
        count = len(line.scenes) if line else 0
        self.story.offer(
            [(each.id, each.name) for each in self._library.all(Story)], story.id if story else None
        )
        self.caption.setText(
            f"After scene {number + 1:,} of {count:,}: {scene.name}" if scene else "No scene yet"
        )
        self.slider.blockSignals(True)
        self.slider.setRange(0, max(count - 1, 0))
        self.slider.setValue(number)
        self.slider.blockSignals(False)
        self.slider.setEnabled(count > 1)
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number < count - 1)
