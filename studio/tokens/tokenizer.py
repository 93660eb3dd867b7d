"""Defines a tokenizer, and the two estimates that need no vocabulary."""

import math
from abc import ABC, abstractmethod


class Tokenizer(ABC):
    name: str
    is_estimate: bool = False
    is_tiktoken: bool = False
    # No token holds a letter and then a space, or a newline and then a visible character other than a slash.
    splits_at_words: bool = False

    @abstractmethod
    def count(self, text: str) -> int:
        """Counts the tokens with no framing added, and with `<|endoftext|>` as ordinary text."""


class SillyTavernEstimate(Tokenizer):
    name = "estimate"
    is_estimate = True

    def count(self, text: str) -> int:
        # The host divides doubles, so exact arithmetic could differ at multiples of 67 bytes.
        return math.ceil(utf8_length(text) / 3.35)


class TervaEstimate(Tokenizer):
    name = "terva-estimate"
    is_estimate = True

    def count(self, text: str) -> int:
        return utf8_length(text) // 4


def utf8_length(text: str) -> int:
    if text.isascii():
        return len(text)
    try:
        return len(text.encode())
    except UnicodeEncodeError:
        return len(well_formed(text).encode())


def well_formed(text: str) -> str:
    """Joins paired surrogates and turns a lone one into U+FFFD, as JavaScript does when it encodes."""
    return text.encode("utf-16", "surrogatepass").decode("utf-16", "replace")
