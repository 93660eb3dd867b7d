"""What a check is, and what it finds."""

from collections.abc import Callable, Iterable, Mapping
from enum import Enum, IntEnum, auto
from typing import Any, NamedTuple

from studio.continuity.prose.proposals import Fact, Proposal
from studio.lore.features import Feature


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
    presumes_firing: bool = False  # so it is not said of an entry that never fires
    is_refusal: bool = False  # the host does not import the file at all


class Subject(NamedTuple):
    """The record that a problem points at, such as an entry, a book, a scene or a message."""

    record_id: str
    container_id: str  # its book, story or chat; its own id if it is one of these
    span: tuple[int, int] | None = None  # a passage of the record's text, in code points


class Revision(NamedTuple):
    """New values for an entry, a book or a profile."""

    record_id: str
    values: Mapping[str, Any]  # by field name
    was: Mapping[str, Any]  # what those fields held; once they differ, the fix is out of date
    part: str = "values"  # the record's mapping that holds them; empty for the record's own attributes


class Recording(NamedTuple):
    """New changes for a ledger. A fact's entity is given by its id, or by the name of one to be made."""

    story_id: str
    scene_id: str  # empty for a message that is in no scene yet
    message_id: str | None
    facts: tuple[Fact, ...]
    words: str = ""  # that they rest on
    before_id: str = ""  # a change of the scene that they must precede

    @classmethod
    def of(cls, story_id: str, proposal: Proposal) -> "Recording":
        passage, start, end, facts = proposal
        return cls(
            story_id,
            passage.scene_id,
            passage.id if passage.chat_id else None,
            facts,
            passage.text[start:end],
        )


class Fix(NamedTuple):
    label: str
    revisions: tuple[Revision, ...]
    is_safe: bool = False  # it needs no choice by the author, so Fix all may apply it
    general_label: str = ""  # for many problems at once, where the label names a key or an entry
    recording: Recording | None = None
    removals: tuple[str, ...] = ()  # the ids of records to delete

    @property
    def kind(self) -> str:
        return self.general_label or self.label


class Problem(NamedTuple):
    rule: Rule
    subject: Subject
    message: str
    fixes: tuple[Fix, ...] = ()  # to choose from, the likeliest first; each clears the problem
    cause: str = ""  # many problems of one rule, container and cause are listed as one
    related: tuple[str, ...] = ()  # the other records that the message speaks of
    at_message: int | None = None  # its number, for a problem in a chat's prose
    hosts: tuple[str, ...] = ()  # the names of those that have it, if only some of the checked ones do


class Scope(Enum):
    """What a check is called with."""

    ENTRY = auto()  # each CheckedEntry
    KEYED_ENTRY = auto()  # each that is not constant, since no host looks at the keys of the others
    BOOK = auto()  # each CheckedBook
    ALL_BOOKS = auto()  # the CheckContext


CheckFunction = Callable[[Any], Iterable[Problem]]


class Check(NamedTuple):
    run: CheckFunction
    scope: Scope
    needs: Feature | None


def check(scope: Scope, needs: Feature | None = None) -> Callable[[CheckFunction], Check]:
    """Makes a function a check, which runs only for hosts that have the features that it needs."""
    return lambda function: Check(function, scope, needs)
