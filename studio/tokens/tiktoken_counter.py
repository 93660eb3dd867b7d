"""Counts with tiktoken, from the bytes of a vocabulary file."""

import base64
import json
import re
from collections.abc import Iterator

from studio.tokens.tokenizer import Tokenizer

# tiktoken's regex engine overflows its stack on a run of about a million characters.
LONGEST_SLICE = 250_000
# Every encoding starts a new piece at a space after a letter, so a cut there changes no count.
_UP_TO_LAST_WORD_END = re.compile(r".*[^\W\d_](?= )", re.DOTALL)


class TiktokenCounter(Tokenizer):
    is_tiktoken = True

    def __init__(self, name: str, pattern: str, vocabulary: bytes) -> None:
        import tiktoken

        self.name = name
        ranks = _gpt2_ranks(vocabulary) if vocabulary.startswith(b"{") else _listed_ranks(vocabulary)
        encoding = tiktoken.Encoding(name, pat_str=pattern, mergeable_ranks=ranks, special_tokens={})
        self._encode = encoding.encode_ordinary

    def count(self, text: str) -> int:
        if len(text) <= LONGEST_SLICE:
            return len(self._encode(text))
        return sum(len(self._encode(piece)) for piece in _slices(text))


def _slices(text: str) -> Iterator[str]:
    start = 0
    while len(text) - start > LONGEST_SLICE:
        words = _UP_TO_LAST_WORD_END.match(text, start, start + LONGEST_SLICE)
        end = words.end() if words else start + LONGEST_SLICE
        yield text[start:end]
        start = end
    yield text[start:]


def _listed_ranks(vocabulary: bytes) -> dict[bytes, int]:
    words = vocabulary.split()
    return dict(zip(map(base64.b64decode, words[::2]), map(int, words[1::2]), strict=True))


def _gpt2_ranks(vocabulary: bytes) -> dict[bytes, int]:
    """GPT-2 spells a visible byte as its Latin-1 character, and the others in turn from U+0100 on."""
    invisible = [*range(0x21), *range(0x7F, 0xA1), 0xAD]
    to_latin1 = dict(enumerate(invisible, start=0x100))
    ranks: dict[str, int] = json.loads(vocabulary)
    del ranks["<|endoftext|>"]
    return {token.translate(to_latin1).encode("latin-1"): rank for token, rank in ranks.items()}
