"""The parts of the desktop bundle that can be tried without building one."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import threading
from configparser import ConfigParser
from dataclasses import replace
from functools import partial
from http.server import HTTPServer, SimpleHTTPRequestHandler
from importlib import import_module, metadata
from pathlib import Path

import PySide6.QtCore
import pytest
import qtawesome

from studio.tokens import catalog, tiktoken_sources
from studio.tokens.download import OFFLINE_VARIABLE
from studio.tokens.encodings import ENCODINGS
from tests.support.paths import ROOT

BUNDLE = ROOT / "packaging" / "bundle"


@pytest.fixture
def load(monkeypatch):
    monkeypatch.syspath_prepend(BUNDLE)
    return import_module


@pytest.fixture
def publisher(tmp_path, monkeypatch):
    """Serves a gpt2 vocabulary of single letters, and none of the others."""
    data = json.dumps({"a": 0, "b": 1, "<|endoftext|>": 2}).encode()
    (tmp_path / "gpt2").write_bytes(data)
    server = HTTPServer(("127.0.0.1", 0), partial(SimpleHTTPRequestHandler, directory=tmp_path))
    threading.Thread(target=server.serve_forever, args=(0.01,)).start()
    for name, vocabulary in ENCODINGS.items():
        url, checksum = f"http://127.0.0.1:{server.server_port}/{name}", hashlib.sha256(data).hexdigest()
        monkeypatch.setitem(ENCODINGS, name, replace(vocabulary, url=url, sha256=checksum, hub_copy=None))
    monkeypatch.delenv(OFFLINE_VARIABLE)
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    yield
    server.shutdown()
    server.server_close()


def test_the_studio_finds_the_vocabularies_that_could_be_had(load, publisher, tmp_path, monkeypatch, capsys):
    resources = tmp_path / "resources"
    gathered = load("vocabularies").gather_vocabularies(resources / "vocabularies", tmp_path / "downloads")
    assert gathered == ["gpt2"]
    assert "o200k_base: 127.0.0.1 answered 404" in capsys.readouterr().out
    assert catalog.best_available() == "estimate"
    monkeypatch.setattr(tiktoken_sources, "resources_folder", lambda: resources)
    assert catalog.load_tokenizer("").name == "gpt2"
    assert catalog.load_tokenizer("").count("abba") == 4


def test_notices_cover_what_is_bundled_and_no_more(load, tmp_path):
    font = next(Path(qtawesome.__file__).with_name("fonts").glob("phosphor*.ttf"))
    stranger = tmp_path / "libstranger.so"
    stranger.touch()
    sources = [PySide6.QtCore.__file__, font, stranger, ROOT / "studio" / "__main__.py"]
    text = load("notices").notices_for(map(str, sources), ROOT)
    assert f"PySide6_Essentials {metadata.version('PySide6_Essentials')}" in text
    for words in (
        "GNU LESSER GENERAL PUBLIC",
        "2020 Phosphor Icons",
        "Spyder",
        "Python Software",
        "libstranger",
    ):
        assert words in text
    assert "SQLAlchemy" not in text
    assert "locations.py" not in text


def test_a_library_without_a_licence_stops_the_build(load, tmp_path, monkeypatch):
    notices = load("notices")
    (tmp_path / "bare-1.dist-info").mkdir()
    (tmp_path / "bare-1.dist-info" / "METADATA").write_text("Name: bare\nVersion: 1\n")
    (tmp_path / "bare-1.dist-info" / "RECORD").write_text("bare.py,,\n")
    (tmp_path / "bare.py").touch()
    monkeypatch.syspath_prepend(tmp_path)
    with pytest.raises(notices.MissingLicenceError, match="bare has no licence"):
        notices.notices_for([str(tmp_path / "bare.py")], ROOT)


def test_the_smoke_test_fails_a_broken_program(load):
    smoke = load("smoke")
    with pytest.raises(smoke.SmokeTestError, match=r"(?s)convert .* status 1.*no Qt"):
        smoke.smoke_test([sys.executable, "-c", "raise SystemExit('no Qt')"])


@pytest.mark.skipif(sys.platform != "linux", reason="desktop entries are a Linux matter")
def test_the_desktop_entry_comes_and_goes(tmp_path):
    folder, data = tmp_path / "my $5 apps", tmp_path / "data"
    shutil.copytree(BUNDLE / "linux", folder)
    shutil.copy(ROOT / "resources" / "icons" / "lore-studio.svg", folder)
    install = partial(subprocess.run, env={**os.environ, "XDG_DATA_HOME": str(data)}, check=True)
    install([folder / "install.sh"])
    entry = ConfigParser(interpolation=None)
    entry.read(data / "applications" / "lore-studio.desktop")
    assert entry["Desktop Entry"]["Exec"] == rf'"{tmp_path}/my \\$5 apps/lore-studio" %F'
    assert (
        entry["Desktop Entry"]["MimeType"].rstrip(";") in (data / "mime/packages/lore-studio.xml").read_text()
    )
    install([folder / "install.sh", "--remove"])
    assert not list(data.rglob("*lore-studio*"))
