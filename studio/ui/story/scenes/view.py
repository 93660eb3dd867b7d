"""The list of scenes beside the present one."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QStackedWidget

from studio.continuity.records import StoryPart
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus
from studio.ui.story.scenes.scene_editor import SceneEditor
from studio.ui.story.scenes.scene_list import SceneList
from studio.ui.story.story_commands import StoryCommands
from studio.ui.story.story_view import StoryView
from studio.ui.widgets.basics import STRETCH, action, button, column, frame, row, splitter, tool_button
from studio.ui.widgets.empty_state import EmptyState
from studio.workflows.story import stories


class ScenesView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        commands = StoryCommands(session, focus, self)
        self.list = SceneList()
        self.editor = SceneEditor(session, focus)
        self._empty = EmptyState(
            "film-strip",
            "No scene yet",
            "A scene is text of its own, or a stretch of a chat.",
            button("From a chat…", commands.scenes_from_chat, "chats"),
            button("Write one", commands.new_scene, "plus"),
        )
        self._pages = QStackedWidget()
        self._pages.addWidget(self.editor)
        self._pages.addWidget(self._empty)
        self.up = tool_button("arrow-up", "Move the scene up", lambda: self._move(focus.number - 1), "Alt+Up")
        self.down = tool_button(
            "arrow-down", "Move the scene down", lambda: self._move(focus.number + 1), "Alt+Down"
        )
        add = (
            tool_button("plus", "New scene", commands.new_scene),
            tool_button("chats", "Scenes from a chat", commands.scenes_from_chat),
        )
        side = frame(
            column(self.list, row(*add, STRETCH, self.up, self.down, spacing=2, margins=6), spacing=0), "rail"
        )
        self.setLayout(row(splitter("scenes", (side, 250, 0), (self._pages, 720, 1))))

        for keys, handler in (
            ("Alt+Up", self.up.click),
            ("Alt+Down", self.down.click),
            (QKeySequence.StandardKey.Delete, self.editor.delete),
        ):
            shortcut = action(self, "", handler, keys)
            shortcut.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
            self.list.addAction(shortcut)
        self.list.picked.connect(focus.go_to_number)
        self.list.moved.connect(self._move)
        focus.passage_requested.connect(self.editor.point_at)

    def show_story(self, line: Storyline) -> None:
        number, scene = self.focus.number, self.focus.scene
        self.list.show_scenes(line, number, stories.stale_scene_ids(self.library, line.story.id))
        self.up.setEnabled(number > 0)
        self.down.setEnabled(number < len(line.scenes) - 1)
        self._pages.setCurrentWidget(self.editor if scene else self._empty)
        if scene:
            self.editor.show_scene(line, scene)

    def reveal(self, part: StoryPart) -> None:
        if (scene := self.focus.scene) and not (scene.text or scene.chat_id):
            self.editor.title.setFocus()
            self.editor.title.selectAll()

    def _move(self, number: int) -> None:
        if scene := self.focus.scene:
            self.focus.go_to(scene)
            self.session.apply(stories.move_scene(self.library, scene, number))
