"""terva's keys, and how the index finds them."""

import re
from collections.abc import Iterable, Iterator

from studio.engine.keys import Fold, KeyIndex, LoadedKey, Span
from studio.formats.terva.golang import is_word, lower, occurrences, stands_alone, valid

JOINT = "\x01"  # between the pieces of a scan text
_BEYOND_ASCII = re.compile(r"[^\x00-\x7f]")


class Key(LoadedKey):
    __slots__ = ()

    def __init__(self, text: str, case_sensitive: bool, whole_words: bool) -> None:
        self.text, self.case_sensitive, self.owners = text, case_sensitive, []
        self.needle = text if case_sensitive else lower(text)
        self.whole_word = whole_words and " " not in text and "\t" not in text

    def spans_in(self, text: str) -> Iterator[Span]:
        text = valid(text if self.case_sensitive else lower(text))
        for start in occurrences(self.needle, text):
            end = start + len(self.needle)
            if not self.whole_word or stands_alone(text, start, end):
                yield start, end


class TervaIndex(KeyIndex[Key]):
    def new_key(self, text: str, case_sensitive: bool, whole_words: bool) -> Key:
        return Key(text, case_sensitive, whole_words)

    def _needles(self, key: Key) -> Iterable[tuple[str, Fold, bool]]:
        if key.whole_word and all(map(is_word, key.needle)):
            return ((key.needle, _only_words if key.case_sensitive else _only_lower_words, True),)
        return ((key.needle, str if key.case_sensitive else lower, False),)

    def _search(self, text: str) -> frozenset[Key]:
        return super()._search(valid(text))


def _only_words(text: str) -> str:
    for character in () if text.isascii() else set(_BEYOND_ASCII.findall(text)):
        if not is_word(character):
            text = text.replace(character, " ")
    return text


def _only_lower_words(text: str) -> str:
    return _only_words(lower(text))
