"""Defines where a tokenizer comes from, and why one cannot be used."""

from abc import ABC, abstractmethod
from pathlib import Path

from studio.common.errors import StudioError
from studio.common.locations import cache_folder
from studio.common.progress import Progress
from studio.tokens.tokenizer import Tokenizer


class VocabularyMissing(StudioError):
    """The name is unknown, or its vocabulary is absent or unreadable."""


class FetchFailed(VocabularyMissing):
    """A download did not end in a sound file."""


class TokenizerSource(ABC):
    @abstractmethod
    def is_available(self) -> bool:
        """Tells cheaply, and without the network, whether the tokenizer can be loaded."""

    @abstractmethod
    def load(self) -> Tokenizer:
        """Loads the tokenizer once, without the network, or raises VocabularyMissing."""

    def fetch(self, progress: Progress) -> None:
        """Downloads a missing vocabulary. A source that has no download says why it does not load."""
        self.load()


def vocabulary_folder() -> Path:
    return cache_folder() / "vocabularies"


def file_version(path: Path) -> tuple[int, int] | None:
    """Returns a value that changes when the file does, or None if there is no such file."""
    try:
        status = path.stat()
        return (status.st_size, status.st_mtime_ns) if path.is_file() else None
    except (OSError, ValueError):
        return None
