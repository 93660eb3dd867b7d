"""How common a word is, in any of the forty languages of `wordfreq`."""

import math
import re
from collections.abc import Iterable
from functools import cache
from itertools import islice

# On the Zipf scale, where 3 is once in a million words and 6 is once in a thousand.
EVERYDAY, VERY_COMMON = 4.6, 5.5
ENGLISH = "en"
_LIST = "small"  # every word from 3 up
_WORD = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")  # Chinese and Japanese have no spaces
_SAMPLE, _TOP = 3000, 100
_EVERYDAY_AS_NAME = 5.1
_ABROAD = ("de", "nl")
_NAME_GAP, _PLURAL_GAP = 0.65, 1.35


def commonness(word: str, language: str) -> float:
    """Returns 0 for a rare word, and for a phrase."""
    share = _shares(language).get(word.casefold().replace("’", "'"))
    return math.log10(share) + 9 if share else 0


def is_very_common(word: str, language: str = ENGLISH) -> bool:
    return commonness(word, language) >= VERY_COMMON


def is_everyday(word: str, language: str = ENGLISH, *, as_name: bool = False) -> bool:
    """“John” and “Japan” are frequent too, but no everyday words: they are nearly as frequent abroad.

    A word that a text uses `as_name`, such as “Jack” or “Rose”, must be commoner to count.
    """
    own = commonness(word, language)
    if own < (_EVERYDAY_AS_NAME if as_name else EVERYDAY):
        return False
    if language != ENGLISH or is_plain_english(word):
        return True
    return all(commonness(word, other) < own - _NAME_GAP for other in _ABROAD)


def is_plain_english(word: str) -> bool:
    """Tells whether a word is surely more than a name. The lists have no capitals, so its endings must."""
    word, own = word.casefold(), commonness(word, ENGLISH)
    stems = {word, word.removesuffix("e"), word + word[-1:], re.sub("y$", "i", word)}
    forms = (stem + ending for stem in stems for ending in ("ed", "ing", "ly", "est"))
    plurals = word + "s", word + "es", re.sub("y$", "ie", re.sub("fe?$", "ve", word)) + "s"
    return bool(own) and (
        own >= VERY_COMMON
        or any(commonness(each, ENGLISH) for each in forms)
        or any(commonness(each, ENGLISH) > own - _PLURAL_GAP for each in plurals)
    )


@cache
def everyday_words(language: str) -> tuple[str, ...]:
    """Returns them with the commonest first."""
    return tuple(
        word for word in _shares(language) if word.isalpha() and commonness(word, language) >= EVERYDAY
    )


def language_of(texts: Iterable[str]) -> str:
    """Returns the language whose commonest words make up the most of the texts."""
    words = list(islice((each[0] for text in texts for each in _WORD.finditer(text.casefold())), _SAMPLE))

    def share(language: str) -> float:
        return sum(map(_top_words(language).__contains__, words)) / len(words)

    if not words or share(ENGLISH) > 0.25:  # the other lists take half a second to read
        return ENGLISH
    import wordfreq

    best = max(sorted(wordfreq.available_languages(_LIST)), key=share)
    # An English name or two can be another language's words.
    is_clear = len(_top_words(best).intersection(words)) >= 3 or not any(map(str.isascii, words))
    return str(best) if is_clear and share(best) > max(0.15, 1.5 * share(ENGLISH)) else ENGLISH


@cache
def _shares(language: str) -> dict[str, float]:
    import wordfreq  # slow to import

    return dict(wordfreq.get_frequency_dict(language, _LIST))


@cache
def _top_words(language: str) -> frozenset[str]:
    import wordfreq

    buckets = wordfreq.read_cBpack(wordfreq.available_languages(_LIST)[language])
    return frozenset(islice((word for bucket in buckets for word in bucket), _TOP))
