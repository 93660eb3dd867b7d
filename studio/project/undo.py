"""The steps that can be undone and redone."""

import time
from collections import deque
from collections.abc import Hashable

from studio.project.edit import Change

MOST_STEPS = 500
TYPING_PAUSE_SECONDS = 1.5


class UndoHistory:
    def __init__(self) -> None:
        self.done: deque[Change] = deque(maxlen=MOST_STEPS)
        self.undone: list[Change] = []
        self._merge_key: Hashable | None = None
        self._last_time = 0.0

    def record(self, change: Change, merge_key: Hashable | None) -> None:
        if not change.pairs:
            return
        now = time.monotonic()
        continues = merge_key is not None and merge_key == self._merge_key
        if continues and now - self._last_time < TYPING_PAUSE_SECONDS:
            change = self.done.pop().followed_by(change)
        self.undone.clear()
        self._merge_key, self._last_time = merge_key, now
        if change.pairs:
            self.done.append(change)
        else:  # typed and deleted again
            self._merge_key = None

    def step_back(self, undoing: Change) -> None:
        self.done.pop()
        self.undone.append(undoing.inverse())
        self._merge_key = None

    def step_forward(self, redoing: Change) -> None:
        self.undone.pop()
        self.done.append(redoing)
        self._merge_key = None
