"""Writes a file whole or not at all."""

import errno
import os
import secrets
import stat
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from studio.common.errors import StudioError, shown_name

_WAIT_SECONDS = (0.05, 0.1, 0.2, 0.4, 0.75, 0.75, 0.75)


def retry_while_in_use(action: Callable[[], object]) -> None:
    """On Windows and its shares, a virus scanner or a sync client blocks a file while it reads it."""
    for seconds in (*_WAIT_SECONDS, None):
        try:
            action()
            return
        except OSError as error:
            if seconds is None or error.errno not in (errno.EACCES, errno.EBUSY):
                raise
            time.sleep(seconds)


def replace_with_bytes(target: Path, data: bytes, mode: int | None = None) -> None:
    # Not named after the target, whose name may be as long as names can be.
    temporary = target.parent / f".lore-studio-{secrets.token_hex(6)}.tmp"
    try:
        with temporary.open("xb") as file:
            if mode is not None:
                with suppress(OSError):  # some disks have no permissions
                    temporary.chmod(mode)
            file.write(data)
            file.flush()
            os.fsync(file.fileno())
        retry_while_in_use(lambda: temporary.replace(target))
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    _sync_folder(target.parent)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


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
