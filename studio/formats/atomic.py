"""Writes a file whole or not at all."""

import errno
import os
import stat
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from studio.lore.errors import StudioError, shown_name
from studio.replacing import replace_with_bytes

_CAUSES = {
    errno.ENOSPC: "the disk is full",
    errno.ENOENT: "its folder does not exist",
    errno.ENOTDIR: "its folder does not exist",
    errno.EACCES: "the file or its folder is read-only, or in use",
    errno.EPERM: "the file or its folder is read-only, or in use",
    errno.EROFS: "the disk is read-only",
    errno.EISDIR: "a folder has that name",
}


def write_atomic(path: Path, data: bytes) -> None:
    """Replaces the file, or the one that a link leads to, and keeps its permissions."""
    with _explained(path):
        target = Path(os.path.realpath(path))
        replace_with_bytes(target, data, _permissions(target))


def check_writable(path: Path) -> None:
    """Refuses what `write_atomic` would refuse to replace."""
    with _explained(path):
        _permissions(path)


@contextmanager
def _explained(path: Path) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise StudioError(f"{shown_name(path)}: not written, because {cause}.") from error


def _permissions(target: Path) -> int | None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else 0, "it is not an ordinary file")
    # Renaming would get round a file's write protection, and so would running as root.
    if not (mode & 0o222 and os.access(target, os.W_OK)):
        raise OSError(errno.EACCES, "read-only")
    return stat.S_IMODE(mode)
