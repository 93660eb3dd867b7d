"""Agnai's keys, and how the index finds them."""

import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property

from studio.engine.javascript.values import SURROGATE, trim
from studio.engine.keys import Fold, KeyIndex, LoadedKey, Span
from studio.formats.apps.agnai_keys import WILDCARD, Fault, fault_of, is_word, without_signs


def fold(text: str) -> str:
    """This is Unicode's simple case folding, which keeps the length."""
    if text.isascii():
        return text.lower()
    folded = text.casefold()
    return SURROGATE.sub("\ufffd", folded if len(folded) == len(text) else "".join(map(_fold_one, text)))


@cache
def _fold_one(letter: str) -> str:
    return next(each for each in (letter.casefold(), letter.lower(), letter) if len(each) == 1)


class Key(LoadedKey):
    """Agnai's keys are whole words in any case. Any other kind is a plain text, to look for a near miss."""

    def __init__(self, text: str, case_sensitive: bool, whole_words: bool) -> None:
        self.text, self.case_sensitive, self.owners = trim(text), False, []
        self._is_plain_text = case_sensitive or not whole_words
        self._has_edges = whole_words
        self.sought = fold(self.text if self._is_plain_text else without_signs(self.text) or "*")
        self.needle = self.sought if self._is_plain_text else max(WILDCARD.split(self.sought), key=len)
        self.is_indexed = self.is_settled_by_index = bool(self.needle)
        # The index can test the edges of these by itself.
        self.whole_word = (
            whole_words
            and self.needle == self.sought
            and is_word(self.needle[:1])
            and is_word(self.needle[-1:])
        )
        self.matches_any_word = not self.sought.strip("*")

    @property
    def can_match(self) -> bool:
        return fault_of(self.text) not in (Fault.EDGE, Fault.REGEX)

    def spans_in(self, text: str) -> Iterator[Span]:
        return (match.span() for match in self._pattern.finditer(fold(text)))

    @cached_property
    def _pattern(self) -> re.Pattern[str]:
        if self._is_plain_text:
            body = re.escape(self.sought)
        else:
            body, *later = (r"\w".join(map(re.escape, part.split("?"))) for part in self.sought.split("*"))
            # Between two stars the earliest place is as good as any, so no key can run away.
            body += "".join(rf"(?>\w*?{part})" for part in later[:-1])
            body += rf"\w*{later[-1]}" if later else ""
        return re.compile(rf"\b{body}\b" if self._has_edges else body, re.ASCII)


class AgnaiIndex(KeyIndex[Key]):
    def new_key(self, text: str, case_sensitive: bool, whole_words: bool) -> Key:
        return Key(text, case_sensitive, whole_words)

    def _needles(self, key: Key) -> Iterable[tuple[str, Fold, bool]]:
        is_one_word = key.whole_word and key.needle.isascii() and key.needle.isalnum()
        return ((key.needle, fold, is_one_word),) if key.needle else ()

    def _search(self, text: str) -> frozenset[Key]:
        return frozenset([key for key in super()._search(text) if key.whole_word or key.is_in(text)])
