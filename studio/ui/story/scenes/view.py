"""The list of scenes beside the present one."""

from collections.abc import Collection

from PySide6.QtCore import QRect, QSignalBlocker, Qt, Signal
from PySide6.QtGui import QDropEvent, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QAbstractItemView,
    QListWidget,
    QStyleOptionViewItem,
)

from studio.common.english import one_line
from studio.continuity.records import StoryPart
from studio.continuity.scenes import Storyline
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus, StoryView
from studio.ui.story.scenes.scene_editor import SceneEditor
from studio.ui.story.story_commands import StoryCommands
from studio.ui.theme.icons import draw_icon
from studio.ui.theme.theme import small_font, strong_font
from studio.ui.widgets.basics import STRETCH, button, column, frame, row, splitter, stacked, tool_button
from studio.ui.widgets.empty_state import EmptyState
from studio.ui.widgets.item_views import Index, TwoLineDelegate, draw_line
from studio.ui.widgets.menus import add_shortcut
from studio.workflows.story import stories


class SceneList(QListWidget):
    picked = Signal(int)
    moved = Signal(int)  # the current scene's new number

    def __init__(self) -> None:
        super().__init__()
        self.line: Storyline | None = None
        self.stale: Collection[str] = ()
        self.setAccessibleName("Scenes")
        self.setUniformItemSizes(True)
        self.setItemDelegate(SceneDelegate(self))
        self.setDragDropMode(QAbstractItemView.DragDropMode.InternalMove)
        self.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.currentRowChanged.connect(self.picked)

    def show_scenes(self, line: Storyline, current: int, stale: Collection[str]) -> None:
        names = [scene.name for scene in line.scenes]
        with QSignalBlocker(self):
            if self.line is None or names != [scene.name for scene in self.line.scenes]:
                scrolled = self.verticalScrollBar().value()
                self.clear()
                self.addItems(names)
                self.executeDelayedItemsLayout()
                self.verticalScrollBar().setValue(scrolled)
            self.line, self.stale = line, stale
            self.setCurrentRow(current)
        self.viewport().update()

    def dropEvent(self, event: QDropEvent) -> None:
        """The list follows the project, so Qt must not move the row itself."""
        index = self.indexAt(event.position().toPoint())
        is_below = event.position().y() > self.visualRect(index).center().y()
        gap = index.row() + is_below if index.isValid() else self.count()
        event.setDropAction(Qt.DropAction.IgnoreAction)
        event.accept()
        self.setState(QAbstractItemView.State.NoState)
        self.moved.emit(gap - (gap > self.currentRow()))


class SceneDelegate(TwoLineDelegate):
    def __init__(self, scenes: SceneList) -> None:
        super().__init__(scenes)
        self._list = scenes

    def draw(
        self, painter: QPainter, option: QStyleOptionViewItem, index: Index, top: QRect, bottom: QRect
    ) -> None:
        assert self._list.line is not None
        scene = self._list.line.scenes[index.row()]
        if scene.id in self._list.stale:
            mark = QRect(top.right() - 14, top.center().y() - 6, 14, 14)
            draw_icon(painter, mark, "clock-counter-clockwise-bold", "warning")
            top.setRight(top.right() - 18)
        number = QRect(option.rect.left() + 12, top.top(), 26, top.height())
        summary_role = "muted" if scene.summary else "faint"
        draw_line(painter, number, str(index.row() + 1), small_font(), "muted")
        draw_line(painter, top, one_line(scene.name) or "Untitled", strong_font(), "text")
        draw_line(painter, bottom, one_line(scene.summary) or "No summary yet", small_font(), summary_role)


class ScenesView(StoryView):
    def __init__(self, session: Session, engine: LiveResults, focus: StoryFocus) -> None:
        super().__init__(session, engine, focus)
        commands = StoryCommands(session, focus, self)
        self.list = SceneList()
        self.editor = SceneEditor(session, focus)
        self._empty = EmptyState(
            "film-strip",
            "No scene yet",
            "A scene is a part of a chat, or a text that you write.",
            button("From a chat…", commands.scenes_from_chat, "chats"),
            button("Write a scene", commands.new_scene, "plus"),
        )
        self._pages = stacked(self.editor, self._empty)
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

        add_shortcut(self.list, "Alt+Up", self.up.click)
        add_shortcut(self.list, "Alt+Down", self.down.click)
        add_shortcut(self.list, QKeySequence.StandardKey.Delete, self.editor.delete)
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
