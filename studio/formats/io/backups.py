"""Replaces a user's file, and keeps what it held in a `.bak` beside it."""

import hashlib
import os
import shutil
from contextlib import suppress
from itertools import count
from pathlib import Path

from studio.common.atomic import check_writable, write_atomic
from studio.common.errors import StudioError, shown_name
from studio.common.locations import cache_folder
from studio.formats.io.files import errors_named, file_bytes


def replace_file(path: Path, data: bytes, source: str = "") -> Path | None:
    """Returns the backup. An untouched earlier export of the same `source` needs none."""
    old = present_bytes(path) or b""
    backup = keep_copy(path, old) if old and old != data and not is_export_of(source, path, old) else None
    note_export(source, path, data, old)  # first, and with both, in case the write is cut short
    write_atomic(path, data)
    return backup


def change_in_place(path: Path, old: bytes, new: bytes) -> str:
    """`NAME.bak` is always the file before its last change. Returns a sentence that names the backups."""
    check_writable(path)
    backup, moved = _backup_path(path, 1), ""
    if (earlier := present_bytes(backup)) and earlier != old:
        moved = f" The one before that is in {keep_copy(path, earlier, first_number=2).name}."
    _write_like(path, backup, old)
    write_atomic(path, new)
    return f"The file as it was is in {backup.name}.{moved}"


def keep_copy(path: Path, data: bytes, first_number: int = 1) -> Path:
    """Writes `NAME.bak`, `NAME.2.bak` and so on, and never over another backup."""
    check_writable(path)
    backups = (_backup_path(path, number) for number in count(first_number))
    backup = next(each for each in backups if not os.path.lexists(each) or present_bytes(each) == data)
    _write_like(path, backup, data)
    return backup


def kept_in(backup: Path | None) -> list[str]:
    return [f"The file that was there is kept as {backup.name}."] if backup else []


def present_bytes(path: Path) -> bytes | None:
    with errors_named(shown_name(path)):
        return file_bytes(path) if os.path.isfile(path) else None  # noqa: PTH113 (Path's can raise)


def note_export(source: str, path: Path, *versions: bytes) -> None:
    """Records what needs no backup. If the record is lost, the only result is one more backup."""
    if source:
        with suppress(OSError, StudioError):
            _record_of(path).parent.mkdir(parents=True, exist_ok=True)
            write_atomic(_record_of(path), b"".join(_digest(source, data) for data in versions))


def is_export_of(source: str, path: Path, data: bytes) -> bool:
    try:
        return bool(source) and _digest(source, data) in _record_of(path).read_bytes()
    except OSError:
        return False


def _backup_path(path: Path, number: int) -> Path:
    return path.with_name(f"{path.name}.{number}.bak" if number > 1 else f"{path.name}.bak")


def _write_like(original: Path, backup: Path, data: bytes) -> None:
    write_atomic(backup, data)
    with suppress(OSError):  # a private file's backup stays private
        shutil.copymode(original, backup)


def _record_of(path: Path) -> Path:
    return cache_folder() / "exports" / _digest(os.path.realpath(path), b"").hex()


def _digest(text: str, data: bytes) -> bytes:
    return hashlib.sha256(text.encode(errors="surrogatepass") + b"\0" + data).digest()
