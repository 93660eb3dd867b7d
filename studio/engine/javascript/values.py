"""JavaScript's ways with values, where they differ from Python's."""

import json
import math
import re
import sys
from collections.abc import Callable, Iterable, Mapping
from decimal import Decimal
from operator import itemgetter
from typing import TypeVar

from studio.common.words import JAVASCRIPT_SPACES
from studio.lore.record import JsonObject

T = TypeVar("T")

WHITE_SPACE = JAVASCRIPT_SPACES
SURROGATE = re.compile("[\ud800-\udfff]")
_ASTRAL = re.compile("[\U00010000-\U0010ffff]")
_DECIMAL = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?|[+-]?Infinity")
_OTHER_BASE = re.compile(r"0x[0-9a-f]{1,99}|0o[0-7]{1,99}|0b[01]{1,99}", re.IGNORECASE | re.ASCII)
_ARRAY_INDEX = re.compile(r"0|[1-9][0-9]{0,9}")
_ARRAY_LIMIT = 2**32 - 1


def trim(text: str) -> str:
    return text.strip(WHITE_SPACE)


def to_number(value: object) -> float:
    if isinstance(value, int | float):
        return (
            float(Decimal(value)) if abs(value) > sys.float_info.max else +value
        )  # Python's ints have no end
    text = "" if value is None else trim(to_text(value))
    if not text:
        return 0
    if _DECIMAL.fullmatch(text):
        return float(text)
    return float(int(text, 0)) if _OTHER_BASE.fullmatch(text) else math.nan


def to_text(value: object) -> str:
    match value:
        case str():
            return value
        case None:
            return "null"
        case bool():
            return str(value).lower()
        case float():
            return _number_text(value)
        case int():
            return str(value)
        case list():
            return ",".join("" if item is None else to_text(item) for item in value)
    return "[object Object]"


def _number_text(number: float) -> str:
    if not math.isfinite(number):
        return str(Decimal(number))
    digits = Decimal(repr(number or 0.0)).normalize()
    return f"{digits:f}" if -7 < digits.adjusted() < 21 else f"{digits:e}"


def to_json(value: object) -> str:
    """Writes a value as `JSON.stringify` does."""
    match value:
        case Mapping():
            members = in_property_order(value.items(), itemgetter(0))
            return "{" + ",".join(f"{to_json(name)}:{to_json(each)}" for name, each in members) + "}"
        case list() | tuple():
            return f"[{','.join(map(to_json, value))}]"
        case str():
            text = json.dumps(value, ensure_ascii=False)
            return SURROGATE.sub(lambda match: f"\\u{ord(match[0]):x}", text)
    return "null" if isinstance(value, float) and not math.isfinite(value) else to_text(value)


def in_property_order(items: Iterable[T], name_of: Callable[[T], str]) -> list[T]:
    """Sorts as an object lists its properties: whole numbers ascending, then the rest as they came."""

    def place(item: T) -> int:
        name = name_of(item)
        return min(int(name), _ARRAY_LIMIT) if _ARRAY_INDEX.fullmatch(name) else _ARRAY_LIMIT

    return sorted(items, key=place)


def to_units(text: str) -> str:
    """Returns a text with one character for each UTF-16 unit."""
    return text if text.isascii() else _ASTRAL.sub(_surrogate_pair, text)


def code_point_span(text: str, start: int, end: int) -> tuple[int, int]:
    """Converts a span of UTF-16 units to code points, widened to whole characters."""
    for astral in _ASTRAL.finditer(text):
        if astral.start() >= end:
            break
        start -= astral.start() < start
        end -= astral.start() + 1 < end
    return start, end


def _surrogate_pair(match: re.Match[str]) -> str:
    high, low = divmod(ord(match[0]) - 0x10000, 0x400)
    return chr(0xD800 + high) + chr(0xDC00 + low)


def key_texts(values: JsonObject, name: str) -> list[str]:
    keys = values.get(name)
    if not isinstance(keys, list | tuple):
        return []
    return [key if type(key) is str else to_text(key or "") for key in keys]
