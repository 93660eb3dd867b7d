"""Finds words that are nearly a given phrase."""

import re
import unicodedata
from collections.abc import Iterator
from enum import IntEnum
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz.distance import OSA

_WORD = re.compile(r"[^\W_]+")
_JOINT = re.compile(r"[ \-‐‑–'’_]")
_PLURALS = (("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("fe", "ves"), ("man", "men"))
_SHORTEST_SLIP, _LONG = 4, 8  # letters; a long word may have two slips


class Difference(IntEnum):
    """The slightest comes first."""

    SPACING = 0  # hyphens, spaces, apostrophes or accents
    PLURAL = 1
    SLIP = 2  # a letter is missing, added, changed or swapped


class NearSpelling(NamedTuple):
    difference: Difference
    slips: int
    start: int
    end: int


def near_spellings(phrase: str, text: str, shortest: int = _SHORTEST_SLIP) -> Iterator[NearSpelling]:
    """Yields no match that differs only in letter case, or not at all."""
    wanted = "".join(letters for _, _, letters in _words(phrase))
    words, most = _words(text), len(_words(phrase)) + 1
    allowed = 0 if len(wanted) < shortest else 1 if len(wanted) < _LONG else 2
    for first, (start, _, _) in enumerate(words if wanted else ()):
        found, joined = [], ""
        for at, (begin, end, letters) in enumerate(words[first : first + most], first):
            if at > first and not _JOINT.fullmatch(text, words[at - 1][1], begin):
                break
            if joined and wanted in (joined, letters):  # it is there by itself
                break
            joined += letters
            if joined == wanted:
                found.append(NearSpelling(Difference.SPACING, 0, start, end))
            elif _is_plural(joined, wanted) or _is_plural(wanted, joined):
                found.append(NearSpelling(Difference.PLURAL, 0, start, end))
            elif at - first == most - 2 and OSA.distance(joined, wanted, score_cutoff=allowed) <= allowed:
                found.append(NearSpelling(Difference.SLIP, OSA.distance(joined, wanted), start, end))
        if found and text[start : (best := min(found)).end].casefold() != phrase.casefold():
            yield best


@lru_cache(maxsize=512)
def _words(text: str) -> list[tuple[int, int, str]]:
    return [(*word.span(), _bare(word[0])) for word in _WORD.finditer(text)]


def _bare(word: str) -> str:
    if word.isascii():
        return word.lower()
    return "".join(
        each for each in unicodedata.normalize("NFD", word.casefold()) if not "\u0300" <= each <= "\u036f"
    )


def _is_plural(many: str, one: str) -> bool:
    return (
        many[:1] == one[:1]
        and len(one) > 2
        and any(
            one.endswith(ending) and many == one.removesuffix(ending) + plural for ending, plural in _PLURALS
        )
    )
