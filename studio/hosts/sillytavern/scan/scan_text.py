"""The text in which an entry's keys are sought, and where each part of it came from."""

from bisect import bisect_right
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import accumulate, islice
from typing import NamedTuple

from studio.common.english import quoted
from studio.engine.explanations import MOST_MARKS, MatchLocation
from studio.engine.javascript.values import WHITE_SPACE, trim
from studio.engine.keys import Span
from studio.engine.results import Mark
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Haystack, Key
from studio.lore.chat import Message

DEEPEST = 1000
IN_NO_TEXT = "matches an empty scan"
_BETWEEN_PIECES = "\n\x01"
_SOURCE_NAMES = {
    "persona": "the persona’s description",
    "description": "the card’s description",
    "personality": "the card’s personality",
    "depth_prompt": "the character’s note",
    "scenario": "the card’s scenario",
    "creator_notes": "the creator’s notes",
}

Feed = list[tuple[ScanEntry, str]]  # one pass's recursion text, entry by entry
Origin = int | str | ScanEntry  # a visible message's index, the name of a card text, or an entry


class ChatText:
    def __init__(self, visible: Sequence[Message], include_names: bool) -> None:
        self.messages = visible
        self._include_names = include_names
        self.lines = [trim(self._untrimmed(message)) for message in visible]
        # The host's buffer ends at the oldest message that is not empty.
        self.first = next(
            (at for at, message in enumerate(visible) if self._untrimmed(message)), len(visible)
        )

    def mark(self, number: int, start: int, end: int) -> Mark | None:
        """Turns a span of a line into a span of its message, or None if it lies within the speaker's name."""
        message = self.messages[number]
        line = self._untrimmed(message)
        shift = len(message.text) - len(line.lstrip(WHITE_SPACE))
        start, end = max(start + shift, 0), min(end, len(self.lines[number])) + shift
        return Mark(message.id, start, end) if start < end else None

    def _untrimmed(self, message: Message) -> str:
        return f"{message.name}: {message.text}" if self._include_names else message.text


def oldest_scanned(messages: int, depth: float) -> int:
    """Returns the index of the oldest message that a positive depth reaches."""
    return max(messages - int(min(depth, DEEPEST)), 0)


class Place(NamedTuple):
    origin: Origin
    start: int  # within the origin's own text
    end: int


class ScanText(Haystack):
    def __init__(
        self, chat: ChatText, messages: int, depth: float, sources: Mapping[str, str], feeds: Sequence[Feed]
    ) -> None:
        self._chat = chat
        self._parts: list[tuple[Origin, str, str]] = []  # each with what precedes it, and its text
        if depth > 0:
            numbers = range(messages - 1, max(oldest_scanned(messages, depth), chat.first) - 1, -1)
            self._parts += [(number, _BETWEEN_PIECES, chat.lines[number]) for number in numbers]
            origin, _, newest = self._parts[0] if self._parts else (messages - 1, "", "")
            self._parts[:1] = [(origin, "\x01", newest)]
            self._parts += [(name, _BETWEEN_PIECES, text) for name, text in sources.items() if text]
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
                where = f"in {_SOURCE_NAMES[origin]}"
            else:
                is_in_name = start < end and not self._chat.mark(origin, start, end)
                where = f"in {'the speaker’s name, ' if is_in_name else ''}message {origin + 1:,}"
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
