"""A loopback server that stands in for both OpenAI's host and Hugging Face."""

import os
import threading
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import pytest

from studio.tokens.download import OFFLINE_VARIABLE
from studio.tokens.encodings import ENCODINGS
from studio.tokens.tiktoken_sources import cache_name


class Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append((self.path, self.headers))
        status, body, headers = self.server.answers.get(urlsplit(self.path).path, (404, b"", {}))
        self.send_response(status)
        for name, value in ({"Content-Length": str(len(body))} | headers).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


class Publisher(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.answers = {}
        self.requests = []

    def offer(self, path, body=b"", status=200, headers=None):
        self.answers[path] = (status, body, headers or {})

    def handle_error(self, *_):
        """A client that cancels hangs up."""


@pytest.fixture(scope="module")
def published(vocabularies):
    """The real files, by encoding."""
    names = ("gpt2", "cl100k_base")
    return {name: (vocabularies / cache_name(ENCODINGS[name].url)).read_bytes() for name in names}


@pytest.fixture
def publisher(published, monkeypatch, tmp_path):
    """An online machine with empty caches. Each encoding is asked for at /<its name>."""
    from huggingface_hub import constants

    server = Publisher()
    for name, vocabulary in ENCODINGS.items():
        monkeypatch.setitem(ENCODINGS, name, replace(vocabulary, url=f"{server.url}/{name}"))
    template = constants.HUGGINGFACE_CO_URL_TEMPLATE.replace(constants.ENDPOINT, server.url)
    monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
    monkeypatch.setattr(constants, "ENDPOINT", server.url)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "hub"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setenv("HF_TOKEN", "hf_made_up")
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", "")
    monkeypatch.delenv(OFFLINE_VARIABLE)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.fixture
def tokenizer_json():
    """One token a word, from a file that asks for a start token, truncation and padding."""
    start = {"SpecialToken": {"id": "<s>", "type_id": 0}}
    text = {"Sequence": {"id": "A", "type_id": 0}}
    return {
        "version": "1.0",
        "truncation": {"direction": "Right", "max_length": 4, "strategy": "LongestFirst", "stride": 0},
        "padding": {
            "strategy": {"Fixed": 16}, "direction": "Right", "pad_to_multiple_of": None,
            "pad_id": 0, "pad_type_id": 0, "pad_token": "?",
        },
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": {"type": "WhitespaceSplit"},
        "post_processor": {
            "type": "TemplateProcessing", "single": [start, text],
            "pair": [start, text, {"Sequence": {"id": "B", "type_id": 1}}],
            "special_tokens": {"<s>": {"id": "<s>", "ids": [1], "tokens": ["<s>"]}},
        },
        "decoder": None,
        "model": {"type": "WordLevel", "vocab": {"?": 0, "<s>": 1, "café": 2}, "unk_token": "?"},
    }  # fmt: skip
