"""Adds the actions that import and export."""

from functools import partial

from studio.ui.feature import Shell
from studio.ui.files.exports import Exports
from studio.ui.files.imports import Imports
from studio.ui.files.linked_folders import LinkedFolders
from studio.ui.tree.panel import TreePanel


def install(shell: Shell) -> None:
    add, subject_id = shell.registry.add, shell.part(TreePanel).tree.book_or_card_id
    imports, exports = (
        shell.provide(Imports(shell)),
        shell.provide(Exports(shell.session, shell, shell.engine.travels)),
    )
    cards = partial(imports.ask_folder, "Import a folder of cards")
    terva = partial(imports.ask_folder, "Import a terva lore folder, or a workspace", as_lore=True)
    notes = partial(imports.ask_folder, "Import a folder of Markdown notes", as_lore=False)
    linked = shell.provide(LinkedFolders(shell, imports.review))
    export, publish = lambda: exports.ask(subject_id() or ""), lambda: exports.publish(subject_id() or "")
    add("files.import", "&Import…", imports.ask, "download-simple", "Ctrl+I")
    add("files.import-notes", "Import a folder of no&tes…", notes, "note")
    add("files.paste-notes", "Paste notes…", imports.ask_text, "clipboard-text")
    add("files.linked", "&Linked folders…", linked.ask, "link", when=linked.folders)
    add("files.import-cards", "Import a folder of car&ds…", cards, "cards")
    add("files.import-terva", "Import a terva &folder…", terva, "folder-notch")
    add("files.export", "&Export…", export, "export", "Ctrl+Shift+E", subject_id)
    add("files.publish", "&Publish", publish, "arrow-clockwise", "Ctrl+E", subject_id)
