"""One writer to a project, or to another file that is changed in place, at a time."""

from contextlib import suppress
from pathlib import Path

from filelock import FileLock, Timeout

from studio.common.errors import StudioError

_IN_A_WINDOW = "this project is open in another Lore Studio window. Close it there first."


class ProjectLock:
    """The system's own lock, so it ends with its process however that ends."""

    def __init__(self, path: Path, wait_seconds: float = 0, in_use: str = _IN_A_WINDOW) -> None:
        real = path.resolve()
        if not real.parent.is_dir():
            raise StudioError(f"{path.name}: the folder {real.parent} does not exist.")
        self._file = real.with_name(f".{real.name}.lock")
        self._lock = FileLock(self._file, thread_local=False)
        try:
            self._lock.acquire(timeout=wait_seconds)
        except Timeout:
            raise StudioError(f"{path.name}: {in_use}") from None
        except OSError as error:
            raise StudioError(f"{path.name}: its folder cannot be written to ({error.strerror}).") from error

    def release(self) -> None:
        if not self._lock.is_locked:
            return
        # Removed while still held, so that nobody else can be holding the file that goes.
        with suppress(OSError):
            self._file.unlink()
        self._lock.release()

    def __enter__(self) -> None:
        pass

    def __exit__(self, *exception: object) -> None:
        self.release()
