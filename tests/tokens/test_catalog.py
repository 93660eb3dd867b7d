import json
import subprocess
import sys
import tempfile

import pytest

from studio.tokens import catalog
from studio.tokens.encodings import ENCODINGS
from studio.tokens.source import VocabularyMissing
from studio.tokens.tiktoken_sources import cache_name

pytestmark = pytest.mark.usefixtures("vocabularies")


def test_tokenizers_say_what_they_are():
    gpt2, estimate = catalog.load_tokenizer("gpt2"), catalog.load_tokenizer("estimate")
    assert (gpt2.name, gpt2.is_tiktoken, gpt2.is_estimate) == ("gpt2", True, False)
    assert (estimate.name, estimate.is_tiktoken, estimate.is_estimate) == ("estimate", False, True)
    assert catalog.load_tokenizer("gpt2") is gpt2
    estimates = [name for name in catalog.KNOWN_TOKENIZERS if catalog.is_estimate(name)]
    assert estimates == ["estimate", "terva-estimate"]


def test_only_the_empty_name_is_replaced(monkeypatch):
    assert catalog.load_tokenizer("").name == catalog.fetch_best() == "gpt2"
    with pytest.raises(VocabularyMissing, match="o200k_base has not been downloaded"):
        catalog.load_tokenizer("o200k_base")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    assert catalog.best_available() == catalog.fetch_best() == "estimate"
    assert catalog.is_estimate("")


@pytest.mark.parametrize(
    "name", ["cl100k", "a/b/c", "../..x", "~nobody-at-all", "nul\0", "x" * 5000], ids=range(6)
)
def test_an_unknown_name_lists_the_known_ones(name):
    assert not catalog.is_available(name)
    for action in (catalog.load_tokenizer, catalog.fetch_vocabulary):
        with pytest.raises(VocabularyMissing, match=r"no tokenizer called .* cl100k_base"):
            action(name)


@pytest.mark.parametrize("variable", ["TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR", None])
def test_tiktokens_caches_are_read_and_left_alone(variable, published, tmp_path, monkeypatch):
    folder = tmp_path / "data-gym-cache"
    folder.mkdir()
    (folder / cache_name(ENCODINGS["cl100k_base"].url)).write_bytes(published["cl100k_base"])
    (folder / cache_name(ENCODINGS["gpt2"].url)).write_bytes(published["gpt2"][:999])
    before = {path: path.read_bytes() for path in folder.iterdir()}
    monkeypatch.delenv("TIKTOKEN_CACHE_DIR")
    if variable:
        monkeypatch.setenv(variable, str(folder))
    else:
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    assert catalog.load_tokenizer("cl100k_base").count("hello world") == 2
    assert not catalog.is_available("gpt2")
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_a_tiktoken_file_is_known_by_its_checksum(published, tmp_path):
    path = tmp_path / "mine.tiktoken"
    path.write_bytes(published["cl100k_base"])
    assert catalog.load_tokenizer(str(path)).count("hello world") == 2
    assert catalog.display_name(str(path)) == "mine.tiktoken"
    path.write_bytes(b"IQ== 0\n")
    with pytest.raises(VocabularyMissing, match=r"mine\.tiktoken: its checksum matches none"):
        catalog.load_tokenizer(str(path))


def test_a_models_folder_stands_for_its_tokenizer(tmp_path, tokenizer_json):
    (tmp_path / "tokenizer.json").write_text(json.dumps(tokenizer_json))
    assert catalog.load_tokenizer(str(tmp_path)).count("a b") == 2
    assert catalog.display_name(str(tmp_path)) == f"{tmp_path.name}/tokenizer.json"


@pytest.mark.parametrize("data", [None, b"", b"[]", b'{"entries": {}}', b"<html>", b"\x80\x81"])
def test_a_bad_file_is_named(tmp_path, data):
    path = tmp_path / "wrong.json"
    if data is not None:
        path.write_bytes(data)
    with pytest.raises(VocabularyMissing, match=r"wrong\.json: (there is no such file|this is not)"):
        catalog.load_tokenizer(str(path))


def test_asking_what_is_available_imports_nothing_heavy():
    script = (
        "import sys; from studio.tokens import catalog as c;"
        "print(c.fetch_best(), c.is_available('owner/model'),"
        "*{'tiktoken', 'tokenizers', 'httpx', 'huggingface_hub'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["gpt2", "False"]
