"""A key as a host has loaded it, and an index that finds all keys in a text at once."""

from abc import ABC, abstractmethod
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from typing import Generic, TypeVar

from ahocorasick_rs import AhoCorasick, Implementation

from studio.engine.javascript.regex import JsRegex

Span = tuple[int, int]
Fold = Callable[[str], str]  # what is done to a text before it is searched, such as lowering its case


class LoadedKey:
    """One way of matching one text, shared by the entries that use it."""

    __slots__ = ("case_sensitive", "needle", "owners", "text", "whole_word")

    text: str
    needle: str  # the text as it is sought
    case_sensitive: bool
    whole_word: bool
    owners: list[int]  # the ranks of the entries that it can fire as a primary key
    is_indexed = True  # it matches only where the index finds it
    is_settled_by_index = True  # and it does match there
    is_regex = False
    regex: JsRegex | None = None  # None also for a regex that was set aside, which never matches
    is_untried = False  # it was set aside without having run for too long itself

    @property
    def can_match(self) -> bool:
        """Is false for a key that the host finds in no ordinary text."""
        return True

    def spans_in(self, text: str) -> Iterator[Span]:
        raise NotImplementedError

    def is_in(self, text: str) -> bool:
        return next(self.spans_in(text), None) is not None


K = TypeVar("K", bound=LoadedKey)


class KeyIndex(ABC, Generic[K]):
    """A key that is asked for after a text was searched is found only once `catch_up` has had it."""

    def __init__(self, is_word: Callable[[str], bool]) -> None:
        self.is_word = is_word  # whether the host takes a character for part of a word
        self._keys: defaultdict[tuple[bool, bool], dict[str, K]] = defaultdict(dict)
        self._hits: dict[str, frozenset[K]] = {}
        self._covered: set[K] = set()
        self.late: list[K] = []  # each is sought by itself
        self.has_timed_out = False  # whether a regex among its keys was set aside

    @abstractmethod
    def new_key(self, text: str, case_sensitive: bool, whole_words: bool) -> K:
        """Makes a key without adding it to the index."""

    @abstractmethod
    def _needles(self, key: K) -> Iterable[tuple[str, Fold, bool]]:
        """Yields each text to seek for a key, with its fold, and whether it is one whole word."""

    def keys(self, texts: Iterable[str], case_sensitive: bool, whole_words: bool) -> list[K]:
        known = self._keys[case_sensitive, whole_words]
        return [
            known.get(text) or known.setdefault(text, self.new_key(text, case_sensitive, whole_words))
            for text in texts
        ]

    def known(self, text: str, case_sensitive: bool, whole_words: bool) -> K | None:
        return self._keys[case_sensitive, whole_words].get(text)

    def hits(self, text: str) -> frozenset[K]:
        """Returns the plain keys that a text holds, and the regexes that it may satisfy."""
        hits = self._hits.get(text)
        if hits is None:
            late = [key for key in self.late if self._finds(key, text)]
            hits = self._hits[text] = self._search(text).union(late) if late else self._search(text)
        return hits

    def catch_up(self, keys: Iterable[K]) -> None:
        for key in keys if self._hits else ():
            if key not in self._covered:
                for text in [text for text in self._hits if self._finds(key, text)]:
                    self._hits[text] |= {key}
                self._covered.add(key)
                self.late.append(key)

    def _finds(self, key: K, text: str) -> bool:
        for needle, fold, _ in self._needles(key):
            if needle in fold(text):
                return not key.is_settled_by_index or key.is_in(text)
        return False

    def _search(self, text: str) -> frozenset[K]:
        return frozenset().union(*[search(fold(text)) for fold, search in self._searches])

    @cached_property
    def _searches(self) -> list[tuple[Fold, Callable[[str], list[K]]]]:
        tables: defaultdict[tuple[Fold, bool], dict[str, list[K]]] = defaultdict(dict)
        for known in self._keys.values():
            self._covered.update(known.values())
            for key in known.values():
                for needle, fold, is_one_word in self._needles(key):
                    tables[fold, is_one_word].setdefault(needle, []).append(key)
        return [
            (fold, self._word_search(table) if are_words else self._substring_search(table))
            for (fold, are_words), table in tables.items()
        ]

    def _word_search(self, table: dict[str, list[K]]) -> Callable[[str], list[K]]:
        """Most keys are one whole word, and splitting a text is quicker than searching it.

        If the host has letters outside ASCII, the fold must blank every other character outside it.
        """
        keys = {needle.encode(): each for needle, each in table.items()}
        words = frozenset(keys)
        only_words = bytes(
            byte if self.is_word(chr(byte) if byte < 128 else "é") else 32 for byte in range(256)
        )

        def search(text: str) -> list[K]:
            found = words.intersection(text.encode().translate(only_words).split())
            return [key for word in found for key in keys[word]]

        return search

    def _substring_search(self, table: dict[str, list[K]]) -> Callable[[str], list[K]]:
        # A DFA would take longer to build than a whole chat takes to search.
        automaton = AhoCorasick(table, store_patterns=False, implementation=Implementation.ContiguousNFA)
        keys, is_word = list(table.values()), self.is_word

        def search(text: str) -> list[K]:
            matches = automaton.find_matches_as_indexes(text, overlapping=True)
            text += " "  # both after the end and, as text[-1], before the start
            return [
                key
                for needle, start, end in matches
                for key in keys[needle]
                if not (key.whole_word and (is_word(text[end]) or is_word(text[start - 1])))
            ]

        return search
