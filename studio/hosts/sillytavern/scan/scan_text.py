"""The text in which an entry's keys are sought, and where each part of it came from."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import Any, NamedTuple

from studio.common.english import quoted
from studio.engine.explanations import MOST_MARKS, MatchLocation
from studio.engine.javascript.values import WHITE_SPACE, trim
from studio.engine.keys import Span
from studio.engine.results import Mark
from studio.formats.io.json_text import text_at
from studio.formats.sillytavern.chat_file import message_extras
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Haystack, Key
from studio.lore.chat import Message

DEEPEST = 1000
IN_NO_TEXT = "matches an empty scan"
_BETWEEN_PIECES = "\n\x01"
Feed = list[tuple[ScanEntry, str]]  # one pass's recursion text, entry by entry
Origin = int | str | ScanEntry  # a visible message's index, what a further text is called, or an entry


class ChatText(Sequence[str]):
    """The visible messages as they are scanned, each worked out when it is first needed.

    `text_of` gives a message's text in the prompt. The first `settled` are taken from `older` instead.
    """

    def __init__(
        self,
        written: Sequence[Message],
        include_names: bool,
        text_of: Callable[[int], str],
        older: "ChatText | None" = None,
        settled: int = 0,
    ) -> None:
        self._written, self._include_names, self._text_of = written, include_names, text_of
        self._older, self._settled = older, settled
        self._texts: dict[int, str] = {}
        self._lines: dict[int, str] = {}

    def __len__(self) -> int:
        return len(self._written)

    def __getitem__(self, number: Any) -> str:
        if self._older is not None and number < self._settled:
            return self._older[number]
        if number not in self._lines:
            self._lines[number] = trim(self._untrimmed(number))
        return self._lines[number]

    def text(self, number: int) -> str:
        if self._older is not None and number < self._settled:
            return self._older.text(number)
        if number not in self._texts:
            self._texts[number] = self._text_of(number)
        return self._texts[number]

    def first(self, count: int) -> int:
        """The host's buffer ends at the oldest message that is not empty."""
        return next((number for number in range(count) if self._untrimmed(number)), count)

    def mark(self, number: int, start: int, end: int) -> Mark | None:
        """Turns a span of a line into a span of its message, or None if the message has no such text."""
        message, text = self._written[number], self.text(number)
        start, end = self._in_text(number, start, end)
        if start < end and text != message.text:
            words, before = text[start:end], text[:start].count(text[start:end])
            starts = [match.start() for match in re.finditer(re.escape(words), message.text)]
            start = starts[min(before, len(starts) - 1)] if starts else 0
            end = start + len(words) if starts else 0
        return Mark(message.id, start, end) if start < end else None

    def where(self, number: int, start: int, end: int) -> str:
        if start >= end or self.mark(number, start, end):
            return f"in message {number + 1:,}"
        start, end = self._in_text(number, start, end)
        if start >= end:
            return f"in the speaker’s name, message {number + 1:,}"
        extras = message_extras(self._written[number])
        words = self.text(number)[start:end]
        if words in text_at(extras, "reasoning"):
            return f"in the reasoning of message {number + 1:,}"
        if words in str([extras.get(key) for key in ("files", "file", "media", "title")]):
            return f"in an attachment of message {number + 1:,}"
        return f"in message {number + 1:,}, as a macro or a regex script rewrote it"

    def _in_text(self, number: int, start: int, end: int) -> Span:
        shift = len(self.text(number)) - len(self._untrimmed(number).lstrip(WHITE_SPACE))
        return max(start + shift, 0), min(end, len(self[number])) + shift

    def _untrimmed(self, number: int) -> str:
        return (
            f"{self._written[number].name}: {self.text(number)}" if self._include_names else self.text(number)
        )


def oldest_scanned(messages: int, depth: float) -> int:
    """Returns the index of the oldest message that a positive depth reaches."""
    return max(messages - int(min(depth, DEEPEST)), 0)


class Place(NamedTuple):
    origin: Origin
    start: int  # within the origin's own text
    end: int


class ScanText(Haystack):
    def __init__(
        self,
        chat: ChatText,
        messages: int,
        depth: float,
        sources: Iterable[tuple[str, str]],
        feeds: Sequence[Feed],
    ) -> None:
        self._chat = chat
        self._parts: list[tuple[Origin, str, str]] = []  # each with what precedes it, and its text
        if depth > 0:
            numbers = range(messages - 1, max(oldest_scanned(messages, depth), chat.first(messages)) - 1, -1)
            self._parts += [(number, _BETWEEN_PIECES, chat[number]) for number in numbers]
            origin, _, newest = self._parts[0] if self._parts else (messages - 1, "", "")
            self._parts[:1] = [(origin, "\x01", newest)]
            self._parts += [(name, _BETWEEN_PIECES, text) for name, text in sources if text]
            for feed in feeds:
                self._parts += [
                    (item, "\n" if at else _BETWEEN_PIECES, text) for at, (item, text) in enumerate(feed)
                ]
        super().__init__("".join([before + text for _, before, text in self._parts]))

    def locate(self, key: Key) -> MatchLocation | None:
        if not (span := key.find(self)):
            return None
        matched = self.text[span[0] : span[1]].replace("\x01", "").strip()
        words, where, feeder = quoted(matched if key.is_regex and matched else key.text), IN_NO_TEXT, None
        for origin, start, end in self._places(span)[:1]:
            if isinstance(origin, ScanEntry):
                where, feeder = f"in the text of {origin.label}", origin
            elif isinstance(origin, str):
                where = f"in {origin}"
            else:
                where = self._chat.where(origin, start, end)
        return MatchLocation(words, where, self.text, span, feeder)

    def marks(self, keys: Iterable[Key | None]) -> tuple[Mark, ...]:
        spans = {span for key in keys if key for span in islice(key.spans(self), MOST_MARKS)}
        places = (place for span in sorted(spans) for place in self._places(span))
        marks = (
            self._chat.mark(origin, start, end) for origin, start, end in places if isinstance(origin, int)
        )
        return tuple(filter(None, marks))

    def _places(self, span: Span) -> list[Place]:
        """Returns the parts that a match lies in, or the nearest for a match of nothing but separators."""
        start, end = span
        if not self._parts:
            return []
        first = max(bisect_right(self._starts, start) - 1, 0)
        last = max(bisect_right(self._starts, end - 1) - 1, first)
        places = []
        for at in range(first, last + 1):
            (origin, _, text), offset = self._parts[at], self._starts[at]
            places.append(Place(origin, max(start - offset, 0), min(end - offset, len(text))))
        return [place for place in places if place.start < place.end] or places[-1:]

    @cached_property
    def _starts(self) -> list[int]:
        ends = accumulate(len(before) + len(text) for _, before, text in self._parts)
        return [end - len(text) for end, (_, _, text) in zip(ends, self._parts, strict=True)]
