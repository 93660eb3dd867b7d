"""What a check is, and what it finds."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from studio.engine.loaded_lore import Feature


class Severity(IntEnum):
    HINT = 1
    WARNING = 2
    ERROR = 3

    @property
    def word(self) -> str:
        return self.name.lower()


class Rule(NamedTuple):
    name: str  # stored in projects and printed for scripts, so it never changes
    severity: Severity
    title: str
    most_listed: int = 8  # past this, a book's problems with one cause make one line


class Subject(NamedTuple):
    """The record that a problem points at, such as an entry, a book, a scene or a message."""

    record_id: str
    container_id: str  # its book, story or chat; its own id if it is one of these
    span: tuple[int, int] | None = None  # a passage of the record's text, in code points


class Fix(NamedTuple):
    label: str
    values: Mapping[str, Any]  # by field name
    was: Mapping[str, Any]  # what those fields held; once they differ, the fix is out of date


class Problem(NamedTuple):
    rule: Rule
    subject: Subject
    message: str
    fix: Fix | None = None
    cause: str = ""  # many problems of one rule, container and cause are listed as one
    related: tuple[str, ...] = ()  # the other entries that the message speaks of


class Scope(Enum):
    """What a check is called with."""

    ENTRY = auto()  # each CheckedEntry
    KEYED_ENTRY = auto()  # each that is not always on, since no host looks at the keys of the others
    BOOK = auto()  # each CheckedBook
    ALL_BOOKS = auto()  # the CheckContext
    STORY = auto()  # each story's Ledger


CheckFunction = Callable[[Any], Iterable[Problem]]


class Check(NamedTuple):
    run: CheckFunction
    scope: Scope
    needs: Feature | None


def check(scope: Scope, needs: Feature | None = None) -> Callable[[CheckFunction], Check]:
    """Makes a function a check, which runs only for hosts that have the features that it needs."""
    return lambda function: Check(function, scope, needs)
