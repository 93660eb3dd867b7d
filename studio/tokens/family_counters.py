"""Counts with a model family's file, as SillyTavern does."""

import re

from studio.tokens.json_sources import JsonCounter
from studio.tokens.tokenizer import Tokenizer

_SURROGATE_AND_NEXT = re.compile("([\ud800-\udfff])(.?)", re.DOTALL)


class FamilyJsonCounter(JsonCounter):
    reads_special_tokens = True
    splits_at_words = True

    def count(self, text: str) -> int:
        return super().count(_surrogates_paired(text))


class SentencePieceCounter(Tokenizer):
    splits_at_words = True

    def __init__(self, name: str, model: bytes) -> None:
        """Raises ValueError for bytes that are not a SentencePiece model."""
        import sentencepiece

        self.name = name
        self._processor = sentencepiece.SentencePieceProcessor()
        try:
            self._processor.LoadFromSerializedProto(model)
        except RuntimeError as error:
            raise ValueError("it is not a SentencePiece model") from error

    def count(self, text: str) -> int:
        return len(self._processor.encode(_surrogates_paired(text)))


def _surrogates_paired(text: str) -> str:
    """SillyTavern makes one character of a surrogate and the code unit after it, whatever that is."""
    return text if text.isascii() else _SURROGATE_AND_NEXT.sub(_paired, text)


def _paired(match: re.Match[str]) -> str:
    return chr(0x10000 + ((ord(match[1]) & 0x3FF) << 10) + (ord(match[2] or "\0") & 0x3FF))
