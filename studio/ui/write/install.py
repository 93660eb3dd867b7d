"""Adds the Write workspace and its actions."""

from functools import partial

from studio.continuity.records import Story, StoryPart
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.ui.feature import Shell
from studio.ui.files.exports import Exports
from studio.ui.theme.shortcuts import REPLACE
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.write.bulk.replace_dialog import ReplaceDialog
from studio.ui.write.export_row import ExportHint
from studio.ui.write.keys.underlines import FOLLOW_SHORTCUT
from studio.ui.write.spelling import fill_spelling_menu
from studio.ui.write.workspace import WriteWorkspace


def install(shell: Shell) -> None:
    session, add, panel, exports = (
        shell.session,
        shell.registry.add,
        shell.part(TreePanel),
        shell.part(Exports),
    )
    workspace = WriteWorkspace(session, shell.engine, panel, exports)
    shell.add_workspace("write", "Write", workspace, shell.provide(ExportHint(session, panel.tree, exports)))

    def reveal(record_id: str) -> None:
        if not isinstance(session.library.record(record_id), Story | StoryPart | Message):
            panel.reveal([record_id])
            for item in panel.tree.selected_items():
                panel.tree.expand(panel.tree.lore.index_of(item))
            shell.show_workspace("write")

    def select(record_id: str, start: int, end: int) -> None:
        if session.library.find(Entry, record_id):
            workspace.entry_page.text.select(start, end)

    def find_and_replace() -> None:
        ReplaceDialog(shell, session, entries_in(panel.tree.selected_items())).present()

    def follow_key() -> None:
        workspace.entry_page.key_tools.underlines.follow_cursor()

    add("write.replace", "Find and rep&lace…", find_and_replace, "swap", REPLACE)
    add("write.follow-key", "Go to the entry of this &key", follow_key, keys=FOLLOW_SHORTCUT)
    shell.registry.add_live_menu(
        "write.spelling", "Spellin&g", partial(fill_spelling_menu, shell.engine.spelling, shell)
    )
    session.navigator.to_record.connect(reveal)
    session.navigator.to_passage.connect(select)
    for signal in (panel.tree.activated, panel.name_wanted):
        signal.connect(lambda: shell.show_workspace("write"))
    panel.name_wanted.connect(workspace.focus_title)
