"""A book's snapshots: the row on its page, and the dialog that compares and restores them."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace
from functools import partial

from PySide6.QtWidgets import QWidget

from studio.common.english import counted, listed, one_line
from studio.lore.book import Lorebook
from studio.project.edit import Origin
from studio.project.records import Snapshot
from studio.ui.core.latest_job import LatestJob
from studio.ui.core.session import Session
from studio.ui.diff.review import Review
from studio.ui.widgets.basics import STRETCH, ElidedLabel, button, label, row, tool_button
from studio.ui.widgets.choosers import Chooser
from studio.ui.widgets.dialogs import WideDialog, ask_line
from studio.ui.widgets.empty_state import IconBadge
from studio.ui.widgets.waiting import watch_if_slow
from studio.workflows.history import snapshots
from studio.workflows.history.restoring import moment
from studio.workflows.merge.book_diff import BookDiff, Difference, compare
from studio.workflows.merge.merging import merge
from studio.workflows.wording import unused_name


class SnapshotRow(QWidget):
    def __init__(self, session: Session) -> None:
        super().__init__()
        self._session, self._book_id = session, ""
        self.state = ElidedLabel()
        take = button("Take a snapshot…", lambda: take_snapshot(self, session, self._book_id), "camera")
        self.browse = button(
            "Compare and restore…", lambda: show_snapshots(self, session, self._book_id), "git-diff"
        )
        badge = IconBadge("clock-counter-clockwise")
        self.setLayout(row(badge, self.state, 6, take, self.browse, STRETCH, spacing=6))

    def show_book(self, book_id: str) -> None:
        self._book_id = book_id
        taken = snapshots.snapshots_of(self._session.library, book_id)
        self.browse.setVisible(bool(taken))
        self.state.setText(listed([f"“{one_line(each.name, 40)}”" for each in taken], most=1) or "None yet")


class SnapshotsDialog(WideDialog):
    def __init__(self, parent: QWidget, session: Session, book_id: str) -> None:
        super().__init__(parent, "Snapshots")
        self._session, self._library, self._book_id = session, session.library, book_id
        self._comparison: BookDiff | None = None
        self._comparing = LatestJob(self, session, self._compare)
        self.snapshot, self.baseline = Chooser("Snapshot"), Chooser("Compared with")
        self.review = Review()
        self.advice = ElidedLabel(look="muted")
        self.restore_ticked = self.add_button(
            "Restore the ticked changes", lambda: self._restore(self.review.ticked)
        )
        self.restore_all = self.add_button(
            "Restore the whole book", lambda: self._restore(self.review.differences)
        )
        self.add_close()
        rename = tool_button(
            "pencil-simple", "Rename the snapshot", lambda: session.tasks.start(self._rename())
        )
        delete = tool_button("trash", "Delete the snapshot", self._delete)
        choices = row(label("Snapshot", "muted"), self.snapshot, rename, delete, 12)
        choices.addWidget(label("Compared with", "muted"))
        choices.addWidget(self.baseline, 1)
        choices.setStretchFactor(self.snapshot, 1)
        heading = ElidedLabel(f"Snapshots of {self._library.lorebook(book_id).book.name}", "heading")
        self.fill(heading, choices, self.advice, self.review, grow=self.review)
        self.snapshot.chosen.connect(self._reload)
        self.baseline.chosen.connect(self._reload)
        self.review.ticks_changed.connect(self._update_buttons)
        self.finished.connect(self._comparing.stop)
        self.review.setFocus()
        self._reload()

    def _chosen(self, chooser: Chooser) -> Snapshot | None:
        return self._library.find(Snapshot, str(chooser.value()))

    def _reload(self) -> None:
        if not (taken := snapshots.snapshots_of(self._library, self._book_id)):
            self.reject()
            return
        chosen, baseline = self._chosen(self.snapshot) or taken[0], self._chosen(self.baseline)
        baseline = None if baseline is chosen else baseline
        options = [(each.id, _caption(each)) for each in taken]
        self.snapshot.offer(options, chosen.id)
        others = [each for each in options if each[0] != chosen.id]
        self.baseline.offer([(None, "The book as it is now"), *others], baseline and baseline.id)
        self.advice.setText(
            f"What changes on going from “{baseline.name}” to “{chosen.name}”."
            if baseline
            else "What restoring the snapshot would do to the book. You can undo this."
        )
        self._comparison = None
        self.review.show_waiting()
        self._comparing.restart()

    async def _compare(self) -> None:
        chosen, baseline = self._chosen(self.snapshot), self._chosen(self.baseline)
        assert chosen is not None
        both = await asyncio.to_thread(_compared, baseline or self._library.lorebook(self._book_id), chosen)
        self._comparison = None if baseline else both
        self.review.show_differences(both.differences, can_tick=baseline is None)

    def _update_buttons(self) -> None:
        self.restore_ticked.setEnabled(bool(self._comparison and self.review.ticked))
        self.restore_all.setEnabled(bool(self._comparison and self._comparison.differences))

    def _restore(self, chosen: Sequence[Difference]) -> None:
        if (both := self._comparison) and (snapshot := self._chosen(self.snapshot)):
            name = one_line(snapshot.name, 60)
            news = (
                f"Restored the snapshot “{name}”."
                if len(chosen) == len(both.differences)
                else f"Restored {counted(len(chosen), 'change')} from the snapshot “{name}”."
            )
            self.accept()
            edit = replace(merge(self._library, both, chosen, f"restore “{name}”"), origin=Origin.RESTORE)
            self._session.apply_and_offer_undo(edit, news)

    async def _rename(self) -> None:
        snapshot = self._chosen(self.snapshot)
        if snapshot and (name := await ask_line(self, "Rename the snapshot", "Name", snapshot.name)):
            self._session.apply(snapshots.rename_snapshot(snapshot, name))
            self._reload()

    def _delete(self) -> None:
        if snapshot := self._chosen(self.snapshot):
            self._session.apply_and_offer_undo(snapshots.delete_snapshot(snapshot))
            self._reload()


def show_snapshots(parent: QWidget, session: Session, book_id: str) -> None:
    SnapshotsDialog(parent, session, book_id).present()


def take_snapshot(parent: QWidget, session: Session, book_id: str) -> None:
    session.tasks.start(_take(parent, session, book_id))


async def _take(parent: QWidget, session: Session, book_id: str) -> None:
    taken = [each.name for each in snapshots.snapshots_of(session.library, book_id)]
    prompt = "A name for the book as it is now"
    if name := await ask_line(parent, "Take a snapshot", prompt, unused_name("Snapshot", taken)):
        pack = partial(snapshots.snapshot_edit, session.library.lorebook(book_id), name)
        edit = await watch_if_slow(parent, "Taking the snapshot…", pack)
        session.apply_and_offer_undo(edit, f"Took the snapshot “{one_line(name, 60)}”.")


def _caption(snapshot: Snapshot) -> str:
    size = counted(snapshot.entry_count, "entry")
    return f"{one_line(snapshot.name, 60)} · {moment(snapshot.taken_at)} · {size}"


def _compared(baseline: Snapshot | Lorebook, chosen: Snapshot) -> BookDiff:
    mine = snapshots.unpack_snapshot(baseline) if isinstance(baseline, Snapshot) else baseline
    return compare(mine, snapshots.unpack_snapshot(chosen))
