"""Writes a file whole or not at all."""

import errno
import os
import secrets
import stat
from contextlib import suppress
from pathlib import Path

from studio.lore.errors import StudioError, shown_name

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
    try:
        _replace(Path(os.path.realpath(path)), data)
    except OSError as error:
        cause = _CAUSES.get(error.errno or 0, error.strerror or str(error))
        raise StudioError(f"{shown_name(path)}: not written, because {cause}.") from error


def _replace(target: Path, data: bytes) -> None:
    mode = _permissions(target)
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
        temporary.replace(target)
    except BaseException:
        with suppress(OSError):
            temporary.unlink()
        raise
    _sync_folder(target.parent)


def _permissions(target: Path) -> int | None:
    try:
        mode = target.stat().st_mode
    except FileNotFoundError:
        return None
    if not stat.S_ISREG(mode):
        raise OSError(errno.EISDIR if stat.S_ISDIR(mode) else 0, "it is not an ordinary file")
    if not os.access(target, os.W_OK):  # renaming would get round a file's write protection
        raise OSError(errno.EACCES, "read-only")
    return stat.S_IMODE(mode)


def _sync_folder(folder: Path) -> None:
    with suppress(OSError):  # Windows cannot open a folder
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)
