"""What the process that runs a replay lends to the engine."""

import math
from collections import defaultdict
from typing import Any

_MOST_REMEMBERED = 50_000


class Runtime:
    """As it stands, it supervises nothing. A worker process overrides the hooks."""

    def __init__(self) -> None:
        self._memos: defaultdict[str, dict[Any, Any]] = defaultdict(dict)

    def memo(self, name: str) -> dict[Any, Any]:
        """Results that a later replay may use again. One that has grown too large starts afresh."""
        if len(self._memos[name]) > _MOST_REMEMBERED:
            del self._memos[name]
        return self._memos[name]

    def forget(self) -> None:
        self._memos.clear()

    def checkpoint(self) -> None:
        """Called often during a replay. Raise here to stop it."""

    def is_timed_out(self, regex_key: str) -> bool:
        """Whether the regex once ran for too long, and must never match."""
        return False

    def is_untried(self, regex_key: str) -> bool:
        """Whether a valid regex must not be run either, since others ran for too long and it might."""
        return False

    def enter_regex(self, regex_key: str, length: float = math.inf) -> None:
        """Called before code that cannot be interrupted and may never return.

        The `length` of the text tells how long is slow. Without it, only running away counts.
        """

    def leave_regex(self) -> None:
        """Called after it."""
