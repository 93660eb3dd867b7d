"""What crosses the pipe. The client sends (call name, arguments); the worker answers (Answer, value)."""

from collections.abc import Iterable, Iterator
from enum import Enum, auto
from itertools import islice
from typing import TypeVar

T = TypeVar("T")


class Answer(Enum):
    VALUE = auto()
    ITEM = auto()  # one of a list, which END closes
    END = auto()
    CANCELLED = auto()
    REFUSED = auto()  # the text of a StudioError
    FAILED = auto()  # the traceback of any other exception


def slices(items: Iterable[T], size: int) -> Iterator[list[T]]:
    """Pickling holds the GIL, so a large payload crosses in parts."""
    remaining = iter(items)
    while part := list(islice(remaining, size)):
        yield part
