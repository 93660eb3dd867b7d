"""Reads a user's file from disk, within the limits that every reader shares."""

import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.common.errors import StudioError, UnrelatedFile
from studio.formats.codec import FormatError, UnsupportedContent

MAX_BYTES = 200_000_000
MAX_UNPACKED_BYTES = 100_000_000
MAX_NESTING = 100
MAX_ENTRIES = 200_000
MAX_COLUMNS = 16_384
MAX_LINES = 1_000_000
MAX_CHUNKS = 50_000


@contextmanager
def errors_named(file_name: str) -> Iterator[None]:
    """Turns a reader's complaint into a whole message."""
    try:
        yield
    except FormatError as cause:
        kind = UnrelatedFile if isinstance(cause, UnsupportedContent) else StudioError
        raise kind(f"{file_name}: {cause}") from None


def check_size(size: int) -> None:
    if size > MAX_BYTES:
        raise FormatError(f"the file is larger than the limit of {MAX_BYTES // 1_000_000} MB.")


def check_lines(text: str) -> None:
    if max(text.count("\n"), text.count("\r")) > MAX_LINES:
        raise FormatError(f"the chat has more lines than the limit of {MAX_LINES:,}.")


def file_bytes(path: Path) -> bytes:
    try:
        status = path.stat()
        if stat.S_ISDIR(status.st_mode):
            raise FormatError("this is a folder, not a file.")
        check_size(status.st_size)
        with path.open("rb") as file:
            # A pipe has no size until it has been read.
            data = file.read() if stat.S_ISREG(status.st_mode) else file.read(MAX_BYTES + 1)
    except FileNotFoundError:
        raise FormatError("there is no such file.") from None
    except OSError as error:
        raise FormatError(f"the file cannot be read ({error.strerror}).") from None
    check_size(len(data))
    return data
