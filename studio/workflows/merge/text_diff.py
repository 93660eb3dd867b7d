"""How two states of an entry, a card or a book differ, in words."""

import json
import re
from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum, auto
from typing import Any

from studio.common.words import UNSPACED_RANGES
from studio.lore import fields
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject

# Marks, joiners and skin tones stay with their character.
_CLINGING = "\u0300-\u036f\u0900-\u0963\u0e31\u0e34-\u0e3a\u0e47-\u0e4e\ufe0f\U0001f3fb-\U0001f3ff"
_WORD = rf"(?s)(?:[^\W{UNSPACED_RANGES}][{_CLINGING}]*)+|\s+|.(?:[{_CLINGING}]|\u200d.)*"
_WORDY = (Kind.TEXT, Kind.KEYS)
_MOST_COMPARISONS = 400_000_000  # the matcher takes a bit of memory for each


class DiffMark(Enum):
    SAME = auto()
    DELETED = auto()
    INSERTED = auto()


Run = tuple[DiffMark, str]


@dataclass(frozen=True)
class FieldChange:
    label: str
    before: str
    after: str
    is_prose: bool = False  # worth comparing word by word


def word_diff(before: str, after: str) -> list[Run]:
    """Runs that give `before` without the insertions, and `after` without the deletions."""
    from rapidfuzz.distance import Indel

    old, new = re.findall(_WORD, before), re.findall(_WORD, after)
    if len(old) * len(new) > _MOST_COMPARISONS:
        old, new = (re.findall(r"[^\n.。]*[\n.。]|[^\n.。]+", text) for text in (before, after))
    runs: list[Run] = []
    deleted = inserted = ""
    steps = Indel.opcodes(old, new)
    for number, step in enumerate(steps, 1):
        went, came = (
            "".join(old[step.src_start : step.src_end]),
            "".join(new[step.dest_start : step.dest_end]),
        )
        # A lone space between two changes would chop a rewritten phrase into confetti.
        if step.tag != "equal" or (went == " " and 1 < number < len(steps)):
            deleted, inserted = deleted + went, inserted + came
        else:
            if deleted.endswith(" ") and inserted.endswith(" "):
                deleted, inserted, went = deleted[:-1], inserted[:-1], f" {went}"
            runs += [(DiffMark.DELETED, deleted), (DiffMark.INSERTED, inserted), (DiffMark.SAME, went)]
            deleted = inserted = ""
    return [run for run in (*runs, (DiffMark.DELETED, deleted), (DiffMark.INSERTED, inserted)) if run[1]]


def changed_fields(before: JsonObject, after: JsonObject) -> list[Field[Any]]:
    """Returns the fields that read differently. An absent field equals its default."""
    if before == after:
        return []
    return [
        field
        for field in (*fields.ENTRY_FIELDS, fields.PRIORITY, fields.NOTES)
        if before.get(field.name) != after.get(field.name)
        and field is not fields.ADD_MEMO  # cards have no place for it, and it does nothing
        and meaning_of(field, before) != meaning_of(field, after)
    ]


def entry_changes(before: JsonObject | None, after: JsonObject | None) -> list[FieldChange]:
    """None stands for no entry. The text is always there, last, to show which entry this is."""
    if before is None or after is None:
        present = before or after or {}
        shown = [f for f in fields.ENTRY_FIELDS if f.read(present) not in (f.default, f.missing)]
    else:
        shown = changed_fields(before, after)
    shown = [field for field in shown if field not in (fields.CONTENT, fields.ADD_MEMO)]
    return [
        FieldChange(field.label, _spoken(field, before), _spoken(field, after), field.kind in _WORDY)
        for field in (*shown, fields.CONTENT)
    ]


def loose_changes(before: JsonObject, after: JsonObject) -> Iterator[FieldChange]:
    """Compares the values of cards and books, which have no declared fields."""
    for name in dict.fromkeys([*after, *before]):
        old, new = before.get(name), after.get(name)
        if old != new and (old or new or 0 in (old, new)):
            is_prose = isinstance(old, str | list | dict) or isinstance(new, str | list | dict)
            yield FieldChange(name.replace("_", " ").capitalize(), _plain(old), _plain(new), is_prose)


def meaning_of(field: Field[Any], values: JsonObject) -> object:
    value = field.read(values)
    if field.kind is Kind.CHARACTER_FILTER:
        return value if value and (value.get("names") or value.get("tags")) else None
    return value or None if field in (fields.STICKY, fields.COOLDOWN, fields.DELAY) else value


def _spoken(field: Field[Any], values: JsonObject | None) -> str:
    if values is None:
        return ""
    value = field.read(values)
    if value is None:
        return field.none_label
    if field.kind in (Kind.KEYS, Kind.CHOICES):
        return ", ".join(map(str, value))
    return dict(field.choices).get(value, str(value)) if field.kind is Kind.CHOICE else _plain(value)


def _plain(value: object) -> str:
    if isinstance(value, bool):
        return "Yes" if value else "No"
    if isinstance(value, list):
        return "\n".join(map(_plain, value))
    return "" if value is None else value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
