"""Finds, checks and downloads the vocabularies of tiktoken's encodings."""

import hashlib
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
        return self._find() is not None

    def load(self) -> Tokenizer:
        path = self._find()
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


@cache
def _counter(name: str, vocabulary: Vocabulary, path: Path) -> Tokenizer:
    try:
        return TiktokenCounter(name, vocabulary.pattern, path.read_bytes())
    except OSError as error:
        raise VocabularyMissing(f"{path}: {error.strerror}.") from error
