"""Keys, and the index that finds all of a book's keys in a text at once."""

import re
import string
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from studio.activation.runtime import Runtime
from studio.activation.sillytavern.javascript import SURROGATE, WHITE_SPACE, code_point_span, to_units
from studio.activation.sillytavern.regex import JsRegex, parse_regex

_WORD_CHARACTERS = frozenset(string.ascii_letters + string.digits + "_")
_WHITE_SPACE = re.compile(f"[{WHITE_SPACE}]")
# Such a key can match across two pieces of the scan text, or half of an emoji.
_UNINDEXABLE = re.compile("[\n\x01\ud800-\udfff]")

Span = tuple[int, int]


class Haystack:
    """A text to search, with its lower-case form at hand."""

    def __init__(self, text: str) -> None:
        self.text = text

    @cached_property
    def lowered(self) -> str:
        return self.text.lower()

    def span_before_lowering(self, start: int, end: int) -> Span:
        """Only “İ” changes length: it becomes two characters."""
        at = self.text.find("İ") if len(self.lowered) > len(self.text) else -1
        while 0 <= at < end:
            start -= at < start
            end -= at + 1 < end
            at = self.text.find("İ", at + 1)
        return start, end


class Key:
    """One way of matching one text, shared by the entries that use it."""

    __slots__ = ("is_indexed", "is_settled_by_index", "owners", "text")

    text: str
    owners: list[int]  # ranks of the entries that have it as a primary key
    is_indexed: bool  # it matches only where the index finds it
    is_settled_by_index: bool  # and it does match there

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        raise NotImplementedError

    def find(self, haystack: Haystack) -> Span | None:
        return next(self.spans(haystack), None)


class PlainKey(Key):
    __slots__ = ("case_sensitive", "needle", "whole_word")

    def __init__(self, text: str, case_sensitive: bool, whole_words: bool) -> None:
        is_word = text.isalnum()
        self.text = text
        self.owners = []
        self.needle = text if case_sensitive else text.lower()
        self.case_sensitive = case_sensitive
        self.whole_word = whole_words and (is_word or not _WHITE_SPACE.search(text))
        self.is_indexed = self.is_settled_by_index = is_word or (bool(text) and not _UNINDEXABLE.search(text))

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        text = haystack.text if self.case_sensitive else haystack.lowered
        by_units = not self.is_indexed and SURROGATE.search(self.needle)
        subject, needle = (to_units(text), to_units(self.needle)) if by_units else (text, self.needle)
        start = subject.find(needle)
        while start >= 0:
            span = start, start + len(needle)
            if not self.whole_word or _stands_alone(subject, *span):
                span = code_point_span(text, *span) if by_units else span
                yield span if self.case_sensitive else haystack.span_before_lowering(*span)
                if not needle:
                    return
            start = subject.find(needle, start + 1)


class RegexKey(Key):
    __slots__ = ("_runtime", "regex")

    def __init__(self, text: str, regex: JsRegex | None, runtime: Runtime) -> None:
        """Without a regex it has been set aside, and never matches."""
        self.text = text
        self.owners = []
        self.regex = regex
        self.is_indexed = regex is None or bool(regex.literals)
        self.is_settled_by_index = False
        self._runtime = runtime

    def spans(self, haystack: Haystack) -> Iterator[Span]:
        """Only the first: looking further could take for ever where the scan itself did not."""
        if self.regex is None:
            return
        self._runtime.enter_regex(self.text)
        try:
            span = self.regex.find(haystack.text)
        finally:
            self._runtime.leave_regex()
        if span:
            yield span


class Hits(NamedTuple):
    keys: tuple[Key, ...]
    owners: tuple[int, ...]


class _Search:
    def __init__(self, keys_by_needle: dict[str, list[Key]]) -> None:
        self.keys = list(keys_by_needle.values())
        # A DFA would take longer to build than a whole chat takes to search.
        automaton = AhoCorasick(
            keys_by_needle, store_patterns=False, implementation=Implementation.ContiguousNFA
        )
        self._find = automaton.find_matches_as_indexes

    def add_hits(self, text: str, found: set[Key]) -> None:
        for needle, start, end in self._find(text, overlapping=True):
            if _stands_alone(text, start, end):
                found.update(self.keys[needle])
            else:
                found.update(
                    key for key in self.keys[needle] if not (isinstance(key, PlainKey) and key.whole_word)
                )


class KeyIndex:
    """Ask it for every key first, and for hits afterwards."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._regexes: dict[str, JsRegex | None] = runtime.memo("regexes")
        self._keys: defaultdict[tuple[bool, bool], dict[str, Key]] = defaultdict(dict)
        self._hits: dict[str, Hits] = {}
        self.has_set_aside = False

    def keys(self, texts: list[str], case_sensitive: bool, whole_words: bool) -> list[Key]:
        known = self._keys[case_sensitive, whole_words]
        for text in texts:
            if text not in known:
                regex = self._regex_key(text) if text[:1] == "/" else None
                known[text] = regex or PlainKey(text, case_sensitive, whole_words)
        return [known[text] for text in texts]

    def hits(self, text: str) -> Hits:
        """The plain keys that one piece of a scan text holds, and the regexes that it may satisfy."""
        hits = self._hits.get(text)
        if hits is None:
            hits = self._hits[text] = self._search(text)
        return hits

    def _search(self, text: str) -> Hits:
        # No indexed key holds U+0001, and like a surrogate it ends a word.
        text = text if text.isascii() else SURROGATE.sub("\x01", text)
        lowered, exact, folded = self._searches
        found: set[Key] = set()
        if lowered:
            lowered.add_hits(text.lower(), found)
        if exact:
            exact.add_hits(text, found)
        if folded:
            folded.add_hits(text.casefold(), found)
        return Hits(tuple(found), tuple([rank for key in found for rank in key.owners]))

    @cached_property
    def _searches(self) -> list[_Search | None]:
        tables: list[dict[str, list[Key]]] = [{}, {}, {}]
        lowered, exact, folded = tables
        for known in self._keys.values():
            for key in known.values():
                if isinstance(key, PlainKey) and key.is_indexed:
                    (exact if key.case_sensitive else lowered).setdefault(key.needle, []).append(key)
                elif isinstance(key, RegexKey) and key.regex:
                    for literal in key.regex.literals:
                        folded.setdefault(literal, []).append(key)
        return [_Search(table) if table else None for table in tables]

    def _regex_key(self, text: str) -> RegexKey | None:
        if self._runtime.is_set_aside(text):
            self.has_set_aside = True
            return RegexKey(text, None, self._runtime)
        if text not in self._regexes:
            self._runtime.enter_regex(text)
            try:
                self._regexes[text] = parse_regex(text)
            finally:
                self._runtime.leave_regex()
        regex = self._regexes[text]
        return RegexKey(text, regex, self._runtime) if regex else None


def _stands_alone(text: str, start: int, end: int) -> bool:
    return text[end : end + 1] not in _WORD_CHARACTERS and not (start and text[start - 1] in _WORD_CHARACTERS)
