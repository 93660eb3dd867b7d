"""terva's keys, and finding all of them in a text at once."""

import re
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

from ahocorasick_rs import AhoCorasick, Implementation

from studio.formats.terva.golang import is_word, lower, occurrences, stands_alone

JOINT = "\x01"  # between the pieces of a scan text
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")
_ONLY_WORDS = bytes(byte if byte > 127 or is_word(chr(byte)) else ord(" ") for byte in range(256))


class Key:
    __slots__ = ("case_sensitive", "needle", "owners", "text", "whole_word")

    def __init__(self, text: str, case_sensitive: bool, whole_words: bool) -> None:
        self.text = text
        self.case_sensitive = case_sensitive
        self.needle = text if case_sensitive else lower(text)
        self.whole_word = whole_words and " " not in text and "\t" not in text
        self.owners: list[int] = []  # the entries that have it as a primary key, by place in discovery

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        text = text if self.case_sensitive else lower(text)
        for start in occurrences(self.needle, text):
            end = start + len(self.needle)
            if not self.whole_word or stands_alone(text, start, end):
                yield start, end

    def is_in(self, text: str) -> bool:
        return next(self.spans(text), None) is not None


class _WordSearch:
    """For whole-word keys that are one word. Splitting a text beats testing the edges of every match."""

    def __init__(self, keys: list[Key]) -> None:
        self._keys: dict[bytes, list[Key]] = {}
        for key in keys:
            self._keys.setdefault(key.needle.encode(), []).append(key)
        self._words = frozenset(self._keys)

    def hits(self, text: str) -> list[Key]:
        for character in () if text.isascii() else set(_BEYOND_ASCII.findall(text)):
            if not is_word(character):
                text = text.replace(character, " ")
        words = self._words.intersection(text.encode().translate(_ONLY_WORDS).split())
        return [key for word in words for key in self._keys[word]]


class _SubstringSearch:
    def __init__(self, keys: list[Key]) -> None:
        self._keys = keys
        # A DFA would take longer to build than a whole chat takes to search.
        self._automaton = AhoCorasick(
            [key.needle for key in keys], store_patterns=False, implementation=Implementation.ContiguousNFA
        )

    def hits(self, text: str) -> list[Key]:
        keys = self._keys
        return [
            keys[number]
            for number, start, end in self._automaton.find_matches_as_indexes(text, overlapping=True)
            if not keys[number].whole_word or stands_alone(text, start, end)
        ]


class KeyIndex:
    """Ask it for every key first, and for hits afterwards."""

    def __init__(self, whole_words: bool) -> None:
        self._whole_words = whole_words
        self._keys: dict[bool, dict[str, Key]] = {False: {}, True: {}}
        self._hits: dict[str, frozenset[Key]] = {}

    def key(self, text: str, case_sensitive: bool) -> Key:
        known = self._keys[case_sensitive]
        if text not in known:
            known[text] = Key(text, case_sensitive, self._whole_words)
        return known[text]

    def hits(self, text: str) -> frozenset[Key]:
        hits = self._hits.get(text)
        if hits is None:
            found = (search.hits(text if exact else lower(text)) for exact, search in self._searches)
            hits = self._hits[text] = frozenset().union(*found)
        return hits

    @cached_property
    def _searches(self) -> list[tuple[bool, _WordSearch | _SubstringSearch]]:
        tables: defaultdict[tuple[bool, bool], list[Key]] = defaultdict(list)
        for case_sensitive, known in self._keys.items():
            for key in known.values():
                tables[case_sensitive, key.whole_word and all(map(is_word, key.needle))].append(key)
        return [
            (case_sensitive, _WordSearch(keys) if are_words else _SubstringSearch(keys))
            for (case_sensitive, are_words), keys in tables.items()
        ]
