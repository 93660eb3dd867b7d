"""The menu's ways into history."""

from PySide6.QtCore import QObject

from studio.lore.entry import Entry
from studio.ui.core.session import Session
from studio.ui.history.deleted import DeletedDialog
from studio.ui.history.snapshots import show_snapshots, take_snapshot
from studio.ui.history.versions import show_history
from studio.ui.tree.panel import TreePanel
from studio.ui.widgets.basics import action
from studio.workflows.history.snapshots import snapshots_of


class HistoryCommands(QObject):
    def __init__(self, session: Session, panel: TreePanel) -> None:
        super().__init__(panel)
        self._library, self._tree = session.library, panel.tree
        self._entry_id = self._book_id = ""
        self.history = action(
            self,
            "&History…",
            lambda: show_history(panel, session, self._library.find(Entry, self._entry_id)),
            "Ctrl+Shift+Y",
            "clock-counter-clockwise",
        )
        self.take = action(
            self, "Take a snapshot…", lambda: take_snapshot(panel, session, self._book_id), "", "camera"
        )
        self.browse = action(
            self, "Snapshots…", lambda: show_snapshots(panel, session, self._book_id), "", "git-diff"
        )
        deleted = action(
            self, "Recently de&leted…", lambda: DeletedDialog(panel, session).present(), "", "trash-simple"
        )
        self.actions = [self.history, self.take, self.browse, deleted]
        panel.tree.picked.connect(self._follow_selection)
        session.changed.connect(self._update_actions)
        self._follow_selection()

    def _follow_selection(self) -> None:
        items = self._tree.selected_items()
        self._entry_id = items[0].subject.id if len(items) == 1 else ""
        self._book_id = (items[0].book_id or "") if items else ""
        self._update_actions()

    def _update_actions(self) -> None:
        self.history.setEnabled(self._library.find(Entry, self._entry_id) is not None)
        self.take.setEnabled(self._library.record(self._book_id) is not None)
        self.browse.setEnabled(bool(snapshots_of(self._library, self._book_id)))
