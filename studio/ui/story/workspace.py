"""A story's views, under the bar that picks the story and the scene."""

from typing import TypeVar

from PySide6.QtCore import QSignalBlocker, Qt
from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QSlider

from studio.continuity.records import Entity, Memory, Mind, MindTurn, Scene, StateChange, Story, StoryPart
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.ledger.state_book import StateStrip
from studio.ui.story.ledger.view import LedgerView
from studio.ui.story.llm.commands import ModelCommands
from studio.ui.story.llm.strip import ModelStrip
from studio.ui.story.memories.view import MemoriesView
from studio.ui.story.minds.view import MindsView
from studio.ui.story.read.view import ReadView
from studio.ui.story.scenes.view import ScenesView
from studio.ui.story.story_commands import StoryCommands
from studio.ui.widgets.basics import ElidedLabel, button, column, label, row, stacked, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.figures import segments

V = TypeVar("V", bound=StoryView)
# By view: its title, and the kinds of record that it shows.
VIEWS: dict[type[StoryView], tuple[str, tuple[type[StoryPart], ...]]] = {
    ReadView: ("Read", ()),
    ScenesView: ("Scenes", (Scene,)),
    LedgerView: ("Ledger", (Entity, StateChange)),
    MemoriesView: ("Memories", (Memory,)),
    MindsView: ("Minds", (Mind, MindTurn)),
}


class StoryWorkspace(QFrame):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self.focus = StoryFocus(session)
        self.commands = StoryCommands(session, self.focus, self)
        self.model_commands = ModelCommands(session, self.focus, self)
        self.model_strip = ModelStrip(session, self.focus, self.model_commands)
        self.state_strip = StateStrip(session, self.focus, self)
        self.bar = StoryBar(session, self.focus)
        self.view_tabs = segments("Views of the story", (title for title, _ in VIEWS.values()))
        self.empty = EmptyState(
            "film-strip",
            "No story yet",
            "Lore says what is always true. A story keeps what is true now, scene by scene.",
            button("From a chat…", self.commands.new_story_from_chat, "chats", primary=True),
            button("Write a scene", self.commands.new_story, "plus"),
        )
        self._stack = stacked(self.empty)
        self.setLayout(
            column(self.bar, self.model_strip, self.state_strip, self._stack, spacing=0, grow=self._stack)
        )
        self.setProperty("look", "page")
        self.view_tabs.currentChanged.connect(self._refresh)
        self.focus.changed.connect(self._refresh)
        self._refresh()

    @property
    def needs_room(self) -> bool:
        """Tells whether the view on show is one for which the lore tree gives way."""
        is_wide = list(VIEWS)[self.view_tabs.currentIndex()] in (ReadView, LedgerView)
        return is_wide and self.focus.story is not None

    def view(self, kind: type[V]) -> V:
        """Returns the view, which is made when it is first needed."""
        if (view := self._stack.findChild(kind)) is None:
            self._stack.addWidget(view := kind(self._session, self._engine, self.focus))
        return view

    def show_view(self, kind: type[V]) -> V:
        self.view_tabs.setCurrentIndex(list(VIEWS).index(kind))
        return self.view(kind)

    def reveal(self, record: Story | StoryPart) -> None:
        self.focus.open_story(record.id if isinstance(record, Story) else record.story_id)
        if scene := self._session.library.find(Scene, getattr(record, "scene_id", record.id)):
            self.focus.go_to(scene)
        for view, (_, kinds) in VIEWS.items():
            if isinstance(record, kinds):
                self.show_view(view).reveal(record)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _refresh(self) -> None:
        has_story = self.focus.story is not None
        self.bar.setVisible(has_story)
        self.model_strip.refresh()
        self.view_tabs.setEnabled(has_story)
        if self.isVisible():
            self._stack.setCurrentWidget(
                self.view(list(VIEWS)[self.view_tabs.currentIndex()]) if has_story else self.empty
            )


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
        with QSignalBlocker(self.slider):
            self.slider.setRange(0, max(count - 1, 0))
            self.slider.setValue(number)
        self.slider.setEnabled(count > 1)
        self.previous.setEnabled(number > 0)
        self.next.setEnabled(number < count - 1)
