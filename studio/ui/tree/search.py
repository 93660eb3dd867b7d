"""Which entries the tree shows."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from enum import Enum

from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.keys import looks_like_regex

KEY_PREFIX = "key:"
BY_TEXT = 2  # the lowest rank


class Filter(Enum):
    ON = "Switched on"
    OFF = "Switched off"
    CONSTANT = "Marked constant"
    KEYED = "Keyed"
    NO_KEYS = "No keys"
    REGEX = "With a regex key"
    TIMED = "With a timer or a chance"
    GROUPED = "In a group"
    PROBLEMS = "With a problem"


def _is_timed(entry: Entry) -> bool:
    rolls = entry.get(fields.USE_PROBABILITY) and entry.get(fields.PROBABILITY) != fields.PROBABILITY.default
    return rolls or any(entry.get(timer) for timer in (fields.STICKY, fields.COOLDOWN, fields.DELAY))


_TESTS: dict[Filter, Callable[[Lorebook, Entry], object]] = {
    Filter.ON: Lorebook.is_on,
    Filter.OFF: lambda lorebook, entry: not lorebook.is_on(entry),
    Filter.CONSTANT: lambda _, entry: entry.get(fields.CONSTANT),
    Filter.KEYED: lambda _, entry: any(entry.get(fields.KEYS)) and not entry.get(fields.CONSTANT),
    Filter.NO_KEYS: lambda _, entry: not any(entry.get(fields.KEYS)),
    Filter.REGEX: lambda _, entry: any(map(looks_like_regex, _keys(entry))),
    Filter.TIMED: lambda _, entry: _is_timed(entry),
    Filter.GROUPED: lambda _, entry: entry.get(fields.GROUP),
}


@dataclass(frozen=True)
class Search:
    """An entry must pass every filter. The words may all be in it, or all in one name above it."""

    words: tuple[str, ...] = ()
    key_words: tuple[str, ...] = ()
    filters: frozenset[Filter] = frozenset()
    troubled: Collection[str] = ()  # ids of the entries with problems

    @classmethod
    def parse(cls, text: str, filters: frozenset[Filter], troubled: Collection[str]) -> "Search":
        typed = text.casefold().split()
        in_keys = (word.removeprefix(KEY_PREFIX) for word in typed if word.startswith(KEY_PREFIX))
        words = tuple(word for word in typed if not word.startswith(KEY_PREFIX))
        return cls(words, tuple(in_keys), filters, frozenset(troubled) if Filter.PROBLEMS in filters else ())

    def __bool__(self) -> bool:
        return bool(self.words or self.key_words or self.filters)

    def below(self, name: str) -> "Search":
        """Returns what is left to ask of the entries in something of this name."""
        return replace(self, words=()) if all(word in name.casefold() for word in self.words) else self

    def rank(self, title: str) -> int:
        """Returns 0 for the very title, 1 for one that has all the words, and 2 for any other."""
        if not all(map(title.__contains__, self.words)):
            return BY_TEXT
        return 0 if tuple(title.split()) == self.words else 1

    @property
    def asks_beyond_words(self) -> bool:
        return bool(self.filters or self.key_words)

    def admits(self, lorebook: Lorebook, entry: Entry) -> bool:
        """Tells whether the entry passes the filters and has the keys asked for."""
        for each in self.filters:
            if not (entry.id in self.troubled if each is Filter.PROBLEMS else _TESTS[each](lorebook, entry)):
                return False
        keys = "\n".join(_keys(entry)).casefold()
        return all(map(keys.__contains__, self.key_words))


def searchable_text(entry: Entry) -> str:
    texts = [entry.get(fields.TITLE), *_keys(entry), entry.get(fields.CONTENT), entry.get(fields.NOTES)]
    return "\n".join(texts).casefold()


def _keys(entry: Entry) -> list[str]:
    return entry.get(fields.KEYS) + entry.get(fields.SECONDARY_KEYS)
