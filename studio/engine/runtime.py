"""What the process that runs a replay lends to the engine."""

import math
from collections import defaultdict
from typing import Any

_MOST_REMEMBERED = 50_000


class Runtime:
    """This class supervises nothing. A worker process overrides its hooks."""

    def __init__(self) -> None:
        self._memos: defaultdict[str, dict[Any, Any]] = defaultdict(dict)

    def memo(self, name: str) -> dict[Any, Any]:
        """Returns results that a later replay may use again. One that has grown too large starts afresh."""
        if len(self._memos[name]) > _MOST_REMEMBERED:
            del self._memos[name]
        return self._memos[name]

    def forget(self) -> None:
        self._memos.clear()

    def checkpoint(self) -> None:
        """A replay calls this often, so raising here stops it."""

    def is_timed_out(self, regex_key: str) -> bool:
        """Tells whether the regex once ran for too long, and must never match."""
        return False

    def is_untried(self, regex_key: str) -> bool:
        """Tells whether a valid regex must not be run, since others ran for too long and it might."""
        return False

    def enter_regex(self, regex_key: str, length: float = math.inf) -> None:
        """The engine calls this before code that cannot be interrupted and may never return.

        The `length` of the text tells how long is slow. Without it, only running away counts.
        """

    def leave_regex(self) -> None:
        """The engine calls this once the regex has returned."""
