"""The words by which a memory is found."""

import re
import unicodedata
from functools import cache, lru_cache
from typing import Any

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


def words_of(text: str) -> dict[str, str]:
    """Maps each word's plain form to its first spelling. Scripts without spaces give character pairs."""
    found: dict[str, str] = {}
    for unspaced, word in _pattern().findall(unicodedata.normalize("NFKC", text)):
        if unspaced:
            found.update((piece, piece) for piece in _pieces(unspaced))
        elif plain := _plain(word):
            found.setdefault(plain, word)
    return found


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
def _plain(word: str) -> str:
    """Removes case, accents and an English ending. A word that says nothing becomes empty."""
    word = _LATIN_ACCENTS.sub("", unicodedata.normalize("NFD", word.casefold()))
    if word in _FILLERS:
        return ""
    if len(word) > 4 and word.endswith(("ies", "ied")):
        return f"{word[:-3]}y"
    if len(word) > 3 and word.endswith("s") and not word.endswith(("ss", "us")):
        word = word[:-1]
    for ending in ("ing", "ed", "e"):
        if word.endswith(ending) and len(word) - len(ending) >= 4:
            return word.removesuffix(ending)
    return word
