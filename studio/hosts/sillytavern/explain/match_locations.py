"""Finds again, for an explanation, where a key matched."""

from collections.abc import Iterable
from itertools import islice

from studio.common.english import quoted, shortened
from studio.engine.results import Mark
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.keys import Key, RegexKey
from studio.hosts.sillytavern.scan.scan_text import ChatText, Place, ScanText

_MOST_MARKS_PER_KEY = 100
SOURCE_NAMES = {
    "persona": "the persona’s description",
    "description": "the card’s description",
    "personality": "the card’s personality",
    "depth_prompt": "the character’s note",
    "scenario": "the card’s scenario",
    "creator_notes": "the creator’s notes",
}


def name_of(rule: LoadedEntry) -> str:
    return shortened(rule.entry.label)


class MatchLocation:
    """A key's first match in a scan text."""

    def __init__(self, key: Key, text: ScanText, chat: ChatText) -> None:
        span = key.find(text)
        places = text.places(span) if span else []
        self._chat = chat
        self._place: Place | None = places[0] if places else None
        self.origin = self._place.origin if self._place else None
        matched = text.text[span[0] : span[1]].replace("\x01", "").strip() if span else ""
        self.words = quoted(matched if isinstance(key, RegexKey) and matched else key.text)

    def __str__(self) -> str:
        if self._place is None:
            return f"{self.words} matches an empty scan"
        origin, start, end = self._place
        if isinstance(origin, LoadedEntry):
            return f"{self.words} in the text of {name_of(origin)}"
        if isinstance(origin, str):
            return f"{self.words} in {SOURCE_NAMES[origin]}"
        if start < end and not self._chat.mark(origin, start, end):
            return f"{self.words} in the speaker’s name, message {origin + 1:,}"
        return f"{self.words} in message {origin + 1:,}"


def marks_of(keys: Iterable[Key | None], text: ScanText, chat: ChatText) -> tuple[Mark, ...]:
    """Every match in a message, newest message first."""
    spans = {span for key in keys if key for span in islice(key.spans(text), _MOST_MARKS_PER_KEY)}
    places = (place for span in sorted(spans) for place in text.places(span))
    marks = (chat.mark(origin, start, end) for origin, start, end in places if isinstance(origin, int))
    return tuple(mark for mark in marks if mark)
