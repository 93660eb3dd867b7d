"""Why an entry stayed silent, and what nearly fired it."""

from collections.abc import Iterator
from typing import NamedTuple

from studio.common.english import counted, figure, listed, quoted
from studio.engine.results import Mark
from studio.hosts.sillytavern.explain.match_locations import MatchLocation, marks_of, name_of
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.keys import Haystack, Key, PlainKey
from studio.hosts.sillytavern.scan.scan_text import DEEPEST, ScanText, oldest_scanned
from studio.hosts.sillytavern.scan.turn import ScanTexts, Turn
from studio.lore import fields


class Miss(NamedTuple):
    reason: str
    sentence: str
    marks: tuple[Mark, ...] = ()
    related: tuple[str, ...] = ()


class NearMisses:
    def __init__(self, turn: Turn, texts: ScanTexts, rule: LoadedEntry) -> None:
        self._turn = turn
        self._chat = turn.lore.chat
        self._rule = rule
        self._depth = turn.passes[-1].depth if rule.scan_depth is None else rule.scan_depth
        widest = max(turn.passes, key=lambda each: (each.feeds, each.depth))
        self._text = texts.of(rule, widest)

    def all(self) -> list[Miss]:
        """The most telling first; never empty."""
        if not self._rule.is_on:
            return [self._switched_off()]
        if not self._rule.keys:
            return [Miss("no-keys", "Has no keys, and is not always on")]
        if not self._depth > 0:
            return [Miss("scan-depth-zero", "Scan depth is 0, so nothing is searched")]
        return [*self.of_keys(self._rule.keys)] or [self._no_match()]

    def of_keys(self, keys: list[Key]) -> Iterator[Miss]:
        """For keys that did not match."""
        for find in (self._nearly_spelled, self._in_unread_entry, self._said_too_early):
            for key in dict.fromkeys(keys):
                if miss := find(key):
                    yield miss

    def _switched_off(self) -> Miss:
        entry, lorebook = self._rule.entry, self._rule.lorebook
        if entry.get(fields.DISABLED):
            return Miss("disabled", "Switched off")
        if not lorebook.book.enabled:
            return Miss("disabled", f"Its book {quoted(lorebook.book.name)} is switched off")
        folder = next(folder for folder in lorebook.folder_path(entry) if not folder.enabled)
        return Miss("disabled", f"Its folder {quoted(folder.name)} is switched off")

    def _no_match(self) -> Miss:
        reach = self._turn.messages - oldest_scanned(self._turn.messages, self._depth)
        where = "the last message" if reach == 1 else f"the last {reach:,} messages"
        keys = listed([quoted(key.text) for key in dict.fromkeys(self._rule.keys)], "or")
        return Miss("no-match", f"No {keys} in {where}")

    def _nearly_spelled(self, key: Key) -> Miss | None:
        if not isinstance(key, PlainKey):
            return None
        looser = (
            ("letter-case", "letter case", False, key.whole_word),
            ("whole-words", "whole words", key.case_sensitive, False),
            ("letter-case", "letter case and whole words", False, False),
        )
        for reason, cause, case_sensitive, whole_words in looser:
            loose = PlainKey(key.text, case_sensitive, whole_words)
            if span := loose.find(self._text):
                location = MatchLocation(loose, self._text, self._chat)
                location.words = quoted(_whole_word(self._text.text, *span))
                related = (location.origin.entry.id,) if isinstance(location.origin, LoadedEntry) else ()
                sentence = f"{location} misses {quoted(key.text)} because of {cause}"
                return Miss(reason, sentence, marks_of([loose], self._text, self._chat), related)
        return None

    def _in_unread_entry(self, key: Key) -> Miss | None:
        for source in self._turn.fired:
            if source is not self._rule and self._holds(source.text, key):
                sentence = (
                    f"{quoted(key.text)} is in the text of {name_of(source)}, {self._why_unread(source)}"
                )
                return Miss("no-recursion", sentence, related=(source.entry.id,))
        return None

    def _why_unread(self, source: LoadedEntry) -> str:
        if not self._turn.lore.settings.recursive:
            return "but recursion is off"
        if source.prevents_recursion:
            return "which fires no others"
        if self._turn.overflowed_at:
            return "but the full budget ended recursion"
        return f"but the scan ended after pass {len(self._turn.passes)}"

    def _said_too_early(self, key: Key) -> Miss | None:
        messages = self._turn.messages
        for number in reversed(range(oldest_scanned(messages, self._depth))):
            if self._holds(self._chat.lines[number], key):
                text = ScanText(self._chat, number + 1, 1, {}, ())
                words = MatchLocation(key, text, self._chat).words
                sentence = (
                    f"{words} was said {counted(messages - number, 'message')} ago;"
                    f" scan depth is {figure(min(self._depth, DEEPEST))}"
                )
                return Miss("too-long-ago", sentence, marks_of([key], text, self._chat))
        return None

    def _holds(self, text: str, key: Key) -> bool:
        if key.is_indexed and key not in self._turn.lore.index.hits(text).keys:
            return False
        return key.is_settled_by_index or key.find(Haystack("\x01" + text)) is not None


def _whole_word(text: str, start: int, end: int) -> str:
    def is_letter(character: str) -> bool:
        return character.isascii() and (character.isalnum() or character == "_")

    while start and is_letter(text[start - 1]):
        start -= 1
    while is_letter(text[end : end + 1]):
        end += 1
    return text[start:end]
