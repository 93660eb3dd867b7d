"""Entries' ids: unique on the way in, and in an order that settles ties alike on the way out."""

from collections.abc import Sequence
from itertools import count

from studio.common.errors import NoticeKind
from studio.formats.books.dialects import UID
from studio.formats.books.entry_reader import EntryReading
from studio.formats.codec import NoticeCollector
from studio.lore.entry import Entry

_RENUMBERED = "Entries shared an id, so that one would replace the other; they were renumbered."


def as_index(key: object) -> int | None:
    """Returns the number that JavaScript sorts an object's key by, if it does."""
    text = str(key)
    is_plain = text.isascii() and text.isdigit() and len(text) <= 10 and str(int(text)) == text
    return int(text) if is_plain and int(text) < 2**32 - 1 else None


def settle_ids(readings: Sequence[EntryReading], keys: Sequence[str] | None) -> list[str | None]:
    """Gives every entry a uid of its own, and returns the map keys that differ from theirs.

    `keys` are those of a World Info map; a list has none.
    """
    uids = [reading.values.get(UID.name) for reading in readings]
    places: list[int | str] = list(range(len(uids))) if keys is None else [_natural(key) for key in keys]
    fresh = count(max((as_index(name) or 0 for name in (*uids, *places)), default=0) + 1)
    claimed = {str(uid) for uid in uids if uid is not None}
    taken: set[str] = set()
    for reading, uid, place in zip(readings, uids, places, strict=True):
        if uid is None or str(uid) in taken:
            is_free = str(place) not in claimed and str(place) not in taken
            new = place if is_free else next(name for name in fresh if str(name) not in claimed)
            _give(reading, new, by_place=uid is None and is_free, in_map=keys is not None)
        taken.add(str(reading.values[UID.name]))
    if keys is None:
        return [None] * len(readings)
    file_keys: list[str | None] = []
    used: set[str] = set()
    all_keys = set(keys)
    for reading, key in zip(readings, keys, strict=True):
        name = str(reading.values[UID.name])
        if key in used:
            key = name if name not in all_keys and name not in used else str(next(fresh))
            reading.remarks.append(
                (NoticeKind.REPAIR, "Entries had the same key in the file; each was given its own.")
            )
        used.add(key)
        file_keys.append(None if key == name else key)
    return file_keys


def _natural(key: str) -> int | str:
    index = as_index(key)
    return key if index is None else index


def _give(reading: EntryReading, uid: int | str, *, by_place: bool, in_map: bool) -> None:
    if by_place and not in_map:
        reading.values[UID.name] = uid
        return
    reading.renumber(uid)
    text = "“uid” was missing and was taken from the entry’s key." if by_place else _RENUMBERED
    reading.remarks.append((NoticeKind.REPAIR, text))


def map_keys(entries: Sequence[Entry]) -> list[str]:
    keys: dict[str, None] = {}
    fresh = count(max((as_index(entry.map_key) or 0 for entry in entries), default=0) + 1)
    for entry in entries:
        keys[str(next(fresh)) if entry.map_key in keys else entry.map_key] = None
    return list(keys)


def card_ids(entries: Sequence[Entry], notices: NoticeCollector, *, numbers_only: bool) -> list[int | str]:
    """SillyTavern files a card's entries by id, as it does a World Info's by key."""
    ranking = _ranking([entry.map_key for entry in entries])
    ids = [entry.uid for entry in entries]
    if numbers_only:
        ids = [_natural(uid) if isinstance(uid, str) else uid for uid in ids]
    is_allowed = not numbers_only or all(isinstance(uid, int) for uid in ids)
    if is_allowed and len(set(map(str, ids))) == len(ids) and _ranking(ids) == ranking:
        return ids
    for rank, index in enumerate(ranking):
        ids[index] = rank
    notices.info(
        "Entries were renumbered, so that each has a number and entries with equal order keep their ranking.",
        *(entry.label for entry, uid in zip(entries, ids, strict=True) if uid != entry.uid),
    )
    return ids


def _ranking(keys: Sequence[object]) -> list[int]:
    indexes = [as_index(key) for key in keys]
    return sorted(range(len(keys)), key=lambda at: (indexes[at] is None, indexes[at] or 0))
