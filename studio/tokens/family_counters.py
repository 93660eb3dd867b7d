"""Counts with a model family's file, as SillyTavern does."""

from studio.tokens.json_sources import JsonCounter
from studio.tokens.tokenizer import Tokenizer, well_formed


class FamilyJsonCounter(JsonCounter):
    reads_special_tokens = True


class SentencePieceCounter(Tokenizer):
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
        return len(self._processor.encode(well_formed(text)))
