"""A chat as the lines that a host searches one by one, and where a key is in them."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from typing import NamedTuple

from studio.common.english import quoted
from studio.engine.explanations import MOST_MARKS, MatchLocation
from studio.engine.keys import LoadedKey, Span
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.results import Mark
from studio.lore.chat import Message


class ChatText:
    """A host that changes a message before it scans it overrides `line_of` and `in_message`."""

    def __init__(self, visible: Sequence[Message]) -> None:
        self.messages = visible
        self.lines: list[str] = []
        self.numbers: list[int] = []  # each line's place among the messages
        self.lines_before = [0]  # by count of messages
        for number, message in enumerate(visible):
            if (line := self.line_of(message)) is not None:
                self.lines.append(line)
                self.numbers.append(number)
            self.lines_before.append(len(self.lines))

    def line_of(self, message: Message) -> str | None:
        """Returns None for a message that is left out, and does not count toward depth."""
        return message.text

    def in_message(self, message: Message, span: Span) -> Span:
        """Turns a span of a line into one of its message, which is empty if the host added that text."""
        return span

    def where(self, line: int, span: Span) -> str:
        return f"in message {self.numbers[line] + 1:,}"

    def mark(self, line: int, span: Span) -> Mark | None:
        message = self.messages[self.numbers[line]]
        start, end = self.in_message(message, span)
        return Mark(message.id, start, end) if start < end else None


class Scanned(NamedTuple):
    """The messages and entries in which one entry's keys were sought."""

    chat: ChatText
    lines: Sequence[int]  # newest first
    feeders: Sequence[LoadedEntry] = ()

    def locate(self, *keys: LoadedKey) -> MatchLocation | None:
        in_chat = ((key, self.chat.lines[line], line, None) for key in keys for line in self.lines)
        in_lore = ((key, feeder.text, 0, feeder) for feeder in self.feeders for key in keys)
        for key, text, line, feeder in chain(in_chat, in_lore):
            if span := next(key.spans_in(text), None):
                where = f"in the text of {feeder.label}" if feeder else self.chat.where(line, span)
                return MatchLocation(quoted(key.text), where, text, span, feeder, key.text)
        return None

    def marks(self, keys: Iterable[LoadedKey]) -> tuple[Mark, ...]:
        wanted = set(keys)
        return tuple(
            mark
            for line in self.lines
            for span in sorted(
                {span for key in wanted for span in islice(key.spans_in(self.chat.lines[line]), MOST_MARKS)}
            )
            if (mark := self.chat.mark(line, span))
        )
