"""Adds undo and redo, and the ways into versions, snapshots and deleted things."""

from PySide6.QtGui import QKeySequence

from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.project.edit import Change
from studio.ui.feature import Shell
from studio.ui.history.deleted import DeletedDialog
from studio.ui.history.snapshots import show_snapshots, take_snapshot
from studio.ui.history.versions import show_history
from studio.ui.tree.items import entries_in
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.menus import menu_text
from studio.workflows.history.snapshots import snapshots_of

_KEY = QKeySequence.StandardKey
_MOST_REVEALED = 500


def install(shell: Shell) -> None:
    session, add, tree = shell.session, shell.registry.add, shell.part(TreePanel).tree
    steps = session.project.undo_stack

    def entry() -> Entry | None:
        return tree.only_selected(Entry)

    def book_id() -> str:
        return tree.selected_book_id() or ""

    add(
        "history.undo",
        lambda: f"&Undo “{menu_text(steps.done[-1].label)}”" if steps.done else "&Undo",
        lambda: session.undo().then(lambda change: _show(shell, change, f"Undid “{change.label}”.")),
        "arrow-counter-clockwise",
        _KEY.Undo,
        lambda: steps.done,
    )
    add(
        "history.redo",
        lambda: f"&Redo “{menu_text(steps.undone[-1].label)}”" if steps.undone else "&Redo",
        lambda: session.redo().then(lambda change: _show(shell, change, f"Redid “{change.label}”.")),
        "arrow-clockwise",
        (_KEY.Redo, "Ctrl+Shift+Z", "Ctrl+Y"),
        lambda: steps.undone,
    )
    add(
        "history.versions",
        "&History…",
        lambda: show_history(shell, session, entry()),
        "clock-counter-clockwise",
        "Ctrl+Shift+Y",
        entry,
    )
    add(
        "history.take-snapshot",
        "Take a snapshot…",
        lambda: take_snapshot(shell, session, book_id()),
        "camera",
        when=book_id,
    )
    add(
        "history.snapshots",
        "Snapshots…",
        lambda: show_snapshots(shell, session, book_id()),
        "git-diff",
        when=lambda: book_id() and snapshots_of(session.library, book_id()),
    )
    add(
        "history.deleted",
        "Recently de&leted…",
        lambda: DeletedDialog(shell, session).present(),
        "trash-simple",
    )


def _show(shell: Shell, change: Change, news: str) -> None:
    """Shows what was undone or redone, which must not happen out of sight."""
    panel, shown = shell.part(TreePanel), (Entry, Folder, Book, Card, Persona)
    changed = [after for _, after in change.pairs if isinstance(after, shown)]
    containers = [each for each in changed if not isinstance(each, Entry)]
    ids = [each.id for each in containers[:1] or changed[:_MOST_REVEALED]]
    selected = panel.tree.selected_items()
    on_show = {each.id for each in (*entries_in(selected), *(item.subject for item in selected))}
    if ids and on_show.isdisjoint(each.id for each in changed):
        panel.reveal(ids)
    if not (ids and shell.workspace_name == "write"):
        shell.session.announce(news)
