"""What the caller of an edit gets back, since a large edit ends later than the call."""

import asyncio
from collections.abc import Callable, Generator
from typing import Any

from studio.project.edit import Change


class EditResult:
    """To go on after an edit that may be large, use `then`, or await whether it was made.

    Testing it with `if` is always right too, but holds the window until a large edit has been written.
    """

    def __init__(self, finish_writing: Callable[[], None]) -> None:
        self._finish_writing = finish_writing
        self._change: Change | None = None  # stays None if the edit is refused or cancelled
        self._steps: list[Callable[[], object]] | None = []  # None once the edit has ended

    def then(self, step: Callable[[Change], object]) -> "EditResult":
        """Takes the step as soon as the edit is made, and never if it is not."""
        self._at_end(lambda: self._change and step(self._change))
        return self

    def otherwise(self, step: Callable[[], object]) -> None:
        """Takes the step if the edit is refused or cancelled."""
        self._at_end(lambda: self._change or step())

    def end(self, change: Change | None) -> None:
        steps, self._steps, self._change = self._steps, None, change
        for step in steps or ():
            step()

    def __await__(self) -> Generator[Any, None, bool]:
        self._at_end((ended := asyncio.Event()).set)
        yield from ended.wait().__await__()
        return self._change is not None

    def __bool__(self) -> bool:
        if self._steps is not None:
            self._finish_writing()
        return self._change is not None

    def _at_end(self, step: Callable[[], object]) -> None:
        if self._steps is None:
            step()
        else:
            self._steps.append(step)
