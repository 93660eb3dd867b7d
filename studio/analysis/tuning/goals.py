"""What an author asks of the tuner, and what it answers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace

from studio.engine.request import ReplayRequest
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

Values = Mapping[str, JsonObject]  # new values, by entry id and field name


@dataclass(frozen=True, slots=True, kw_only=True)
class Wish:
    """An entry fires or does not on one turn, or else that turn stays under a number of tokens."""

    id: str
    message_id: str  # the last one before its turn
    nth: int = 0  # which of the turns after that message
    entry_id: str = ""
    fires: bool = True
    tokens: int | None = None


@dataclass(frozen=True)
class Case:
    """One chat under one profile. A change is judged on every case, also those with no wish."""

    request: ReplayRequest
    wishes: tuple[Wish, ...] = ()
    is_repeat: bool = False  # it is another case on a further host, where only its wishes count


@dataclass(frozen=True, kw_only=True)
class Goals:
    cases: tuple[Case, ...]
    starred: frozenset[str] = frozenset()  # the ids of entries that should not be cut
    make_it_fit: bool = False  # nor should those that the newest messages name
    book_ids: frozenset[str] | None = None  # the books that may be changed; None for all


@dataclass(frozen=True, slots=True)
class EntryShift:
    """Each count is of turns."""

    entry_id: str
    label: str
    gained: int
    cut: int
    dropped: int  # it no longer fires, for another cause than the budget


@dataclass(frozen=True, kw_only=True)
class Effect:
    mended: tuple[str, ...] = ()  # the ids of wishes
    broken: tuple[str, ...] = ()
    shifts: tuple[EntryShift, ...] = ()  # the largest first
    tokens: int = 0  # more or fewer, over all turns
    won: tuple[str, ...] = ()  # all that in sentences
    lost: tuple[str, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Proposal:
    """No two of one tuning change the same field of an entry, so any choice of them can be applied."""

    title: str
    reason: str
    values: Values
    was: Values  # what those fields held; once they differ, the proposal is out of date
    effect: Effect  # with all the others applied


@dataclass(frozen=True, slots=True)
class Unmet:
    wish_id: str
    why: str


@dataclass(frozen=True, kw_only=True)
class Tuning:
    proposals: tuple[Proposal, ...] = ()
    unmet: tuple[Unmet, ...] = ()
    notes: tuple[str, ...] = ()  # what is still cut, and what holds only by chance
    failing: int = 0  # wishes, before any change
    done: int = 0  # this and the next are the progress
    total: int = 0
    is_final: bool = False


def entries_of(*requests: ReplayRequest) -> dict[str, Entry]:
    books = (bound.lorebook for request in requests for bound in request.books)
    return {entry.id: entry for book in books for entry in book.entries}


def changed_entries(entries: Mapping[str, Entry], changes: Iterable[Values]) -> dict[str, Entry]:
    """Returns the entries that the changes touch, with their new values."""
    changed: dict[str, Entry] = {}
    for values in changes:
        for entry_id, new in values.items():
            entry = changed.get(entry_id) or entries[entry_id]
            changed[entry_id] = replace(entry, values={**entry.values, **new})
    return changed
