import json

import pytest
import tiktoken
from hypothesis import given
from hypothesis import strategies as st
from tiktoken_ext import openai_public

from studio.tokens import encodings
from studio.tokens.catalog import load_tokenizer
from studio.tokens.encodings import ENCODINGS

pytestmark = pytest.mark.usefixtures("vocabularies")

AWKWARD = st.lists(
    st.sampled_from(
        [" ", "  ", "\n", "\r\n", "'s", "'", "Word", "a", "12", "/", "²", "é", "語", "🐝", "\xad"]
    )
    | st.text(max_size=3)
).map("".join)


@pytest.mark.parametrize(
    ("text", "sillytavern", "terva"),
    [
        ("", 0, 0),
        ("a", 1, 0),
        ("a" * 67, 20, 16),
        ("a" * 68, 21, 17),
        ("語語語語", 4, 3),
        ("\ud83d" * 4, 4, 3),
        ("\ud83d\udc1d" * 2, 3, 2),
    ],
    ids=range(7),
)
def test_estimates_go_by_utf8_bytes(text, sillytavern, terva):
    assert load_tokenizer("estimate").count(text) == sillytavern
    assert load_tokenizer("terva-estimate").count(text) == terva


@pytest.mark.parametrize("name", ["gpt2", "cl100k_base"])
@given(text=AWKWARD)
def test_counts_are_tiktokens(name, text):
    text += "<|endoftext|>"
    assert load_tokenizer(name).count(text) == len(tiktoken.get_encoding(name).encode_ordinary(text))


@pytest.mark.parametrize("name", sorted(ENCODINGS))
def test_the_table_of_encodings_is_tiktokens(name, monkeypatch):
    def listed(url, expected_hash):
        return url, expected_hash

    def gpt2(encoder_json_file, encoder_json_hash, **_):
        return encoder_json_file, encoder_json_hash

    monkeypatch.setattr(openai_public, "load_tiktoken_bpe", listed)
    monkeypatch.setattr(openai_public, "data_gym_to_mergeable_bpe_ranks", gpt2)
    theirs, ours = openai_public.ENCODING_CONSTRUCTORS[name](), ENCODINGS[name]
    assert theirs["mergeable_ranks"] == (ours.url, ours.sha256)
    assert theirs["pat_str"] == ours.pattern


@pytest.mark.parametrize("name", ["gpt2", "cl100k_base"])
@given(phrases=st.lists(AWKWARD.map(lambda text: text[:20]), min_size=5))
def test_slicing_long_prose_changes_no_count(name, phrases):
    text = "a ".join(phrases)
    whole = load_tokenizer(name).count(text)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(encodings, "LONGEST_SLICE", 30)
        assert load_tokenizer(name).count(text) == whole


@pytest.mark.parametrize("name", ["gpt2", "cl100k_base"])
def test_hard_texts_are_counted(name):
    count = load_tokenizer(name).count
    assert count("a\ud800b") == count("a\ufffdb")
    assert count(" " * 1_100_000 + "x") == pytest.approx(11 * count(" " * 100_000), rel=0.01)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_tokenizer_json_counts_plainly(tmp_path, tokenizer_json, encoding):
    path = tmp_path / "tokenizer.json"
    path.write_text(json.dumps(tokenizer_json, ensure_ascii=False), encoding=encoding)
    tokenizer = load_tokenizer(str(path))
    assert [tokenizer.count(text) for text in ("", "café", "a b c d e f", "a \ud800")] == [0, 1, 6, 2]
    assert not (tokenizer.is_estimate or tokenizer.is_tiktoken)
