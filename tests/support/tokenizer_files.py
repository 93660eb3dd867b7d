"""A made-up SillyTavern install, whose small tokenizers are laid out as the real ones are."""

import io
import json
from functools import cache

import sentencepiece

SENTENCES = [
    "The wheel turns by the weir, and it's the miller's pride.",
    "Маяк стоит на скале.  那座灯塔很高。",
    "It holds the river back:   1,204 lanterns / a café!",
]
LLAMA3_PATTERN = (
    r"(?i:'s|'t|'re|'ve|'m|'ll|'d)|[^\r\n\p{L}\p{N}]?\p{L}+|\p{N}{1,3}| ?[^\s\p{L}\p{N}]+[\r\n]*"
    r"|\s*[\r\n]+|\s+(?!\S)|\s+"
)


@cache
def sentencepiece_model(*, like_gemma):
    """Gemma has tokens for runs of newlines. Llama has none, and puts a space before every text."""
    sentencepiece.SentencePieceTrainer.train(
        sentence_iterator=iter(SENTENCES * 5),
        model_writer=(model := io.BytesIO()),
        model_type="bpe",
        vocab_size=420 if like_gemma else 350,
        byte_fallback=True,
        normalization_rule_name="identity",
        remove_extra_whitespaces=False,
        allow_whitespace_only_pieces=True,
        add_dummy_prefix=not like_gemma,
        user_defined_symbols=["\n", "\n\n", "\n\n\n"] if like_gemma else [],
        minloglevel=2,
    )
    return model.getvalue()


@cache
def byte_level_json(*, like_claude):
    """Every pair of some common bytes is a token, so a count shows where the text was split."""
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    letters = [*map(chr, visible), *(chr(0x100 + n) for n in range(256 - len(visible)))]
    common = "ĊĠčehta.'s/1"
    merges = [[first, second] for first in common for second in common]
    tokens = ["<EOT>", *letters, *map("".join, merges)]
    to_bytes = {
        "type": "ByteLevel",
        "add_prefix_space": False,
        "trim_offsets": True,
        "use_regex": like_claude,
    }
    split = {"type": "Split", "pattern": {"Regex": LLAMA3_PATTERN}, "behavior": "Isolated", "invert": False}
    flags = dict.fromkeys(("single_word", "lstrip", "rstrip", "normalized"), False)
    description = {
        "version": "1.0",
        "added_tokens": [{"id": 0, "content": "<EOT>", "special": True, **flags}],
        "normalizer": {"type": "NFKC"} if like_claude else None,
        "pre_tokenizer": to_bytes
        if like_claude
        else {"type": "Sequence", "pretokenizers": [split, to_bytes]},
        "model": {"type": "BPE", "vocab": {token: n for n, token in enumerate(tokens)}, "merges": merges},
    }
    return json.dumps(description).encode()


def write_install(folder):
    (folder / "default" / "content").mkdir(parents=True)
    (tokenizers := folder / "src" / "tokenizers").mkdir(parents=True)
    (tokenizers / "claude.json").write_bytes(byte_level_json(like_claude=True))
    (tokenizers / "llama3.json").write_bytes(byte_level_json(like_claude=False))
    (tokenizers / "gemma.model").write_bytes(sentencepiece_model(like_gemma=True))
    (tokenizers / "llama.model").write_bytes(sentencepiece_model(like_gemma=False))
    return folder
