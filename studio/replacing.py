"""Puts a new file in the place of an old one, whole or not at all."""

import errno
import os
import secrets
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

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
