"""One language's words, from `pyspellchecker`, with the forms that its lists lack."""

import re
import unicodedata
from functools import lru_cache

import regex
from rapidfuzz import process
from rapidfuzz.distance import OSA

from studio.common.word_frequency import ENGLISH, commonness

LANGUAGES = {
    "ar": "Arabic", "eu": "Basque", "nl": "Dutch", "en": "English", "fr": "French", "de": "German",
    "it": "Italian", "lv": "Latvian", "fa": "Persian", "pt": "Portuguese", "ru": "Russian", "es": "Spanish",
}  # fmt: skip
_SCRIPTS = {"ar": "Arabic", "fa": "Arabic", "ru": "Cyrillic"}
_WITHOUT_FREQUENCIES = ("eu",)
_COMMON_IN_ENGLISH = 4.0  # rarer words of the frequency list include “alot” and “teh”
_MOST_CORRECTIONS, _LONGEST_CORRECTED = 6, 40
_SHORTEST_PART = 4
# By language: what may stand between the two words of a compound.
_JOINTS = {"en": ("",), "de": ("", "s", "n", "en", "es"), "nl": ("", "s", "e", "en")}
_ELIDED = re.compile(r"^(?:[cdjlmnst]|\w*qu|\w*ll|un|quest)'")  # French and Italian
# The English list is American.
_FROM_BRITISH = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=\w\w)our", "or"),
        (r"(?<=\w\w[iy])s(?=e[drs]?s?$|ing$|ations?$|abl[ey]$)", "z"),
        (r"(?<=\w[bt])re(?=s?$)", "er"),
        (r"(?<=\w\w\we)ll(?=ed$|ing$|ers?$|ous$)", "l"),
        (r"(?<=[fct])ence(?=s?$|less$)", "ense"),
    )
]


class Dictionary:
    def __init__(self, language: str) -> None:
        from spellchecker import SpellChecker  # only the worker needs it

        self._language = language
        self._counts = SpellChecker(language=language).word_frequency.dictionary
        self._own_script = regex.compile(rf"[\p{{{_SCRIPTS.get(language, 'Latin')}}}\p{{M}}'’]+")

    def accepts(self, word: str) -> bool:
        """A word in another script is not this dictionary's to judge."""
        if not self._own_script.fullmatch(word):
            return True
        word = plain_form(word)
        bare = word.removesuffix("'s") if self._language in ("en", "nl", "de") else _ELIDED.sub("", word)
        return self._has(word) or self._has(bare) or self._is_compound(bare)

    def corrections(self, word: str) -> list[str]:
        """Returns the nearest words, and of those the commonest first."""
        word = plain_form(word)[:_LONGEST_CORRECTED]
        near = process.extract(word, self._counts.keys(), scorer=OSA.distance, score_cutoff=2, limit=None)
        near.sort(key=lambda each: (each[1], -self._counts[each[0]]))
        return [each[0] for each in near[:_MOST_CORRECTIONS]]

    def _has(self, word: str) -> bool:
        if word in self._counts or word.replace("œ", "oe") in self._counts:
            return True
        if self._language != ENGLISH:
            return self._language not in _WITHOUT_FREQUENCIES and commonness(word, self._language) > 0
        american = word
        for pattern, spelling in _FROM_BRITISH:
            american = pattern.sub(spelling, american)
        return american in self._counts or commonness(word, ENGLISH) >= _COMMON_IN_ENGLISH

    def _is_compound(self, word: str) -> bool:
        """Writers of worlds coin many, such as “saltmarsh”."""
        return any(
            self._is_part(word[:cut].removesuffix(joint)) and self._is_part(word[cut:])
            for joint in _JOINTS.get(self._language, ())
            for cut in range(_SHORTEST_PART, min(len(word), _LONGEST_CORRECTED) - _SHORTEST_PART + 1)
        )

    def _is_part(self, word: str) -> bool:
        is_usual = self._language != ENGLISH or commonness(word, ENGLISH) > 0
        return len(word) >= _SHORTEST_PART and word in self._counts and is_usual


def plain_form(word: str) -> str:
    return unicodedata.normalize("NFC", word).lower().replace("’", "'")


@lru_cache(maxsize=1)
def dictionary_of(language: str) -> Dictionary:
    return Dictionary(language)
