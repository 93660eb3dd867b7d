import json

import pytest

from studio.common.errors import StudioError
from studio.tokens import catalog
from studio.tokens.install import checked_install, find_install, set_install_folder
from studio.tokens.source import FetchFailed, VocabularyMissing
from studio.worker.client import Worker
from studio.workflows.simulate.jobs import CountTokens
from tests.support.tokenizer_files import byte_level_json, sentencepiece_model, write_install


@pytest.fixture
def install(tmp_path):
    set_install_folder(folder := write_install(tmp_path / "Silly Tävern"))
    return folder


def test_a_family_counts_as_sillytavern_does(install):
    claude, llama3, gemma = (catalog.load_tokenizer(name).count for name in ("claude", "llama3", "gemma"))
    assert (claude(""), gemma(""), gemma("\n\n")) == (0, 0, 1)
    assert claude("<EOT>") == llama3("<EOT>") == 1
    assert (claude("Ｚ"), llama3("Ｚ")) == (1, 3)
    assert (llama3("\ud83d b"), gemma("\ud83d b")) == (llama3("🐠b"), gemma("🐠b"))


def test_llama3_stands_in_until_the_install_has_downloaded_a_family(install):
    assert catalog.load_tokenizer("deepseek").count("Ｚ") == 3
    assert "llama3" in catalog.stand_in_notice("deepseek")
    (downloads := install / "data" / "_cache").mkdir(parents=True)
    (downloads / "deepseek.json").write_bytes(byte_level_json(like_claude=True))
    assert catalog.load_tokenizer("deepseek").count("Ｚ") == 1
    assert catalog.stand_in_notice("deepseek") == ""


@pytest.mark.parametrize("file_name", ["gemma.model", "claude.json"])
@pytest.mark.parametrize("data", [b"", b"<html>", b"{}"])
def test_a_damaged_file_is_named(install, file_name, data):
    (install / "src" / "tokenizers" / file_name).write_bytes(data)
    with pytest.raises(VocabularyMissing, match=file_name):
        catalog.load_tokenizer(file_name.partition(".")[0])


def test_without_an_install_the_publishers_file_is_fetched(publisher):
    publisher.offer("/01-ai/Yi-6B/resolve/main/tokenizer.model", sentencepiece_model(like_gemma=True))
    assert not catalog.is_available("yi")
    catalog.fetch_vocabulary("yi")
    assert catalog.load_tokenizer("yi").count("\n\n") == 1


@pytest.mark.parametrize("name", ["claude", "gemma", "yi"])
def test_a_failed_download_names_the_option(publisher, name):
    publisher.offer("/google/gemma-7b/resolve/main/tokenizer.model", status=401)
    publisher.offer("/01-ai/Yi-6B/resolve/main/tokenizer.model", b"<html>")
    with pytest.raises(FetchFailed, match="--sillytavern"):
        catalog.fetch_vocabulary(name)
    assert not catalog.is_available(name)


def test_an_installs_packages_supply_an_encoding_only_if_it_is_sound(install, published, monkeypatch):
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    tokens = published["cl100k_base"].decode().split()[::2]
    (path := install / "node_modules/tiktoken/encoders/cl100k_base.json").parent.mkdir(parents=True)
    path.write_text(json.dumps({"bpe_ranks": " ".join(["!", "0", *tokens[:-1]])}))
    assert not catalog.is_available("cl100k_base")
    path.write_text(json.dumps({"bpe_ranks": " ".join(["!", "0", *tokens])}))
    assert catalog.load_tokenizer("cl100k_base").count("hello world") == 2


def test_an_install_is_found_from_a_users_folder(install, tmp_path):
    (user := install / "data" / "default-user").mkdir(parents=True)
    assert find_install(user) == checked_install(user) == install
    assert find_install(tmp_path) is None
    with pytest.raises(StudioError, match="src/tokenizers"):
        checked_install(tmp_path)


def test_a_living_worker_follows_the_folder(install, tmp_path):
    other = write_install(tmp_path / "other")
    (other / "src/tokenizers/claude.json").write_bytes(byte_level_json(like_claude=False))
    with Worker() as worker:
        assert worker.run(CountTokens("claude", ("Ｚ",))) == [1]
        set_install_folder(other)
        assert worker.run(CountTokens("claude", ("Ｚ",))) == [3]
