"""Where a key matched, and the sentences that every host's explanations share."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, NamedTuple, Protocol, TypeVar

from studio.common.english import counted, listed, quoted
from studio.engine.keys import Span
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.results import Mark
from studio.lore import fields
from studio.lore.fields import Logic

E = TypeVar("E", bound=LoadedEntry)

MOST_MARKS = 100  # for one key
_LONGEST_CHAIN = 8


class MatchLocation(NamedTuple):
    words: str  # what matched, in quotation marks
    where: str  # such as "in message 3"
    text: str = ""
    span: Span = (0, 0)  # of that text
    feeder: Any = None  # the host's loaded entry, if the match is in an entry's text
    key: str = ""  # which one matched, where several were sought

    def __str__(self) -> str:
        return f"{self.words} {self.where}"

    def as_cause(self) -> str:
        return f"Through {self.feeder.label} ({self.words})" if self.feeder else str(self)


class ScannedText(Protocol):
    """The text in which a host sought an entry's keys."""

    def locate(self, key: Any) -> MatchLocation | None:
        """Finds the key's first match. The chat comes before other entries."""

    def marks(self, keys: Iterable[Any]) -> tuple[Mark, ...]:
        """Finds every match in a message, newest message first."""


def in_pass(cause: str, number: int) -> str:
    """Passes are numbered from 0, and the first goes without saying."""
    return f"{cause}, pass {number + 1}" if number else cause


def cut_by(over: float, behind: LoadedEntry | None) -> str:
    """`behind` is the last entry that fitted, if any did."""
    tokens = counted(over, "token")
    return f"Cut: {tokens} over, behind {behind.label}" if behind else f"Cut: {tokens} over"


def chain_of(item: E, cause_of: Callable[[E], MatchLocation | None]) -> Iterator[E]:
    """Yields the entries through whose texts an entry fired, nearest first."""
    seen = set()
    while (cause := cause_of(item)) and cause.feeder and cause.feeder not in seen:
        seen.add(item := cause.feeder)
        yield item


def chain_names(item: LoadedEntry, chain: Sequence[LoadedEntry]) -> str:
    names = [each.label for each in (*reversed(chain), item)]
    if len(names) > _LONGEST_CHAIN:
        names[2 : 3 - _LONGEST_CHAIN] = ["…"]
    return " → ".join(names)


def secondary_sentence(item: LoadedEntry, matches: Sequence[bool], locate: Callable[[Any], object]) -> str:
    """Says why an entry's secondary keys did not hold, given which of them matched."""
    pairs = list(zip(item.secondary, matches, strict=True))
    found = [key for key, matched in pairs if key and matched]
    missing = [quoted(key.text if key else "") for key, matched in pairs if not matched]
    if item.logic in (Logic.AND_ANY, Logic.AND_ALL):
        return f"Also needs {listed(missing, 'or' if item.logic == Logic.AND_ANY else 'and')}"
    if item.logic == Logic.NOT_ANY:
        return f"Blocked by {locate(found[0]) or quoted(found[0].text)}"
    return f"Blocked by {listed([quoted(key.text) for key in found])}{' together' * (len(found) > 1)}"


def unused_secondary_notes(item: LoadedEntry) -> Iterator[str]:
    if item.entry.get(fields.SECONDARY_KEYS) and not item.entry.get(fields.SELECTIVE):
        yield f"Its secondary keys are ignored, because “{fields.SELECTIVE.label}” is off."
