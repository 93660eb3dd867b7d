"""Connections to a project file, and SQLite's failures in plain words."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

import sqlalchemy as sa

from studio.lore.errors import StudioError
from studio.lore.record import new_id

_CAUSES = {
    "SQLITE_FULL": "the disk is full",
    "SQLITE_READONLY": "the file or its folder is read-only",
    "SQLITE_CANTOPEN": "the file cannot be opened; its folder may be missing or read-only",
    "SQLITE_IOERR": "the disk could not be read or written; it may be full or disconnected",
    "SQLITE_BUSY": "another program is writing to the file",
    "SQLITE_CORRUPT": "the file is damaged",
    "SQLITE_NOTADB": "this is not a Lore Studio project, or it is damaged",
}
# Damage that comes with no code of its own.
_SIGNS_OF_DAMAGE = ("Could not decode to UTF-8", "unsupported file format", "no such table", "no such column")


class StorageError(StudioError):
    """The fault lies with the disk or the file, and not with what was asked of it."""


class DamagedProjectError(StorageError):
    pass


@contextmanager
def explained(path: Path) -> Iterator[None]:
    """Turns a database or disk failure into one message that names the file."""
    try:
        yield
    except (sa.exc.DBAPIError, sqlite3.Error) as error:
        cause = getattr(error, "orig", error)
        code = "_".join(getattr(cause, "sqlite_errorname", "").split("_")[:2])
        if str(cause).startswith(_SIGNS_OF_DAMAGE):
            code = "SQLITE_CORRUPT"
        kind = StorageError if code in _CAUSES else StudioError
        if code in ("SQLITE_CORRUPT", "SQLITE_NOTADB"):
            kind = DamagedProjectError
        raise kind(f"{path.name}: {_CAUSES.get(code, cause)}.") from error
    except (json.JSONDecodeError, UnicodeDecodeError, zlib.error) as error:
        raise DamagedProjectError(f"{path.name}: the file is damaged.") from error
    except OSError as error:
        raise StorageError(f"{path.name}: {error.strerror or error}.") from error


def connect(path: Path, *, mode: str = "rw") -> sqlite3.Connection:
    return sqlite3.connect(
        f"{path.absolute().as_uri()}?mode={mode}", uri=True, isolation_level=None, timeout=2
    )


def engine_over(connection: sqlite3.Connection) -> sa.Engine:
    """An engine on this one connection. It begins its own transactions, so they cover schema changes too."""
    engine = sa.create_engine("sqlite://", creator=lambda: connection, poolclass=sa.StaticPool)
    sa.event.listen(engine, "begin", lambda opened: opened.exec_driver_sql("BEGIN"))
    return engine


@contextmanager
def reading(path: Path) -> Iterator[sa.Connection]:
    """A connection of its own to an open project, so that any thread can read."""
    with (
        explained(path),
        closing(connect(path, mode="ro")) as connection,
        engine_over(connection).begin() as db,
    ):
        yield db


@contextmanager
def replacing(target: Path, *, named: Path | None = None) -> Iterator[sqlite3.Connection]:
    """A new database that takes the target's name only once it is complete. Errors speak of `named`."""
    draft = target.with_name(f".{new_id()}.lore-draft")
    try:
        with explained(named or target):
            with closing(connect(draft, mode="rwc")) as connection:
                yield connection
                connection.execute("PRAGMA journal_mode = DELETE")
            with draft.open("rb+") as written:
                os.fsync(written.fileno())
            # A log left by a crash of the file being replaced would be replayed into the new one.
            for ending in ("-wal", "-shm", "-journal"):
                target.with_name(target.name + ending).unlink(missing_ok=True)
            draft.replace(target)
    finally:
        for ending in ("", "-wal", "-shm", "-journal"):
            with suppress(OSError):
                draft.with_name(draft.name + ending).unlink()


def copy_database(source: sqlite3.Connection, target: Path) -> None:
    with replacing(target) as copy:
        source.backup(copy)
