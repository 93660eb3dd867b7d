"""Lists tiktoken's encodings, with the address, checksum and pattern of each, and counts with them.

tiktoken's own loader is not used, because it downloads whatever it misses, with no time-out or progress,
and writes to its cache. A test holds this table to tiktoken's.
"""

import base64
import json
import re
from collections.abc import Iterator
from dataclasses import dataclass

from studio.tokens.tokenizer import Tokenizer

_PUBLISHER = "https://openaipublic.blob.core.windows.net"

_GPT2_PATTERN = r"'(?:[sdmt]|ll|ve|re)| ?\p{L}++| ?\p{N}++| ?[^\s\p{L}\p{N}]++|\s++$|\s+(?!\S)|\s"
_CL100K_PATTERN = (
    r"'(?i:[sdmt]|ll|ve|re)|[^\r\n\p{L}\p{N}]?+\p{L}++|\p{N}{1,3}+"
    r"| ?[^\s\p{L}\p{N}]++[\r\n]*+|\s++$|\s*[\r\n]|\s+(?!\S)|\s"
)
_LEAD = r"[^\r\n\p{L}\p{N}]?"
_UPPER = r"[\p{Lu}\p{Lt}\p{Lm}\p{Lo}\p{M}]"
_LOWER = r"[\p{Ll}\p{Lm}\p{Lo}\p{M}]"
_CONTRACTION = r"(?i:'s|'t|'re|'ve|'m|'ll|'d)?"
_O200K_PATTERN = (
    rf"{_LEAD}{_UPPER}*{_LOWER}+{_CONTRACTION}|{_LEAD}{_UPPER}+{_LOWER}*{_CONTRACTION}"
    r"|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n/]*|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@dataclass(frozen=True)
class Vocabulary:
    url: str
    sha256: str
    pattern: str
    hub_copy: tuple[str, str] | None = None  # the model and file name of the same bytes on Hugging Face


def _published(name: str, sha256: str, pattern: str) -> Vocabulary:
    return Vocabulary(f"{_PUBLISHER}/encodings/{name}.tiktoken", sha256, pattern)


ENCODINGS = {
    "o200k_base": _published(
        "o200k_base", "446a9538cb6c348e3516120d7c08b09f57c36495e2acfffe59a5bf8b0cfb1a2d", _O200K_PATTERN
    ),
    "cl100k_base": _published(
        "cl100k_base", "223921b76ee99bde995b7ff738513eef100fb51d18c93597a113bcffe865b2a7", _CL100K_PATTERN
    ),
    "p50k_base": _published(
        "p50k_base", "94b5ca7dff4d00767bc256fdd1b27e5b17361d7b8a5f968547f9f23eb70d2069", _GPT2_PATTERN
    ),
    "r50k_base": _published(
        "r50k_base", "306cd27f03c1a714eca7108e03d66b7dc042abe8c258b44c199a7ed9838dd930", _GPT2_PATTERN
    ),
    "gpt2": Vocabulary(
        f"{_PUBLISHER}/gpt-2/encodings/main/encoder.json",
        "196139668be63f3b5d6574427317ae82f612a97c5d1cdaf36ed2256dbf636783",
        _GPT2_PATTERN,
        hub_copy=("openai-community/gpt2", "vocab.json"),
    ),
}
# These differ only in their special tokens, which are ordinary text here.
ENCODINGS["o200k_harmony"] = ENCODINGS["o200k_base"]
ENCODINGS["p50k_edit"] = ENCODINGS["p50k_base"]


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
