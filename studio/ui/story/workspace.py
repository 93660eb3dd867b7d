"""A story's views, under the bar that picks the story and the scene."""

from PySide6.QtGui import QShowEvent
from PySide6.QtWidgets import QFrame, QMenu, QStackedWidget, QTabBar

from studio.continuity.records import Entity, Memory, Mind, MindTurn, Scene, StateChange, Story, StoryPart
from studio.ui.core.session import Session
from studio.ui.live.results import LiveResults
from studio.ui.story.focus import StoryFocus
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.ledger.view import LedgerView
from studio.ui.story.llm.commands import ModelCommands
from studio.ui.story.llm.strip import ModelStrip
from studio.ui.story.memories.commands import MemoryCommands
from studio.ui.story.memories.view import MemoriesView
from studio.ui.story.minds.view import MindsView
from studio.ui.story.scenes.view import ScenesView
from studio.ui.story.story_bar import StoryBar
from studio.ui.story.story_commands import StoryCommands
from studio.ui.story.story_view import StoryView
from studio.ui.widgets.basics import action, button, column, fill_menu
from studio.ui.widgets.empty_state import EmptyState

# By title: the view, and the kinds of record that it shows.
VIEWS: dict[str, tuple[type[StoryView], tuple[type[StoryPart], ...]]] = {
    "Scenes": (ScenesView, (Scene,)),
    "Ledger": (LedgerView, (Entity, StateChange)),
    "Memories": (MemoriesView, (Memory,)),
    "Minds": (MindsView, (Mind, MindTurn)),
}


class StoryWorkspace(QFrame):
    def __init__(self, session: Session, engine: LiveResults) -> None:
        super().__init__()
        self._session, self._engine = session, engine
        self.focus = StoryFocus(session)
        self.commands = StoryCommands(session, self.focus, self)
        self.memory_commands = MemoryCommands(session, self)
        self.model_commands = ModelCommands(session, self.focus, self)
        self.model_strip = ModelStrip(session, self.focus, self.model_commands)
        self.menu = self._make_menu()
        self.bar = StoryBar(session, self.focus, self.menu)
        self.view_tabs = QTabBar(expanding=False)  # the workbench shows it beside its own tabs
        self.view_tabs.setProperty("look", "segments")
        self.view_tabs.setAccessibleName("Views of the story")
        for title in VIEWS:
            self.view_tabs.addTab(title)
        self.empty = EmptyState(
            "film-strip",
            "No story yet",
            "Lore says what is always true. A story keeps what is true now, scene by scene.",
            button("From a chat…", self.commands.new_story_from_chat, "chats", primary=True),
            button("Write a scene", self.commands.new_story, "plus"),
        )
        self._views: dict[str, StoryView] = {}
        self._stack = QStackedWidget()
        self._stack.addWidget(self.empty)
        self.setLayout(column(self.bar, self.model_strip, self._stack, spacing=0, grow=self._stack))
        self.setProperty("look", "page")
        self.view_tabs.currentChanged.connect(self._refresh)
        self.focus.changed.connect(self._refresh)
        self._refresh()

    def view(self, title: str) -> StoryView:
        if title not in self._views:
            self._views[title] = VIEWS[title][0](self._session, self._engine, self.focus)
            self._stack.addWidget(self._views[title])
        return self._views[title]

    def show_view(self, title: str) -> None:
        self.view_tabs.setCurrentIndex(list(VIEWS).index(title))

    def reveal(self, record: Story | StoryPart) -> None:
        self.focus.open_story(record.id if isinstance(record, Story) else record.story_id)
        if scene := self._session.library.find(Scene, getattr(record, "scene_id", record.id)):
            self.focus.go_to(scene)
        for title, (_, kinds) in VIEWS.items():
            if isinstance(record, kinds):
                self.show_view(title)
                self.view(title).reveal(record)

    def showEvent(self, event: QShowEvent) -> None:
        self._refresh()

    def _make_menu(self) -> QMenu:
        commands, memories = self.commands, self.memory_commands
        ledger = LedgerCommands(self._session, self.focus, self).actions()
        # A menu of their own, or this one would be taller than a small screen.
        self.files_menu = fill_menu(
            QMenu("Imp&ort and export", self),
            ledger.import_csv,
            *ledger.exports,
            None,
            memories.import_files,
            memories.export_files,
            None,
            action(self, "Export the mind to Infinite &Worlds…", lambda: self._minds().commands.export()),
        )
        self._needs_story = [
            action(self, "&Rename the story…", commands.rename, icon_name="pencil-simple"),
            action(self, "&Delete the story", commands.delete, icon_name="trash"),
        ]
        return fill_menu(
            QMenu("S&tory", self),
            action(self, "New &scene", commands.new_scene, icon_name="plus"),
            action(self, "Scenes from a &chat…", commands.scenes_from_chat, icon_name="chats"),
            None,
            *ledger.edits,
            None,
            memories.new,
            action(self, "New m&ind…", lambda: self._minds().commands.add(), icon_name="brain"),
            memories.embeddings,
            None,
            *self.model_commands.actions(),
            None,
            action(self, "&Bake an arc…", self._bake_an_arc, icon_name="book-bookmark"),
            self.files_menu.menuAction(),
            None,
            action(self, "&New story", commands.new_story, icon_name="film-strip"),
            action(self, "New story &from a chat…", commands.new_story_from_chat),
            *self._needs_story,
        )

    def _minds(self) -> MindsView:
        view = self.view("Minds")
        assert isinstance(view, MindsView)
        return view

    def _bake_an_arc(self) -> None:
        from studio.ui.story.arcs.dialog import bake_an_arc  # only when wanted, to keep start-up short

        self._session.tasks.start(bake_an_arc(self, self._session, self._engine, self.focus.line))

    def _refresh(self) -> None:
        has_story = self.focus.story is not None
        self.bar.setVisible(has_story)
        self.model_strip.refresh()
        self.view_tabs.setEnabled(has_story)
        for each in self._needs_story:
            each.setEnabled(has_story)
        if self.isVisible():
            self._stack.setCurrentWidget(
                self.view(list(VIEWS)[self.view_tabs.currentIndex()]) if has_story else self.empty
            )
