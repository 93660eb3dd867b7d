"""Turns whatever a file holds for a field into a value of the field's kind."""

import json
import math
import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

from studio.formats.io.json_text import json_inside
from studio.lore import fields
from studio.lore.field import Field, Kind
from studio.lore.keys import split_keys


class Cleaned(NamedTuple):
    value: Any
    remark: str = ""  # a sentence on what was odd, with {name} for the field's name
    repaired: bool = False  # SillyTavern would read the original differently, so it must be replaced
    is_default: bool = False  # nothing could be made of the original


_NUMBER = re.compile(r"[-+]?(\d{1,300}\.?\d*|\.\d+)(e[-+]?\d{1,2})?", re.ASCII | re.IGNORECASE)
_TRUTH = {
    "true": True,
    "yes": True,
    "on": True,
    "1": True,
    "false": False,
    "no": False,
    "off": False,
    "0": False,
}
# SillyTavern only calculates with these, so a number in quotes does no harm.
_COERCED = (fields.ORDER, fields.PROBABILITY, fields.STICKY, fields.COOLDOWN, fields.DELAY)
_TIMERS = (fields.STICKY, fields.COOLDOWN, fields.DELAY)
_WORDS: dict[Field[Any], dict[str, int]] = {
    fields.POSITION: {
        "beforechar": 0, "before": 0, "afterchar": 1, "after": 1, "antop": 2, "beforean": 2, "anbottom": 3,
        "afteran": 3, "atdepth": 4, "emtop": 5, "embottom": 6, "outlet": 7,
    },
    fields.LOGIC: {"andany": 0, "notall": 1, "notany": 2, "andall": 3},
    fields.ROLE: {"system": 0, "user": 1, "assistant": 2},
}  # fmt: skip
_PLAIN_TYPES: dict[Kind, type] = {Kind.LINE: str, Kind.TEXT: str, Kind.SWITCH: bool, Kind.OVERRIDE: bool}
_EVERYDAY_NUMBERS = range(-(10**9), 10**9)


def plain_type(field: Field[Any]) -> type | None:
    """Returns the type whose every value is clean for this field, if there is one."""
    return _PLAIN_TYPES.get(field.kind)


def plain_numbers(field: Field[Any]) -> Container[int]:
    """Returns the whole numbers that are clean for this field, and so need not pass through `clean`."""
    if field.kind in (Kind.NUMBER, Kind.OPTIONAL_NUMBER, Kind.LEVEL):
        return _EVERYDAY_NUMBERS
    return {value for value, _ in field.choices if isinstance(value, int)}


def clean(field: Field[Any], raw: Any) -> Cleaned:
    """`raw` is anything but None."""
    return _CLEANERS[field.kind](field, raw)


def as_switch(raw: Any, *, unsaid: bool = False) -> bool:
    """Reads a value that is no field of an entry. `unsaid` also stands for nonsense."""
    like = fields.SELECTIVE if unsaid else fields.CONSTANT  # any switch with that default
    return unsaid if raw is None else bool(_switch(like, raw).value)


def as_text(raw: Any) -> str:
    return "" if raw is None else str(_text(fields.CONTENT, raw).value)


def as_texts(raw: Any) -> list[str]:
    return list(_keys(fields.KEYS, raw).value)


def is_number(value: Any) -> bool:
    return type(value) in (int, float) and abs(value) < 1e308


def _unusable(field: Field[Any], raw: Any) -> Cleaned:
    remark = (
        "“{name}” was empty and was given its default."
        if raw == ""
        else "“{name}” had an unusable value and was given its default."
    )
    return Cleaned(field.default, remark, repaired=True, is_default=True)


def _number_in(raw: Any) -> float | None:
    if is_number(raw):
        return raw  # type: ignore[no-any-return]
    if isinstance(raw, str) and _NUMBER.fullmatch(text := raw.strip()):
        number = float(text)
        if math.isfinite(number):
            return int(number) if number.is_integer() else number
    return None


def _spelled(raw: Any) -> str | None:
    if isinstance(raw, str):
        return raw
    return str(raw).lower() if isinstance(raw, int | float) else None


def _text(field: Field[Any], raw: Any) -> Cleaned:
    if isinstance(raw, str):
        return Cleaned(raw)
    if isinstance(raw, list) and None not in (parts := [_spelled(part) for part in raw]):
        joined = ("\n" if field.kind is Kind.TEXT else ", ").join(filter(None, parts))
        return Cleaned(joined, "“{name}” was a list and was joined into one text.", repaired=True)
    if isinstance(raw, dict | list):
        return Cleaned(
            json.dumps(raw, ensure_ascii=False),
            "“{name}” was not text and was changed to text.",
            repaired=True,
        )
    if raw is False:
        return Cleaned("", "“{name}” was false and was read as empty.")
    return Cleaned(
        _spelled(raw), "“{name}” was not in quotes and was read as text.", repaired=field is not fields.TITLE
    )


def _keys(field: Field[Any], raw: Any) -> Cleaned:
    listed = json_inside(raw)
    if isinstance(listed, list) and all(isinstance(key, str) for key in listed):
        return Cleaned(listed, "“{name}” was a list in quotes and was read as a list.", repaired=True)
    if isinstance(raw, str):
        keys = split_keys(raw)
        return (
            Cleaned(keys, "“{name}” was one text and was split at its commas.", repaired=True)
            if keys
            else Cleaned([])
        )
    if isinstance(raw, list) and all(type(key) is str for key in raw):
        return Cleaned(raw)
    items = list(raw.values()) if isinstance(raw, dict) else raw if isinstance(raw, list) else [raw]
    flat = [key for item in items for key in (item if isinstance(item, list) else [item])]
    keys = [text for key in flat if (text := _spelled(key)) is not None]
    if any(isinstance(key, dict | list) for key in flat):
        return Cleaned(
            keys, "“{name}” had objects or lists in place of texts, which were left out.", repaired=True
        )
    return Cleaned(keys, "“{name}” was not a list of texts and was made one.", repaired=True)


def _switch(field: Field[Any], raw: Any) -> Cleaned:
    if isinstance(raw, bool):
        return Cleaned(raw)
    if is_number(raw) and raw in (0, 1):
        return Cleaned(bool(raw))
    if raw == "" and field.kind is Kind.SWITCH:
        return Cleaned(False, "“{name}” was empty and was read as false.")
    truth = bool(raw) if is_number(raw) else _TRUTH.get(raw.strip().lower()) if isinstance(raw, str) else None
    if truth is None:
        return _unusable(field, raw)
    return Cleaned(truth, "“{name}” was not true or false and was read as what it says.", repaired=True)


def _number(field: Field[Any], raw: Any) -> Cleaned:
    if is_number(raw):
        return Cleaned(raw)
    if (number := _number_in(raw)) is not None:
        return Cleaned(number, "“{name}” was a number in quotes.", repaired=field not in _COERCED)
    if field in _TIMERS and (raw == "" or raw is False):
        return Cleaned(None, "“{name}” was empty and was read as off.")
    return _unusable(field, raw)


def _level(field: Field[Any], raw: Any) -> Cleaned:
    if isinstance(raw, bool) or is_number(raw):
        return Cleaned(raw)
    return _switch(field, raw) if _number_in(raw) is None else _number(field, raw)


def _choice(field: Field[Any], raw: Any) -> Cleaned:
    number = _number_in(raw)
    if number is None and isinstance(raw, str):
        number = _WORDS.get(field, {}).get(re.sub("[^a-z]", "", raw.lower()))
    if number is None or all(number != value for value, _ in field.choices):
        return _unusable(field, raw)
    if isinstance(raw, str):
        return Cleaned(int(number), "“{name}” was text and was given its number.", repaired=True)
    return Cleaned(int(number))


def _choices(field: Field[Any], raw: Any) -> Cleaned:
    named = _keys(field, raw)
    known = [name for name in named.value if any(name == value for value, _ in field.choices)]
    if len(known) == len(named.value):
        return named
    # With one known name left, the others make no difference.
    return Cleaned(
        known, "“{name}” had unknown names, which were ignored.", repaired=named.repaired or not known
    )


def _character_filter(field: Field[Any], raw: Any) -> Cleaned:
    if not isinstance(raw, dict):
        return _unusable(field, raw) if raw else Cleaned(None)
    parts = {
        "isExclude": _switch(fields.CONSTANT, raw.get("isExclude") or False),
        "names": _keys(field, raw.get("names") or []),
        "tags": _keys(field, raw.get("tags") or []),
    }
    repaired = any(part.repaired for part in parts.values())
    value = {name: part.value for name, part in parts.items()}
    if value == raw and isinstance(raw["isExclude"], bool):
        return Cleaned(raw)
    return Cleaned(value, "“{name}” was not valid and was repaired." if repaired else "", repaired)


_CLEANERS: dict[Kind, Callable[[Field[Any], Any], Cleaned]] = {
    Kind.LINE: _text,
    Kind.TEXT: _text,
    Kind.KEYS: _keys,
    Kind.SWITCH: _switch,
    Kind.OVERRIDE: _switch,
    Kind.NUMBER: _number,
    Kind.OPTIONAL_NUMBER: _number,
    Kind.LEVEL: _level,
    Kind.CHOICE: _choice,
    Kind.CHOICES: _choices,
    Kind.CHARACTER_FILTER: _character_filter,
}
