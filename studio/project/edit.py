"""An edit asks for records to be written or removed; a change is what came of it, and can be undone."""

import time
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import cached_property
from typing import TypeVar

from studio.lore.record import Record

R = TypeVar("R", bound=Record)


class Origin(Enum):
    """Where the values of an edit come from."""

    USER = auto()
    FILE = auto()
    MODEL = auto()
    RESTORE = auto()  # undo, redo, and whatever history brings back
    DERIVED = auto()  # other records, as when a scene is split


@dataclass(frozen=True)
class Edit:
    label: str  # a whole command, such as "move 3 entries"; it is only ever shown
    put: Sequence[Record] = ()
    remove: Sequence[Record] = ()
    # Edits with one key that follow each other closely, as in typing, make one undo step.
    merge_key: Hashable | None = None
    origin: Origin = Origin.USER
    done: str = "Done."  # the sentence beside the offer to undo it
    is_plain: bool = False  # it only changes or deletes what it names, so history needs no label for it

    @staticmethod
    def deleting(what: str, remove: Sequence[Record], put: Sequence[Record] = ()) -> "Edit":
        return Edit(f"delete {what}", put, remove, done=f"Deleted {what}.", is_plain=True)

    @staticmethod
    def changing(what: str, put: Sequence[Record], merge_key: Hashable | None = None) -> "Edit":
        return Edit(f"change {what}", put, merge_key=merge_key, is_plain=True)

    def then(self, other: "Edit") -> "Edit":
        """Adds the other edit's records to this edit. Where they overlap, the other wins."""
        written = {record.id for record in other.put}
        kept_removals = [record for record in self.remove if record.id not in written]
        return replace(self, put=(*self.put, *other.put), remove=(*kept_removals, *other.remove))

    def first(self, kind: type[R]) -> R:
        return next(record for record in self.put if isinstance(record, kind))


Pair = tuple[Record | None, Record | None]  # before and after


@dataclass(frozen=True)
class Change:
    label: str
    pairs: tuple[Pair, ...]
    origin: Origin = Origin.USER
    is_plain: bool = False

    @property
    def cause(self) -> str:
        """The label that history keeps, which is empty for a plain edit."""
        return "" if self.is_plain else self.label

    def inverse(self) -> "Change":
        return replace(
            self, pairs=tuple((after, before) for before, after in self.pairs), origin=Origin.RESTORE
        )

    def followed_by(self, later: "Change") -> "Change":
        pairs = {subject_of(pair).id: pair for pair in self.pairs}
        for pair in later.pairs:
            key = subject_of(pair).id
            pairs[key] = (pairs.get(key, pair)[0], pair[1])
        return replace(self, pairs=tuple(pair for pair in pairs.values() if pair[0] != pair[1]))

    def of(self, kind: type[R]) -> Iterator[tuple[R | None, R | None]]:
        for before, after in self.pairs if self.touches(kind) else ():
            if isinstance(before, kind) or isinstance(after, kind):
                yield before, after  # type: ignore[misc]  # both sides of a pair are of one kind

    def touches(self, *kinds: type[Record]) -> bool:
        return any(issubclass(each, kinds) for each in self._kinds)

    @cached_property
    def _kinds(self) -> set[type]:
        """Every pane asks about every change, and a bulk edit has thousands of pairs."""
        return {type(before or after) for before, after in self.pairs}


def subject_of(pair: tuple[R | None, R | None]) -> R:
    """Returns the record as it is afterwards, or as it was before its removal."""
    subject = pair[1] or pair[0]
    assert subject is not None
    return subject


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
