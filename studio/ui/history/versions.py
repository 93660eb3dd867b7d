"""An entry's earlier versions."""

import asyncio
from dataclasses import dataclass
from itertools import zip_longest

from PySide6.QtWidgets import QWidget

from studio.common.english import one_line
from studio.lore.entry import Entry
from studio.project.history.entry_versions import Version, read_versions
from studio.ui.core.session import Session
from studio.ui.diff.diff_view import DiffView
from studio.ui.widgets.basics import ElidedLabel, check_box, column, frame, label, row
from studio.ui.widgets.dialogs import WideDialog, answer_of, side_by_side
from studio.ui.widgets.sorted_table import Column, SortedTable
from studio.workflows.history.restoring import moment, restore_version
from studio.workflows.merge.text_diff import changed_fields, entry_changes


@dataclass(frozen=True)
class Step:
    age: int  # 0 for the entry as it is
    version: Version
    older: Version | None

    @property
    def when(self) -> str:
        return moment(self.version.at) if self.version.at else "At first"

    @property
    def summary(self) -> str:
        changed = changed_fields(self.older.values, self.version.values) if self.older else []
        what, cause = ", ".join(field.label for field in changed), self.version.label
        if not self.older:
            what = "As made or imported"
        elif cause:
            what = f"{what or 'Spelling in the file'} ({cause})"
        return f"{what}  ·  current" if self.age == 0 else what


class HistoryDialog(WideDialog):
    def __init__(self, parent: QWidget, entry: Entry, versions: list[Version]) -> None:
        super().__init__(parent, "History")
        self._entry = entry
        self.table: SortedTable[Step] = SortedTable("Versions", lambda step: step.age)
        self.diff = DiffView("What changed")
        self.caption = ElidedLabel(look="muted")
        self.against_present = check_box("Compare with the current version")
        self.restore = self.add_accept("Restore this version", cancel=False)
        self.add_close()
        when = Column[Step]("When", lambda s: s.when, widest="30 May 2000, 00:00", order=lambda s: s.age)
        self.table.show_columns([when, Column("What changed", lambda step: step.summary)])
        steps = [Step(age, *pair) for age, pair in enumerate(zip_longest(versions, versions[1:]))]
        self.table.show_items(steps, or_first=True)
        advice = (
            "Restoring a version is an edit like any other: it can be undone, and loses nothing."
            if len(steps) > 1
            else "No earlier versions yet. From now on, what you change is kept here."
        )
        preview = frame(column(row(self.caption, self.against_present, grow=self.caption), self.diff))
        panes = side_by_side(self.table, preview)
        self.fill(ElidedLabel(entry.label, "heading"), label(advice, "muted"), panes, grow=panes)
        self.table.picked.connect(self._show_step)
        self.against_present.toggled.connect(self._show_step)
        self.table.setFocus()
        self._show_step()

    def _show_step(self) -> None:
        step = self.table.current
        self.restore.setEnabled(step is not None and step.version.values != self._entry.values)
        if step is None:
            return
        if self.against_present.isChecked():
            self.caption.setText("What restoring it would change")
            before = self._entry.values
        else:
            self.caption.setText("What this version changed" if step.older else "The earliest version")
            before = (step.older or step.version).values
        self.diff.show_changes(entry_changes(before, step.version.values))


def show_history(parent: QWidget, session: Session, entry: Entry | None) -> None:
    if entry:
        session.tasks.start(_browse(parent, session, entry))


async def _browse(parent: QWidget, session: Session, entry: Entry) -> None:
    dialog = HistoryDialog(parent, entry, await asyncio.to_thread(read_versions, session.project.path, entry))
    if (
        await answer_of(dialog)
        and (step := dialog.table.current)
        and (now := session.library.find(Entry, entry.id))
    ):
        news = f"Restored an earlier version of “{one_line(now.label, 60)}”."
        session.apply_and_offer_undo(restore_version(now, step.version), news)
