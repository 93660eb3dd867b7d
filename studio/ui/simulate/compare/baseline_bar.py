"""Picks what to compare with, and makes and manages such things."""

import asyncio
from datetime import datetime
from functools import partial

from PySide6.QtWidgets import QMenu, QPushButton, QWidget

from studio.common.english import counted
from studio.lore.book import Book
from studio.project.records import Snapshot
from studio.ui.core.session import Session
from studio.ui.simulate.compare.comparer import Comparer
from studio.ui.widgets.basics import Handler, button, label, row, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import ask_line
from studio.ui.widgets.menus import add_action, live_menu, menu_text
from studio.workflows.history import snapshots
from studio.workflows.simulate.profiles import copy_profile
from studio.workflows.simulate.simulation import request_for
from studio.workflows.wording import unused_name


def when_taken(snapshot: Snapshot) -> str:
    return f"{datetime.fromtimestamp(snapshot.taken_at):%Y-%m-%d %H:%M}"


class BaselineBar(QWidget):
    def __init__(self, session: Session, comparer: Comparer, edit_profile: Handler) -> None:
        super().__init__()
        self._session, self._library, self._comparer = session, session.library, comparer
        self._edit_profile = edit_profile
        self.chooser = Chooser("Compare with")
        self.chooser.setPlaceholderText("Pick a snapshot, a profile or a host")
        self.chooser.setMinimumContentsLength(28)
        self.snapshot_menu = live_menu(self, self._fill_snapshot_menu)
        self.actions_menu = live_menu(self, self._fill_actions_menu)
        self._more = tool_button("dots-three-bold", "Baseline actions", self.actions_menu)
        picker = row(self.chooser, self._more, spacing=2, grow=self.chooser)
        self.setLayout(row(label("Compare now with", "muted"), picker, 24, *self.makers(), grow=picker))
        self.chooser.chosen.connect(comparer.choose)
        comparer.changed.connect(self._refresh)
        self._refresh()

    def makers(self) -> list[QPushButton]:
        return [
            button("Take a snapshot", self.snapshot_menu, "camera"),
            button("Try other settings…", self._try_settings, "sliders-horizontal"),
        ]

    def _refresh(self) -> None:
        baseline = self._comparer.baseline
        self.chooser.offer(
            [(each.id, each.label) for each in self._comparer.baselines], baseline and baseline.id
        )
        self._more.setEnabled(bool(baseline and self._library.record(baseline.id)))

    def _fill_snapshot_menu(self, menu: QMenu) -> None:
        request = request_for(self._library, self._session.resolved, "")
        books = {bound.lorebook.book.id: bound.lorebook for bound in request.books}
        for book_id, lorebook in books.items():
            text = f"{menu_text(lorebook.book.name)}\t{counted(len(lorebook.entries), 'entry')}"
            add_action(menu, text, partial(self._take_snapshot, book_id))
        if not books:
            menu.addAction("No book is used in this replay").setEnabled(False)

    def _fill_actions_menu(self, menu: QMenu) -> None:
        baseline = self._comparer.baseline
        if baseline and (snapshot := baseline.snapshot):
            facts = f"{counted(snapshot.entry_count, 'entry')}, taken {when_taken(snapshot)}"
            menu.addAction(facts).setEnabled(False)
            add_action(
                menu, "Rename…", lambda: self._session.tasks.start(self._rename(snapshot)), "pencil-simple"
            )
            deletion = snapshots.delete_snapshot(snapshot)
            add_action(
                menu, "Delete the snapshot", partial(self._session.apply_and_offer_undo, deletion), "trash"
            )
        elif baseline:
            add_action(
                menu, "Swap the two profiles", partial(self._move_to, baseline.id), "arrows-left-right"
            )

    def _move_to(self, profile_id: str) -> None:
        """The profile that was in use becomes the baseline."""
        former = self._session.resolved.profile.id
        self._session.choose(profile_id=profile_id)
        self._comparer.choose(former)

    def _try_settings(self) -> None:
        edit = copy_profile(self._library, self._session.resolved.profile)
        if self._session.apply(edit):
            self._move_to(edit.put[-1].id)
            self._edit_profile()

    def _take_snapshot(self, book_id: str) -> None:
        self._session.tasks.start(self._name_and_take(book_id))

    async def _name_and_take(self, book_id: str) -> None:
        taken = [each.name for each in snapshots.snapshots_of(self._library, book_id)]
        suggestion = unused_name(f"{datetime.now():%Y-%m-%d %H:%M}", taken)
        if name := await ask_line(self, "Take a snapshot", "A name for the snapshot", suggestion):
            lorebook = self._library.lorebook(book_id)
            edit = await asyncio.to_thread(snapshots.snapshot_edit, lorebook, unused_name(name, taken))
            if self._library.find(Book, book_id) and self._session.apply(edit):
                self._comparer.choose(edit.first(Snapshot).id)

    async def _rename(self, snapshot: Snapshot) -> None:
        if name := await ask_line(self, "Rename the snapshot", "Its name", snapshot.name):
            self._session.apply(snapshots.rename_snapshot(snapshot, name))
