"""What a check finds."""

from collections.abc import Mapping
from enum import IntEnum
from typing import Any, NamedTuple


class Severity(IntEnum):
    HINT = 1
    WARNING = 2
    ERROR = 3

    @property
    def word(self) -> str:
        return self.name.lower()


class Fix(NamedTuple):
    label: str
    values: Mapping[str, Any]  # by field name
    was: Mapping[str, Any]  # what those fields held; once they differ, the fix is out of date


class Problem(NamedTuple):
    rule: str
    severity: Severity
    book_id: str
    entry_id: str | None  # None where it is the whole book's
    message: str
    fix: Fix | None = None
    cause: str = ""  # many problems of one rule, book and cause are listed as one
    related: tuple[str, ...] = ()  # the other entries that the message speaks of

    @property
    def subject_id(self) -> str:
        return self.entry_id or self.book_id
