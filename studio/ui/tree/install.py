"""Adds the tree and its actions, and returns to the place where the user left off."""

from PySide6.QtCore import Qt
from PySide6.QtGui import QKeySequence

from studio.lore.book import Book, Folder, Node
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.ui.core.session import ViewState
from studio.ui.feature import Shell
from studio.ui.tree.panel import TreePanel
from studio.workflows.tree.arranging import is_switched_on
from studio.workflows.tune.tuning import star

_KEY = QKeySequence.StandardKey
_PLACE = ViewState[dict[str, str]]("last-place", {})  # the ids of a record and of a workspace


def install(shell: Shell) -> None:
    session, add = shell.session, shell.registry.add
    panel = TreePanel(session, shell.engine)
    tree, commands = panel.tree, panel.commands
    shell.add_side_panel(panel, tree)

    def has_nodes() -> object:
        return tree.has_selected(Entry, Folder) or tree.ids_picked_elsewhere()

    def has_records() -> object:
        return tree.has_selected(Record) or tree.ids_picked_elsewhere()

    def switch_text() -> str:
        subjects = (item.subject for item in tree.selected_items() if isinstance(item.subject, Book | Node))
        return "&Switch off" if all(map(is_switched_on, subjects)) else "&Switch on"

    def entry_ids() -> set[str]:
        return {item.subject.id for item in tree.targets() if isinstance(item.subject, Entry)}

    def are_starred() -> bool:
        return bool(tree.lore.starred and (ids := entry_ids()) and ids <= tree.lore.starred)

    def toggle_star() -> None:
        session.apply(star(session.library, entry_ids(), is_on=not are_starred()))

    def toggle_panel() -> None:
        if (focused := shell.focusWidget()) and panel.isAncestorOf(focused):
            shell.tabs.setFocus()  # or Qt would pass it to the first text box
        panel.setVisible(panel.isHidden())

    def return_to_last_place() -> None:
        place = session.recall(_PLACE)
        entries = (item.subject for item in tree.lore.root.walk() if isinstance(item.subject, Entry))
        if record := session.library.record(place.get("record", "")) or next(entries, None):
            panel.reveal([record.id])
        if place.get("workspace") in shell.workspaces:
            shell.show_workspace(place["workspace"])

    def remember_place() -> None:
        record_id = next((item.subject.id for item in tree.selected_items()), "")
        session.remember(_PLACE, {"record": record_id, "workspace": shell.workspace_name})

    add("add.entry", "New &entry", commands.new_entry, "file-plus", _KEY.New)
    add("add.folder", "New &folder", commands.new_folder, "folder-simple-plus", "Ctrl+Shift+N")
    add("add.book", "New &book", commands.new_book, "book")
    add("add.card", "New &card", commands.new_card, "identification-card")
    add("add.persona", "New &persona", commands.new_persona, "user")
    add("tree.duplicate", "D&uplicate", commands.duplicate, "copy-simple", "Ctrl+D", has_records)
    add(
        "tree.toggle",
        switch_text,
        commands.toggle,
        "power",
        "Ctrl+T",
        lambda: tree.has_selected(Book, Entry, Folder),
    )
    add(
        "tree.star",
        lambda: "Remove the st&ar" if are_starred() else "St&ar",
        toggle_star,
        "star",
        when=lambda: tree.has_selected(Entry) or tree.ids_picked_elsewhere(),
    )
    add("tree.search", "&Search lore", panel.focus_search, "magnifying-glass", _KEY.Find)
    add("tree.focus", "Go to the t&ree", panel.focus_tree, keys="F6")
    add("tree.hide", "&Hide or show the tree", toggle_panel, "layout", "F9")
    # These keys mean something else in a text box or a table, so the tree must have the focus.
    for each in (
        add("tree.cut", "Cu&t", commands.cut, "scissors", _KEY.Cut, has_nodes),
        add("tree.copy", "&Copy", commands.copy, "copy", _KEY.Copy, has_nodes),
        add("tree.paste", "&Paste", commands.paste, "clipboard", _KEY.Paste),
        add("tree.delete", "&Delete", commands.delete, "trash", ("Del", "Ctrl+Backspace"), has_records),
        add(
            "tree.rename",
            "Re&name",
            panel.start_renaming,
            "pencil-simple",
            "F2",
            lambda: tree.only_selected(Record),
        ),
    ):
        each.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        tree.addAction(each)
    panel.update_paste()
    session.navigator.to_selection.connect(panel.reveal)
    shell.opened.connect(return_to_last_place)
    shell.closing.connect(remember_place)
