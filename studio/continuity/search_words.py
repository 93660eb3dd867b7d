"""The words of a text, in the plain form by which searches compare them."""

import re
import threading
import unicodedata
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

from studio.common.word_frequency import ENGLISH
from studio.continuity.prose.language import english

_FILLERS = frozenset(
    """
    a about after again all also am an and any are as at be because been before being but by can could d
    did didn do does doesn don for from had has have he her here hers him his how i if in into is isn it its
    just ll m me more my no not now of off on only or our out over re s she should so some t than that the
    their them then there these they this those to too up us ve very was wasn we were what when where which
    while who whom whose why with would you your und ist nicht ich sie ein eine das der que una los las por
    les une est et je il de la le el en и в не на я что он она с ты это как но
    的 了 是 我 你 他 她 在 不 和 有 也 就 都 这 那
    """.split()  # noqa: SIM905
)
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}ー\p{Hangul}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}"
_LATIN_ACCENTS = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_HIRAGANA = re.compile("[\u3040-\u309f]+")
_HAN = re.compile("[\u3400-\u9fff]")
# Snowball's names for the languages that `language_of` can tell.
_STEMMERS = {
    "ar": "arabic", "ca": "catalan", "da": "danish", "de": "german", "el": "greek", "en": "english",
    "es": "spanish", "fi": "finnish", "fr": "french", "hi": "hindi", "hu": "hungarian", "id": "indonesian",
    "it": "italian", "lt": "lithuanian", "nb": "norwegian", "nl": "dutch", "pt": "portuguese",
    "ro": "romanian", "ru": "russian", "sh": "serbian", "sv": "swedish", "ta": "tamil", "tr": "turkish",
}  # fmt: skip
_STEMMING = threading.Lock()  # a stemmer keeps its word in itself


def words_of(text: str, language: str = ENGLISH) -> dict[str, str]:
    """Maps each word's plain form to its first spelling."""
    found: dict[str, str] = {}
    for plain, spelled in each_word(text, language):
        found.setdefault(plain, spelled)
    return found


def each_word(text: str, language: str) -> Iterator[tuple[str, str]]:
    """Yields plain forms with their spellings. Scripts without spaces give character pairs."""
    for unspaced, word in _pattern().findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            yield from ((piece, piece) for piece in _pieces(unspaced))
        elif plain := _plain(word, language):
            yield plain, word


@cache
def _pattern() -> Any:
    import regex

    return regex.compile(rf"(?V1)([{_UNSPACED}]+)|([[\p{{L}}\p{{M}}\p{{N}}]--[{_UNSPACED}]]+)")


def _pieces(run: str) -> list[str]:
    """One Han character is often a word. Hiragana alone is mostly grammar, unless it is all there is."""
    pairs = [run[start : start + 2] for start in range(len(run) - 1)] or [run]
    pieces = [each for each in (*pairs, *_HAN.findall(run)) if each not in _FILLERS]
    return [each for each in pieces if not _HIRAGANA.fullmatch(each)] or pieces


@lru_cache(maxsize=65_536)
def _plain(word: str, language: str) -> str:
    """Removes case, the ending and accents. A word that says nothing becomes empty."""
    if (word := word.casefold()) in _FILLERS:
        return ""
    if language == ENGLISH:
        word = english().irregular_forms.get(word, word)
    if language in _STEMMERS:
        with _STEMMING:
            word = _stemmer(language).stemWord(_without_accents(word) if language == ENGLISH else word)
    return _without_accents(word)


def _without_accents(word: str) -> str:
    return _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word))


@cache
def _stemmer(language: str) -> Any:
    import snowballstemmer  # it imports every language

    return snowballstemmer.stemmer(_STEMMERS[language])
