"""Edits that the disk refused, in order, until it takes them."""

from collections.abc import Callable, Hashable

import sqlalchemy as sa

from studio.project.edit import Change
from studio.project.history.recorder import HistoryRecorder
from studio.project.rows import write_change

Note = Callable[[HistoryRecorder, sa.Connection, Change], None]  # writes what a change leaves in the history


class Unsaved:
    def __init__(self) -> None:
        self.cause = ""  # of the latest refusal
        self._steps: list[tuple[Change, Note]] = []
        self._merge_key: Hashable | None = None

    def __bool__(self) -> bool:
        return bool(self._steps)

    def add(self, change: Change, note: Note, merge_key: Hashable | None) -> None:
        """Typing is merged, or each retry would replay every keystroke."""
        if self._steps and merge_key is not None and merge_key == self._merge_key:
            change = self._steps.pop()[0].followed_by(change)
        self._steps.append((change, note))
        self._merge_key = merge_key

    def write(self, db: sa.Connection, recorder: HistoryRecorder) -> None:
        for change, note in self._steps:
            write_change(db, change)
            note(recorder, db, change)

    def clear(self) -> None:
        self._steps, self.cause = [], ""
