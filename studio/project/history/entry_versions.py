"""Earlier versions of entries and cards. They stay on disk until someone asks.

A row holds what one edit replaced: the old value of each field that it changed. An edit of one record has a
row under that record's id; a bulk edit shares rows, which spares it thousands of index updates. Of a record's
own rows only the newest with text holds all of it, and each older one says how it differs from the next.
"""

import json
import time
import zlib
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from studio.lore import fields
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject
from studio.project.database import reading
from studio.project.tables import HISTORY

PAUSE_SECONDS = 10  # what stood this long is a version
LONGEST_BURST_SECONDS = 300
NOTABLE_LOSS = 20  # characters; erasing this many keeps them, however fresh they are
_SHORTEST_WHOLE = 3
SHARED_ROW_SIZE = 500
_TEXT = fields.CONTENT.name
_ABSENT = object()

Versioned = Entry | Card
Step = tuple[Versioned, Versioned]  # before and after
# "was": old values by field; "unset": fields that were absent; "splice": start, end and text, laid over the
# next newer text.
Delta = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Version:
    values: JsonObject
    # Of the edit that made it. The earliest version has none.
    at: float | None = None
    label: str = ""
    from_file: bool = False


@dataclass
class _Burst:
    key: Hashable
    names: set[str]  # the fields whose old values are stored
    began: float
    last: float
    fullest: Sequence[Versioned] = ()  # as they stood after the last typed character, unless that is stored


class VersionWriter:
    """Decides which states are worth keeping."""

    def __init__(self) -> None:
        self._burst: _Burst | None = None

    def end_burst(self) -> None:
        self._burst = None

    def write(
        self, db: sa.Connection, steps: Sequence[Step], label: str, key: Hashable | None, *, from_file: bool
    ) -> None:
        now, burst = time.time(), self._burst
        self._burst = None
        if not (deltas := _deltas(steps)):
            return
        names = {name for each in deltas.values() for name in (*each["was"], *each.get("unset", ()))}
        afters = [after for _, after in steps]
        if burst is None or not _goes_on(burst, key, names, now):
            _store(db, deltas, now, label, from_file)
            burst = _Burst(key, names, now, now)
        elif burst.fullest and _loses_text(burst.fullest[0], afters[0], names):
            _store(db, _deltas(zip(burst.fullest, afters, strict=False)), now, label, from_file)
            burst = _Burst(key, names, now, now)
        if any(added for _, _, added in _text_changes(*steps[0], names)):
            burst.fullest = afters
        burst.last, self._burst = now, burst


def read_versions(path: Path, record: Versioned) -> list[Version]:
    """Reads the versions, starting with the record as it is now. It can run on any thread."""
    with reading(path) as db:
        return versions_of(db, record)


def versions_of(db: sa.Connection, record: Versioned) -> list[Version]:
    versions: list[Version] = []
    for _, version in walk_back(db, [record]):
        if versions and versions[-1].values == version.values:  # typed, and deleted again
            versions.pop()
        versions.append(version)
    return versions


def walk_back(db: sa.Connection, records: Sequence[Versioned]) -> Iterator[tuple[str, Version]]:
    """Yields every version of these records, with its record's id, the newest first."""
    values = {record.id: record.values for record in records}
    texts: dict[str, str] = {}
    for row in db.execute(_rows_of(values.keys()).order_by(HISTORY.c.id.desc())):
        ids = [row.record_id] if row.record_id else json.loads(row.members)
        for record_id, delta in zip(ids, _unpacked(row.data), strict=True):
            if record_id not in values:
                continue
            yield record_id, Version(values[record_id], row.at, row.label, row.from_file)
            if "splice" in delta:
                start, end, text = delta["splice"]
                delta["was"][_TEXT] = texts[record_id][:start] + text + texts[record_id][end:]
            if row.has_text:
                texts[record_id] = delta["was"][_TEXT]
            older = values[record_id] = {**values[record_id], **delta["was"]}
            for name in delta.get("unset", ()):
                older.pop(name, None)
    for record_id, earliest in values.items():
        yield record_id, Version(earliest)


def forget_versions(db: sa.Connection, record_ids: Set[str]) -> None:
    for row in db.execute(_rows_of(record_ids)).all():
        ids = [row.record_id] if row.record_id else json.loads(row.members)
        if set(ids) <= record_ids:
            db.execute(HISTORY.delete().where(HISTORY.c.id == row.id))
        elif not record_ids.isdisjoint(ids):
            pairs = zip(ids, _unpacked(row.data), strict=True)
            kept = {key: delta for key, delta in pairs if key not in record_ids}
            db.execute(HISTORY.update().where(HISTORY.c.id == row.id), _shared_row(kept))


def _rows_of(record_ids: Set[str]) -> sa.Select[Any]:
    listed = sa.func.json_each(json.dumps(list(record_ids))).table_valued("value")
    is_shared: sa.ColumnElement[bool] = HISTORY.c.record_id.is_(None)
    if len(record_ids) == 1:
        is_shared &= sa.func.instr(HISTORY.c.members, json.dumps(*record_ids)) > 0
    return HISTORY.select().where(HISTORY.c.record_id.in_(sa.select(listed.c.value)) | is_shared)


def _goes_on(burst: _Burst, key: Hashable | None, names: set[str], now: float) -> bool:
    is_soon = 0 <= now - burst.last < PAUSE_SECONDS and now - burst.began < LONGEST_BURST_SECONDS
    return is_soon and key is not None and key == burst.key and names <= burst.names


def _loses_text(before: Versioned, after: Versioned, names: set[str]) -> bool:
    changes = _text_changes(before, after, names)
    return any(lost >= NOTABLE_LOSS or lost == length >= _SHORTEST_WHOLE for length, lost, _ in changes)


def _text_changes(before: Versioned, after: Versioned, names: set[str]) -> Iterator[tuple[int, int, int]]:
    """Yields each text's old length, and how many characters went and came."""
    for name in names:
        old, new = before.values.get(name) or "", after.values.get(name) or ""
        if isinstance(old, str) and isinstance(new, str):
            start, end, added = _splice(old, new)
            yield len(old), end - start, len(added)


def _splice(source: str, wanted: str) -> tuple[int, int, str]:
    """Returns what to put in place of `source[start:end]` to get `wanted`."""
    start = _shared_start(source, wanted)
    shared_end = _shared_start(source[start:][::-1], wanted[start:][::-1])
    return start, len(source) - shared_end, wanted[start : len(wanted) - shared_end]


def _shared_start(one: str, other: str) -> int:
    """Searches by halving, because it runs on every keystroke and a loop would be felt."""
    low, high = 0, min(len(one), len(other))
    while low < high:
        middle = (low + high + 1) // 2
        low, high = (middle, high) if one[low:middle] == other[low:middle] else (low, middle - 1)
    return low


def _deltas(steps: Iterable[Step]) -> dict[str, Delta]:
    deltas = {}
    for before, after in steps:
        old, new = before.values, after.values
        delta: Delta = {"was": {name: was for name, was in old.items() if new.get(name, _ABSENT) != was}}
        if (delta["was"] or len(old) != len(new)) and old.keys() != new.keys():
            delta["unset"] = [name for name in new if name not in old]
        if any(delta.values()):
            deltas[after.id] = delta
    return deltas


def _store(db: sa.Connection, deltas: Mapping[str, Delta], at: float, label: str, from_file: bool) -> None:
    insert = HISTORY.insert().values(at=at, label=label, from_file=from_file, has_text=False)
    items = list(deltas.items())
    if len(items) == 1:
        ((record_id, delta),) = items
        has_text = isinstance(text := delta["was"].get(_TEXT), str)
        if has_text:
            _shorten_last_text(db, record_id, text)
        db.execute(insert.values(record_id=record_id, has_text=has_text, data=_packed([delta])))
    elif items:
        starts = range(0, len(items), SHARED_ROW_SIZE)
        db.execute(insert, [_shared_row(dict(items[at : at + SHARED_ROW_SIZE])) for at in starts])


def _shorten_last_text(db: sa.Connection, record_id: str, newer: str) -> None:
    with_text = HISTORY.select().where(HISTORY.c.record_id == record_id, HISTORY.c.has_text)
    if row := db.execute(with_text.order_by(HISTORY.c.id.desc()).limit(1)).first():
        (delta,) = _unpacked(row.data)
        delta["splice"] = _splice(newer, delta["was"].pop(_TEXT))
        db.execute(HISTORY.update().where(HISTORY.c.id == row.id), {"data": _packed([delta])})


def _shared_row(deltas: Mapping[str, Delta]) -> dict[str, Any]:
    return {"members": json.dumps(list(deltas), separators=(",", ":")), "data": _packed([*deltas.values()])}


def _packed(deltas: list[Delta]) -> bytes:
    return zlib.compress(json.dumps(deltas, separators=(",", ":")).encode("ascii"), 1)


def _unpacked(data: bytes) -> list[Delta]:
    deltas: list[Delta] = json.loads(zlib.decompress(data))
    return deltas
