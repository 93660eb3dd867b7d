"""What the user can decide about how notes are read."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from enum import StrEnum
from typing import Any

from studio.common.progress import Progress


class Cut(StrEnum):
    """Where a document is cut into entries. Projects store these names."""

    AUTO = "auto"
    LEVEL_1 = "1"
    LEVEL_2 = "2"
    LEVEL_3 = "3"
    HEADINGS = "headings"
    LINES = "lines"
    NONE = "none"


@dataclass(frozen=True)
class Choices:
    cut: Cut | None = None  # any cut also says that the source is notes, and no chat or lore folder
    is_chat: bool = False  # for a text that could be a glossary too
    as_lore: bool = False  # every folder is terva's lore
    progress: Progress = field(default_factory=Progress)


_choices: ContextVar[Choices | None] = ContextVar("notes", default=None)


def choices() -> Choices:
    return _choices.get() or Choices()


@contextmanager
def choosing(**chosen: Any) -> Iterator[None]:
    """Meanwhile, files are read with these fields of `Choices`."""
    token = _choices.set(replace(choices(), **chosen))
    try:
        yield
    finally:
        _choices.reset(token)
