"""Finds again, for an explanation, where a key matched."""

from collections.abc import Iterable, Sequence
from itertools import islice
from typing import NamedTuple

from studio.common.english import quoted, shortened
from studio.engine.results import Mark
from studio.formats.terva.entry import FILE_NAME
from studio.hosts.terva.keys import Key
from studio.hosts.terva.loaded_lore import LoadedEntry
from studio.hosts.terva.scan import ChatText

_MOST_MARKS = 100  # for one key in one message


def name_of(rule: LoadedEntry) -> str:
    """A lore file without a name goes by its path, as in terva."""
    is_nameless_file = FILE_NAME in rule.entry.values and not rule.lore.name
    return shortened(rule.name if is_nameless_file else rule.entry.label)


class MatchLocation(NamedTuple):
    key: Key
    text: str  # of the message or entry that holds it
    where: str
    feeder: LoadedEntry | None = None

    def __str__(self) -> str:
        return f"{quoted(self.key.text)} in {self.where}"


class Scanned(NamedTuple):
    """What one entry's keys were sought in, on one pass."""

    chat: ChatText
    lines: Sequence[int]
    feeders: Sequence[LoadedEntry]

    def sight(self, keys: Sequence[Key]) -> MatchLocation | None:
        """The chat comes before other entries."""
        for key in keys:
            for line in self.lines:
                if key.is_in(text := self.chat.lines[line]):
                    return MatchLocation(key, text, f"message {self.chat.numbers[line] + 1:,}")
        for feeder in self.feeders:
            for key in keys:
                if key.is_in(text := feeder.lore.content):
                    return MatchLocation(key, text, f"the text of {name_of(feeder)}", feeder)
        return None

    def marks(self, keys: Iterable[Key]) -> tuple[Mark, ...]:
        """Every match in a message, newest message first."""
        wanted = set(keys)
        return tuple(
            self.chat.mark(line, *span)
            for line in self.lines
            for span in sorted(
                {span for key in wanted for span in islice(key.spans(self.chat.lines[line]), _MOST_MARKS)}
            )
        )
