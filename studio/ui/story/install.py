"""Adds the Continuity workspace and the Story menu's actions."""

from functools import partial

from studio.continuity.records import Scene, Story, StoryPart
from studio.ui.feature import Shell
from studio.ui.files.imports import Imports
from studio.ui.simulate.settings.embedding_dialog import choose_embeddings
from studio.ui.story.ledger.commands import LedgerCommands
from studio.ui.story.ledger.status_dialog import map_status_fields
from studio.ui.story.memories.commands import MemoryCommands
from studio.ui.story.memories.view import MemoriesView
from studio.ui.story.minds.view import MindsView
from studio.ui.story.read.view import ReadView
from studio.ui.story.scenes.view import ScenesView
from studio.ui.story.workspace import StoryWorkspace
from studio.ui.tree.panel import TreePanel


def install(shell: Shell) -> None:
    session, add = shell.session, shell.registry.add
    workspace = StoryWorkspace(session, shell.engine)
    focus, commands, model = workspace.focus, workspace.commands, workspace.model_commands
    ledger, minds = LedgerCommands(session, focus, workspace), partial(workspace.view, MindsView)
    memories = MemoryCommands(session, focus, workspace, partial(workspace.show_view, MemoriesView))
    with_story, with_scene = partial(add, when=lambda: focus.story), partial(add, when=lambda: focus.scene)
    shell.add_workspace("story", "Continuity", workspace, workspace.view_tabs)
    shell.part(Imports).import_memories = memories.import_file

    had_room = tree_gave_way = False

    def reveal(record_id: str) -> None:
        if isinstance(record := session.library.record(record_id), Story | StoryPart):
            shell.show_workspace("story")
            workspace.reveal(record)

    def select(record_id: str, start: int, end: int) -> None:
        if session.library.find(Scene, record_id):
            workspace.view(ScenesView).editor.text.select(start, end)

    def read(story_id: str, passage_id: str, start: int, end: int) -> None:
        shell.show_workspace("story")
        focus.open_story(story_id)
        workspace.show_view(ReadView).point_at(passage_id, start, end)

    def make_room() -> None:
        """A tree that the user has hidden stays hidden, and one that they bring back stays too."""
        nonlocal had_room, tree_gave_way
        needs_room, tree = shell.workspace_name == "story" and workspace.needs_room, shell.part(TreePanel)
        if needs_room and not had_room and not tree.isHidden():
            if (focused := shell.focusWidget()) and tree.isAncestorOf(focused):
                shell.tabs.setFocus()  # or Qt would pass it to the first text box
            tree.hide()
            tree_gave_way = True
        elif tree_gave_way and not needs_room:
            tree.show()
            tree_gave_way = False
        had_room = needs_room

    async def map_status() -> None:
        if story := focus.story:
            await map_status_fields(workspace, session, shell.engine, story)

    async def bake() -> None:
        from studio.ui.story.arcs.dialog import bake_an_arc  # only when wanted, to keep start-up short

        await bake_an_arc(workspace, session, shell.engine, focus.line)

    add("story.new", "&New story", commands.new_story, "film-strip")
    add("story.from-chat", "New story &from a chat…", commands.new_story_from_chat)
    add("story.new-scene", "New &scene", commands.new_scene, "plus")
    add("story.scenes-from-chat", "Scenes from a &chat…", commands.scenes_from_chat, "chats")
    with_story("story.rename", "&Rename the story…", commands.rename, "pencil-simple")
    with_story("story.delete", "&Delete the story", commands.delete, "trash")
    with_scene("ledger.record", "Record a chan&ge…", ledger.record, "note-pencil")
    with_scene("ledger.new-entity", "New &entity…", ledger.new_entity, "user-plus")
    with_scene("ledger.status", "Stat&us blocks and variables…", map_status, "list-bullets")
    with_scene("ledger.write-state", "&Write the state into a book…", ledger.write_state, "book-open")
    with_scene(
        "ledger.export-csv", "Export the ledger as CS&V…", partial(ledger.export, ".csv", "Spreadsheet")
    )
    with_scene(
        "ledger.export-md", "Export the ledger as Mar&kdown…", partial(ledger.export, ".md", "Markdown")
    )
    add("ledger.import", "Import a &ledger from CSV…", ledger.import_csv)
    with_story("memories.new", "New &memory", memories.new, "notebook")
    with_story("memories.export", "Export &memories for Tavern Harness…", memories.export)
    add("memories.import", "Import Tavern Harness &memories…", memories.ask_import)
    add("memories.embeddings", "Embeddings…", partial(choose_embeddings, workspace, session))
    add("minds.new", "New m&ind…", lambda: minds().commands.add(), "brain")
    add("minds.export", "Export the mind to Infinite &Worlds…", lambda: minds().commands.export())
    add("llm.scene", "E&xtract this scene", model.extract_scene, "sparkle")
    add("llm.stale", "Extract all changed scenes", model.extract_stale)
    add("llm.chat", "Extract a whole chat…", model.extract_chat)
    add("llm.review", "Review the &proposals…", model.review)
    add("llm.settings", "Language model…", model.set_up, "lightning")
    add("arcs.bake", "&Bake an arc…", bake, "book-bookmark")
    session.navigator.to_record.connect(reveal)
    session.navigator.to_passage.connect(select)
    session.navigator.to_prose.connect(read)
    for signal in (shell.tabs.currentChanged, workspace.view_tabs.currentChanged, focus.changed):
        signal.connect(make_room)
    focus.changed.connect(shell.registry.refresh)
