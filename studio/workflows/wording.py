"""Names and labels that both fronts use."""

from collections.abc import Iterable
from itertools import count

from studio.lore import fields
from studio.lore.entry import Entry


def token_figure(tokens: int, *, estimated: bool) -> str:
    return f"{'≈' if estimated else ''}{tokens:,}"


class UnusedNames:
    """Hands out names that differ in more than letter case: “Mill”, then “Mill (2)”."""

    def __init__(self, taken: Iterable[str] = ()) -> None:
        self._taken = {name.casefold() for name in taken}
        self._numbers: dict[str, count[int]] = {}

    def take(self, wanted: str) -> str:
        numbers = self._numbers.setdefault(wanted.casefold(), count(1))
        candidates = (wanted if number == 1 else f"{wanted} ({number})" for number in numbers)
        name = next(name for name in candidates if name.casefold() not in self._taken)
        self._taken.add(name.casefold())
        return name


def unused_name(wanted: str, taken: Iterable[str]) -> str:
    return UnusedNames(taken).take(wanted)


def trigger_of(entry: Entry) -> str:
    if entry.get(fields.CONSTANT):
        return "always"
    return ", ".join(key for key in entry.get(fields.KEYS) if key) or "no keys"
