"""The two entries' titles, by which they are found again, and the arcs' numbers."""

import re
from collections.abc import Collection, Iterable

from studio.continuity.ledger import folded
from studio.lore import fields
from studio.lore.entry import Entry

_TYPED_NUMBER = re.compile(r"arc\s*#?(\d{1,6})(?![^\W_]|\.\d)[\s:：.,)\-–—]*", re.IGNORECASE)


def state_title(name: str) -> str:
    return f"{name} — Established State (cumulative, always-on)"


def log_title(name: str, number: int, title: str) -> str:
    return f"{name} Arc {number} — {title} (event log, selective)"


def state_owner(entry: Entry) -> str | None:
    """Returns the whole name, folded, if this is a state entry."""
    found = re.match(r"(.+?) ?[-–—:]+ ?established state\b", folded(entry.get(fields.TITLE)))
    return found[1] if found else None


def find_state(entries: Iterable[Entry], name: str) -> Entry | None:
    own = (entry for entry in entries if state_owner(entry) == folded(name))
    return min(own, key=lambda entry: entry.get(fields.DISABLED), default=None)


def find_logs(entries: Iterable[Entry], name: str) -> list[tuple[int, Entry]]:
    pattern = re.compile(rf"{re.escape(folded(name))} (?:[-–—] )?arc #?(\d{{1,6}})\b")
    return [
        (int(found[1]), entry)
        for entry in entries
        if (found := pattern.match(folded(entry.get(fields.TITLE))))
    ]


def split_title(typed: str) -> tuple[int | None, str]:
    """“Arc 2: The flood” is number 2 and “The flood”. “Arc Lamp” is only a title."""
    typed = " ".join(typed.split())
    found = _TYPED_NUMBER.match(typed)
    return (int(found[1]), typed[found.end() :]) if found else (None, typed)


def free_number(wanted: int | None, taken: Collection[int]) -> int:
    return max(taken, default=0) + 1 if wanted is None or wanted in taken else wanted
