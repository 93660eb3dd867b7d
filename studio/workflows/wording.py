"""Small pieces of English that both fronts use."""

import re
from collections.abc import Iterable
from itertools import count

from studio.lore import fields
from studio.lore.entry import Entry


def counted(number: int, one: str, many: str = "") -> str:
    many = many or re.sub(r"(?<=[^aeiou])y$", "ie", one) + "s"
    return f"{number:,} {one if number == 1 else many}"


def token_figure(tokens: int, *, estimated: bool) -> str:
    return f"{'≈' if estimated else ''}{tokens:,}"


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    names = {name.casefold() for name in taken}
    candidates = (wanted if number == 1 else f"{wanted} ({number})" for number in count(1))
    return next(name for name in candidates if name.casefold() not in names)


def one_line(text: str, most: int = 200) -> str:
    line = " ".join(text[: most * 4].split())
    return line if len(line) <= most else f"{line[: most - 1]}…"


def trigger_of(entry: Entry) -> str:
    if entry.get(fields.CONSTANT):
        return "always"
    return ", ".join(key for key in entry.get(fields.KEYS) if key) or "no keys"
