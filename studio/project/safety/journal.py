"""How an open project's edits reach its file, so that the file alone is whole soon after each."""

import sqlite3
import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from studio.project.database import BUSY_SECONDS

# Those of virtual machines' shared folders too. Linux puts "fuse." before some.
_NETWORK_FILE_SYSTEMS = (
    *("nfs", "cifs", "smb", "afpfs", "afs", "webdav", "davfs", "ceph", "glusterfs", "lustre"),
    *("sshfs", "rclone", "s3fs", "gvfsd", "kio-fuse", "macfuse", "osxfuse"),
    *("9p", "drvfs", "vboxsf", "vmhgfs", "prl_fs"),
)
_DRIVE_REMOTE = 4


def is_on_network(path: Path) -> bool:
    real = path.resolve()
    if sys.platform == "win32":
        import ctypes

        drives = {path.absolute().drive, real.drive}
        is_share = any(not drive.endswith((":", "}")) for drive in drives)  # neither a letter nor a volume
        drive_type = ctypes.windll.kernel32.GetDriveTypeW
        return is_share or any(drive_type(f"{drive}\\") == _DRIVE_REMOTE for drive in drives)
    import psutil

    # Of two mounts in one place, the later one counts.
    kinds = {Path(mount.mountpoint): mount.fstype for mount in psutil.disk_partitions(all=True)}
    kind = next((kinds[folder] for folder in real.parents if folder in kinds), "")
    return kind.removeprefix("fuse.").startswith(_NETWORK_FILE_SYSTEMS)


_IDLE_SECONDS = 1


class Journal:
    """Edits go to a write-ahead log, which a thread empties into the file whenever they pause.

    With the log, a commit survives the process without waiting for the disk on every keystroke. It needs
    memory that all readers share, so on a network each edit goes straight to the file instead.
    """

    def __init__(self, connection: sqlite3.Connection, path: Path) -> None:
        self._connection = connection
        self._lock = threading.RLock()
        self._was_used, self._closing = threading.Event(), threading.Event()
        mode = "DELETE" if is_on_network(path) else "WAL"
        has_log = connection.execute(f"PRAGMA journal_mode = {mode}").fetchone() == ("wal",)
        connection.execute(f"PRAGMA synchronous = {'NORMAL' if has_log else 'FULL'}")
        # A read-only file must be refused now, and not at the first edit.
        connection.executescript("BEGIN IMMEDIATE; PRAGMA user_version = 0; ROLLBACK")
        self._was_used.set()  # a crash may have left a log
        self._thread = threading.Thread(target=self._checkpoint_when_idle, name="checkpoints", daemon=True)
        self._thread.start()

    @contextmanager
    def in_use(self) -> Iterator[None]:
        """Every use of the connection goes inside this, since the thread shares it."""
        with self._lock:
            self._was_used.set()
            yield

    def close(self) -> None:
        """A closed project is one file. If a reader is in the way, the log stays until the next time."""
        self._closing.set()
        self._was_used.set()
        self._thread.join()
        self._checkpoint(BUSY_SECONDS)
        with suppress(sqlite3.Error):
            self._connection.execute("PRAGMA journal_mode = DELETE")

    def _checkpoint_when_idle(self) -> None:
        while not self._closing.is_set():
            self._was_used.wait()
            self._was_used.clear()
            is_idle = not (self._closing.wait(_IDLE_SECONDS) or self._was_used.is_set())
            if is_idle and not self._checkpoint(0):  # an edit must not wait for a reader
                self._was_used.set()

    def _checkpoint(self, wait_seconds: int) -> bool:
        """Tells whether the log is empty now. A sync client could pair a full one with an older file."""
        with self._lock, suppress(sqlite3.Error):
            self._connection.execute(f"PRAGMA busy_timeout = {wait_seconds * 1000}")
            try:
                return not self._connection.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
            finally:
                self._connection.execute(f"PRAGMA busy_timeout = {BUSY_SECONDS * 1000}")
        return False
