"""Lists tiktoken's encodings: where each is published, its checksum, and how it splits text.

tiktoken's own loader is not used, because it downloads whatever it misses, with no time-out or progress,
and writes to its cache. A test holds this table to tiktoken's.
"""

from dataclasses import dataclass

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
