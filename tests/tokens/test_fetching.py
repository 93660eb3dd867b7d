import hashlib
import json
import os
import socket
from dataclasses import replace

import pytest

from studio.common.progress import Cancelled
from studio.tokens import catalog, download
from studio.tokens.encodings import ENCODINGS
from studio.tokens.source import FetchFailed, vocabulary_folder
from studio.tokens.tiktoken_sources import cache_name
from tests.support.progress import NotedProgress

HUB_GPT2 = "/openai-community/gpt2/resolve/main/vocab.json"
HUB_MODEL = "/owner/model/resolve/main/tokenizer.json"


def kept_files():
    return list(vocabulary_folder().glob("*"))


def test_a_download_reports_progress_and_happens_once(publisher, published):
    data = published["cl100k_base"]
    publisher.offer("/cl100k_base", data)
    progress = NotedProgress()
    for _ in range(2):
        catalog.fetch_vocabulary("cl100k_base", progress)
    assert progress.steps[0] < progress.steps[-1] == (len(data), len(data))
    assert len(publisher.requests) == len(kept_files()) == 1
    assert "Authorization" not in publisher.requests[0][1]
    assert catalog.load_tokenizer("cl100k_base").count("hello world") == 2


def test_a_damaged_copy_is_fetched_again(publisher, published):
    download.store(vocabulary_folder() / cache_name(ENCODINGS["gpt2"].url), b"{")
    assert not catalog.is_available("gpt2")
    publisher.offer("/gpt2", published["gpt2"])
    catalog.fetch_vocabulary("gpt2")
    assert catalog.is_available("gpt2")


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 503}, "answered 503 Service Unavailable"),
        ({"body": b"<html>Sign in to the wifi"}, "does not match its publisher’s checksum"),
        ({"body": b"IQ==", "headers": {"Content-Length": "99"}}, "stopped"),
    ],
)
def test_a_failure_says_why_and_keeps_nothing(publisher, answer, cause):
    publisher.offer("/cl100k_base", **answer)
    with pytest.raises(FetchFailed, match=f"cl100k_base: .*{cause}"):
        catalog.fetch_vocabulary("cl100k_base")
    assert not kept_files()


def test_a_silent_host_is_given_up(publisher, monkeypatch):
    monkeypatch.setattr(download, "SILENCE_SECONDS", 0.05)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        url = f"http://127.0.0.1:{silent.getsockname()[1]}/"
        monkeypatch.setitem(ENCODINGS, "o200k_base", replace(ENCODINGS["o200k_base"], url=url))
        with pytest.raises(FetchFailed, match="did not answer in time"):
            catalog.fetch_vocabulary("o200k_base")


def test_a_cache_that_cannot_be_written_is_named(publisher, published, studio_home):
    (studio_home / "cache").write_text("a file in the way")
    publisher.offer("/gpt2", published["gpt2"])
    with pytest.raises(FetchFailed, match="Could not save the vocabulary in"):
        catalog.fetch_vocabulary("gpt2")
    assert catalog.fetch_best() == "estimate"


def test_cancelling_keeps_nothing_and_is_no_failure(publisher, published):
    publisher.offer("/o200k_base", published["cl100k_base"])
    progress = NotedProgress(limit=2)
    with pytest.raises(Cancelled):
        catalog.fetch_best(progress)
    assert len(progress.steps) == 2
    assert not kept_files()


def test_a_proxy_is_used(publisher, published, monkeypatch):
    monkeypatch.setenv("http_proxy", publisher.url)
    publisher.offer("/gpt2", published["gpt2"])
    catalog.fetch_vocabulary("gpt2")
    # Only a proxy is asked with the whole address.
    assert [path for path, _ in publisher.requests] == [f"{publisher.url}/gpt2"]


def test_the_best_falls_back_to_the_hubs_gpt2(publisher, published):
    publisher.offer(HUB_GPT2, published["gpt2"])
    assert catalog.fetch_best() == "gpt2"
    assert [path for path, _ in publisher.requests] == ["/o200k_base", "/gpt2", HUB_GPT2]


def test_a_failure_is_remembered_for_some_hours(publisher, published):
    assert catalog.fetch_best() == "estimate"
    publisher.requests.clear()
    publisher.offer("/gpt2", published["gpt2"])
    assert catalog.fetch_best() == "estimate"
    assert not publisher.requests
    for marker in kept_files():
        earlier = marker.stat().st_mtime - catalog.RETRY_SECONDS - 1
        os.utime(marker, (earlier, earlier))
    assert catalog.fetch_best() == "gpt2"


def test_offline_means_no_request(publisher, monkeypatch):
    monkeypatch.setenv("LORE_STUDIO_OFFLINE", "1")
    assert catalog.fetch_best() == "estimate"
    for name in ("gpt2", "owner/model"):
        with pytest.raises(FetchFailed, match="LORE_STUDIO_OFFLINE is set"):
            catalog.fetch_vocabulary(name)
    assert not publisher.requests


def test_a_hub_model_is_fetched_with_the_users_token(publisher, tokenizer_json):
    data = json.dumps(tokenizer_json).encode()
    tag = hashlib.sha256(data).hexdigest()
    publisher.offer(HUB_MODEL, status=302, headers={"Location": "/blob", "X-Linked-ETag": f'"{tag}"'})
    publisher.offer("/blob", data)
    assert not catalog.is_available("owner/model")
    catalog.fetch_vocabulary("owner/model")
    assert catalog.load_tokenizer("owner/model").count("a b c") == 3
    assert publisher.requests[0][1]["Authorization"] == "Bearer hf_made_up"


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ({"status": 401}, "gated model needs your access token"),
        ({"status": 404}, "that the model has a tokenizer.json"),
        ({"body": b"<html>"}, "not a readable tokenizer.json"),
        ({"body": b"{}", "headers": {"ETag": f'"{"0" * 40}"'}}, "does not match Hugging Face’s checksum"),
    ],
)
def test_a_hub_failure_says_why(publisher, answer, cause):
    publisher.offer(HUB_MODEL, **answer)
    with pytest.raises(FetchFailed, match=f"owner/model: .*{cause}"):
        catalog.fetch_vocabulary("owner/model")
    assert not kept_files()
