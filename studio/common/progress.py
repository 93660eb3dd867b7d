"""How slow work on another thread says where it is, and learns that it should stop."""

import threading

from studio.common.errors import StudioError


class Cancelled(StudioError):
    pass


class Progress:
    def __init__(self) -> None:
        self.state = ("", 0, 0)  # a sentence, steps done, and steps in all or 0
        self.cancelled = threading.Event()

    def step(self, sentence: str, done: int = 0, total: int = 0) -> None:
        self.check()
        self.state = (sentence, done, total)

    def check(self) -> None:
        if self.cancelled.is_set():
            raise Cancelled("Cancelled.")
