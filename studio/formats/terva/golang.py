"""Text as Go treats it, where Python differs."""

import re
from collections.abc import Iterable, Iterator

# Python's own list also has U+001C to U+001F.
SPACES = "\t\n\v\f\r \x85\xa0\u1680\u2028\u2029\u202f\u205f\u3000" + "".join(map(chr, range(0x2000, 0x200B)))
LARGEST_INT = 2**63 - 1
_SURROGATE = re.compile("[\ud800-\udfff]")


def trim(text: str) -> str:
    return text.strip(SPACES)


def trim_all(texts: Iterable[str]) -> list[str]:
    return [trimmed for text in texts if (trimmed := text.strip(SPACES))]


def valid(text: str) -> str:
    """Half a surrogate pair becomes U+FFFD, as when Go reads JSON."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def lower(text: str) -> str:
    """One code point for one, so a place in the result is the same place in the text."""
    return text.replace("İ", "i").replace("Σ", "σ").lower()


def whole(number: float) -> int:
    return max(-LARGEST_INT, min(int(number), LARGEST_INT))


def is_word(character: str) -> bool:
    return character.isalpha() or character.isdecimal() or character == "_"


def stands_alone(text: str, start: int, end: int) -> bool:
    return not (is_word(text[start - 1 : start]) or is_word(text[end : end + 1]))


def occurrences(needle: str, text: str) -> Iterator[int]:
    """Overlapping ones too."""
    start = text.find(needle)
    while start >= 0:
        yield start
        start = text.find(needle, start + 1)
