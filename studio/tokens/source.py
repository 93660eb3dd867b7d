"""What a tokenizer's name stands for."""

from abc import ABC, abstractmethod
from pathlib import Path

from studio.common.locations import cache_folder
from studio.common.progress import Progress
from studio.tokens.tokenizer import Tokenizer


class TokenizerSource(ABC):
    @abstractmethod
    def is_available(self) -> bool:
        """Cheap, and without the network."""

    @abstractmethod
    def load(self) -> Tokenizer:
        """Memoised, and without the network. Raises VocabularyMissing."""

    def fetch(self, progress: Progress) -> None:
        """Called when it is not available. What cannot be downloaded says why it does not load."""
        self.load()


def vocabulary_folder() -> Path:
    return cache_folder() / "vocabularies"


def file_version(path: Path) -> tuple[int, int] | None:
    """Changes when the file does; None if there is no such file."""
    try:
        status = path.stat()
        return (status.st_size, status.st_mtime_ns) if path.is_file() else None
    except (OSError, ValueError):
        return None
