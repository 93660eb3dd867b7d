"""Finds all of a book's keys in a text at once."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import cached_property
from typing import NamedTuple

from ahocorasick_rs import AhoCorasick, Implementation

from studio.engine.javascript.regex import JsRegex, parse_regex
from studio.engine.javascript.values import SURROGATE
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.scan.keys import WORD_CHARACTERS, Haystack, Key, PlainKey, RegexKey

_ONLY_WORDS = bytes(byte if chr(byte) in WORD_CHARACTERS else ord(" ") for byte in range(256))

_Fold = Callable[[str], str]


class Hits(NamedTuple):
    keys: frozenset[Key]

    @property
    def owners(self) -> Iterator[int]:
        return (rank for key in self.keys for rank in key.owners)


class _WordSearch:
    """For whole-word keys that are one ASCII word. Most are, and splitting a text beats searching it."""

    def __init__(self, keys_by_needle: dict[str, list[Key]]) -> None:
        self._keys = {needle.encode(): keys for needle, keys in keys_by_needle.items()}
        self._words = frozenset(self._keys)

    def hits(self, text: str) -> list[Key]:
        words = self._words.intersection(text.encode().translate(_ONLY_WORDS).split())
        return [key for word in words for key in self._keys[word]]


class _SubstringSearch:
    def __init__(self, keys_by_needle: dict[str, list[Key]]) -> None:
        self._keys = list(keys_by_needle.values())
        # A DFA would take longer to build than a whole chat takes to search.
        automaton = AhoCorasick(
            keys_by_needle, store_patterns=False, implementation=Implementation.ContiguousNFA
        )
        self._find = automaton.find_matches_as_indexes
        self._keys_within_words: dict[int, list[Key]] = {}
        for needle, keys in enumerate(self._keys):
            for key in keys:
                if not key.whole_word:
                    self._keys_within_words.setdefault(needle, []).append(key)

    def hits(self, text: str) -> list[Key]:
        matches = self._find(text, overlapping=True)
        if not matches:
            return []
        text += " "  # both after the end and, as text[-1], before the start
        word = WORD_CHARACTERS
        alone = {
            needle for needle, start, end in matches if text[end] not in word and text[start - 1] not in word
        }
        found = [key for needle in alone for key in self._keys[needle]]
        if self._keys_within_words:
            for needle in {match[0] for match in matches} - alone:
                found += self._keys_within_words.get(needle, ())
        return found


class KeyIndex:
    """Ask it for every key first, and for hits afterwards."""

    def __init__(self, runtime: Runtime) -> None:
        self._runtime = runtime
        self._regexes: dict[str, JsRegex | None] = runtime.memo("regexes")
        self._keys: defaultdict[tuple[bool, bool], dict[str, Key]] = defaultdict(dict)
        self._hits: dict[str, Hits] = {}
        self.has_timed_out = False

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
        searched = text if text.isascii() else SURROGATE.sub("\x01", text)
        found: list[Key] = []
        for fold, search in self._searches:
            keys = search.hits(fold(searched))
            if fold is str.casefold:  # the regexes' literals
                keys = [key for key in set(keys) if not key.is_settled_by_index or key.find(Haystack(text))]
            found += keys
        return Hits(frozenset(found))

    @cached_property
    def _searches(self) -> list[tuple[_Fold, _WordSearch | _SubstringSearch]]:
        tables: defaultdict[tuple[_Fold, bool], dict[str, list[Key]]] = defaultdict(dict)
        for (case_sensitive, _), known in self._keys.items():
            fold: _Fold = str if case_sensitive else str.lower
            for key in known.values():
                if isinstance(key, PlainKey) and key.is_indexed:
                    is_word = key.whole_word and key.needle.isascii() and key.needle.isalnum()
                    tables[fold, is_word].setdefault(key.needle, []).append(key)
                elif isinstance(key, RegexKey) and key.regex:
                    for literal in key.regex.literals:
                        tables[str.casefold, False].setdefault(literal, []).append(key)
        return [
            (fold, _WordSearch(table) if is_word else _SubstringSearch(table))
            for (fold, is_word), table in tables.items()
        ]

    def _regex_key(self, text: str) -> RegexKey | None:
        if self._runtime.is_timed_out(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime)
        if text not in self._regexes:
            self._runtime.enter_regex(text)
            try:
                self._regexes[text] = parse_regex(text)
            finally:
                self._runtime.leave_regex()
        regex = self._regexes[text]
        if regex and self._runtime.is_untried(text):
            self.has_timed_out = True
            return RegexKey(text, None, self._runtime, is_untried=True)
        return RegexKey(text, regex, self._runtime) if regex else None
