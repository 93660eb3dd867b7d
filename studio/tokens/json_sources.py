"""Loads the tokenizers that a tokenizer.json describes, on disk or on Hugging Face."""

import json
from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from studio.common.progress import Progress
from studio.tokens.download import DownloadError, download_from_hub, store
from studio.tokens.source import (
    FetchFailed,
    TokenizerSource,
    VocabularyMissing,
    file_version,
    vocabulary_folder,
)
from studio.tokens.tokenizer import Tokenizer, well_formed

FILE_NAME = "tokenizer.json"


class JsonCounter(Tokenizer):
    reads_special_tokens = False  # whether the spelling of one counts as that one token

    def __init__(self, name: str, description: bytes) -> None:
        """Raises ValueError for a description that is not a tokenizer's."""
        import tokenizers

        self.name = name
        # By way of `json`, which reads the byte-order marks that editors add.
        self._tokenizer = tokenizers.Tokenizer.from_str(json.dumps(json.loads(description))).compile()

    def count(self, text: str) -> int:
        encoding = self._tokenizer.encode(
            well_formed(text),
            add_special_tokens=False,
            encode_special_tokens=not self.reads_special_tokens,
            padding=None,
            truncation=None,
        )
        return len(encoding)


@dataclass(frozen=True)
class JsonFileSource(TokenizerSource):
    name: str
    path: Path

    def is_available(self) -> bool:
        return file_version(self.path) is not None

    def load(self) -> Tokenizer:
        version = file_version(self.path)
        if version is None:
            raise VocabularyMissing(f"{self.path}: there is no such file.")
        return _counter(self.name, self.path, version)


@dataclass(frozen=True)
class HubSource(TokenizerSource):
    name: str

    def is_available(self) -> bool:
        return self._copy.is_available()

    def load(self) -> Tokenizer:
        if not self.is_available():
            raise VocabularyMissing(f"The vocabulary of {self.name} has not been downloaded.")
        return self._copy.load()

    def fetch(self, progress: Progress) -> None:
        failure = f"Could not download the vocabulary of {self.name}"
        try:
            data = download_from_hub(self.name, FILE_NAME, progress).data
        except DownloadError as error:
            raise FetchFailed(f"{failure}: {error}.") from error
        try:
            JsonCounter(self.name, data)
        except ValueError as error:
            raise FetchFailed(f"{failure}: what arrived is not a readable {FILE_NAME} ({error}).") from error
        store(self._copy.path, data)

    @property
    def _copy(self) -> JsonFileSource:
        return JsonFileSource(self.name, vocabulary_folder() / f"{self.name.replace('/', '--')}.json")


@lru_cache(maxsize=4)
def _counter(name: str, path: Path, version: tuple[int, int]) -> Tokenizer:
    try:
        return JsonCounter(name, path.read_bytes())
    except OSError as error:
        raise VocabularyMissing(f"{path}: {error.strerror}.") from error
    except ValueError as error:
        raise VocabularyMissing(f"{path}: this is not a readable {FILE_NAME} ({error}).") from error
