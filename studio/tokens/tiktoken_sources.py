"""Finds, checks and downloads the vocabularies of tiktoken's encodings."""

import hashlib
import json
import os
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, lru_cache, partial
from pathlib import Path

from studio.common.locations import resources_folder
from studio.common.progress import Progress
from studio.tokens.download import Download, DownloadError, download, download_from_hub, store
from studio.tokens.encodings import ENCODINGS, TiktokenCounter, Vocabulary
from studio.tokens.install import install_folder
from studio.tokens.source import (
    FetchFailed,
    TokenizerSource,
    VocabularyMissing,
    file_version,
    vocabulary_folder,
)
from studio.tokens.tokenizer import Tokenizer


@dataclass(frozen=True)
class EncodingSource(TokenizerSource):
    name: str
    vocabulary: Vocabulary

    def is_available(self) -> bool:
        return (self._find() or self._find_packed()) is not None

    def load(self) -> Tokenizer:
        path = self._find()
        if path is None and (packed := self._find_packed()):
            return _packed_counter(self.name, self.vocabulary, packed)
        if path is None:
            raise VocabularyMissing(f"The vocabulary of {self.name} has not been downloaded.")
        return _counter(self.name, self.vocabulary, path)

    def fetch(self, progress: Progress) -> None:
        url, hub_copy = self.vocabulary.url, self.vocabulary.hub_copy
        attempts = [partial(download, url, progress)]
        if hub_copy:
            attempts.append(partial(download_from_hub, *hub_copy, progress))
        causes = []
        for attempt in attempts:
            try:
                return self._keep(attempt())
            except DownloadError as error:
                causes.append(str(error))
        cause = "; ".join(dict.fromkeys(causes))
        raise FetchFailed(f"Could not download the vocabulary of {self.name}: {cause}.")

    def _keep(self, fetched: Download) -> None:
        if hashlib.sha256(fetched.data).hexdigest() != self.vocabulary.sha256:
            raise DownloadError("the file that arrived does not match its publisher’s checksum")
        store(vocabulary_folder() / cache_name(self.vocabulary.url), fetched.data)

    def _find(self) -> Path | None:
        paths = (folder / cache_name(self.vocabulary.url) for folder in _folders())
        return next((path for path in paths if _checksum(path) == self.vocabulary.sha256), None)

    def _find_packed(self) -> Path | None:
        """Finds the copy among a SillyTavern install's packages, which npm may have put beside it."""
        if (install := install_folder()) is None:
            return None
        name = "r50k_base" if self.name == "gpt2" else self.name  # the same tokens, in the usual layout
        for packages in (install / "node_modules", install.parent):
            path = packages / "tiktoken" / "encoders" / f"{name}.json"
            if (version := file_version(path)) and _packed_checksum(path, version) == ENCODINGS[name].sha256:
                return path
        return None


@dataclass(frozen=True)
class TiktokenFileSource(TokenizerSource):
    """A .tiktoken file does not say how to split text, so only the published ones can be used."""

    name: str
    path: Path

    def is_available(self) -> bool:
        return self._vocabulary() is not None

    def load(self) -> Tokenizer:
        if vocabulary := self._vocabulary():
            return _counter(self.name, vocabulary, self.path)
        if _checksum(self.path) is None:
            raise VocabularyMissing(f"{self.path}: there is no such file, or it cannot be read.")
        raise VocabularyMissing(
            f"{self.path}: its checksum matches none of tiktoken’s encodings. "
            "Use the model’s tokenizer.json instead."
        )

    def _vocabulary(self) -> Vocabulary | None:
        checksum = _checksum(self.path)
        return next((each for each in ENCODINGS.values() if each.sha256 == checksum), None)


def cache_name(url: str) -> str:
    """Returns the name that tiktoken gives a file in its cache."""
    return hashlib.sha1(url.encode(), usedforsecurity=False).hexdigest()


def _folders() -> Iterator[Path]:
    yield vocabulary_folder()
    yield resources_folder() / "vocabularies"  # only a desktop bundle has it
    named = [os.environ[name] for name in ("TIKTOKEN_CACHE_DIR", "DATA_GYM_CACHE_DIR") if name in os.environ]
    yield from (Path(folder) for folder in named if folder)
    if not named:
        yield Path(tempfile.gettempdir()) / "data-gym-cache"


def _checksum(path: Path) -> str | None:
    version = file_version(path)
    try:
        return _checksum_of_version(path, version) if version else None
    except OSError:
        return None


@lru_cache(maxsize=64)
def _checksum_of_version(path: Path, version: tuple[int, int]) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def _unpacked(path: Path) -> bytes:
    """Each packed line is a mark, a rank, and the tokens from that rank on. A damaged file gives nothing."""
    try:
        runs = [line.split(" ") for line in json.loads(path.read_bytes())["bpe_ranks"].splitlines()]
        ranked = (each for _, first, *tokens in runs for each in enumerate(tokens, int(first)))
        return "".join(f"{token} {rank}\n" for rank, token in ranked).encode()
    except (OSError, ValueError, LookupError, TypeError, AttributeError):
        return b""


@lru_cache(maxsize=16)
def _packed_checksum(path: Path, version: tuple[int, int]) -> str:
    return hashlib.sha256(_unpacked(path)).hexdigest()


@cache
def _packed_counter(name: str, vocabulary: Vocabulary, path: Path) -> Tokenizer:
    return TiktokenCounter(name, vocabulary.pattern, _unpacked(path))


@cache
def _counter(name: str, vocabulary: Vocabulary, path: Path) -> Tokenizer:
    try:
        return TiktokenCounter(name, vocabulary.pattern, path.read_bytes())
    except OSError as error:
        raise VocabularyMissing(f"{path}: {error.strerror}.") from error
