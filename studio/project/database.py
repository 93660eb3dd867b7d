"""Connections to a project file, and SQLite's failures in plain words."""

import json
import os
import sqlite3
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from urllib.parse import quote

import sqlalchemy as sa

from studio.common.atomic import retry_while_in_use
from studio.common.errors import StudioError
from studio.lore.record import new_id

BUSY_SECONDS = 2
_LOG_ENDINGS = ("-wal", "-shm", "-journal")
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
    # Slashes are escaped too, or SQLite would take the server of a network path for the URI's host.
    uri = f"file:{quote(os.fsencode(path.absolute()), safe='')}?mode={mode}"
    return sqlite3.connect(uri, uri=True, isolation_level=None, timeout=BUSY_SECONDS, check_same_thread=False)


def engine_over(connection: sqlite3.Connection) -> sa.Engine:
    """Makes an engine on this one connection. It begins its own transactions, which cover schema changes."""
    engine = sa.create_engine("sqlite://", creator=lambda: connection, poolclass=sa.StaticPool)
    sa.event.listen(engine, "begin", lambda opened: opened.exec_driver_sql("BEGIN"))
    return engine


@contextmanager
def reading(path: Path) -> Iterator[sa.Connection]:
    """Opens a separate connection to an open project, so that any thread can read."""
    with (
        explained(path),
        closing(connect(path, mode="ro")) as connection,
        engine_over(connection).begin() as db,
    ):
        yield db


@contextmanager
def replacing(target: Path, *, named: Path | None = None) -> Iterator[sqlite3.Connection]:
    """Makes a database that takes the target's name only once it is complete. Errors speak of `named`."""
    draft = target.with_name(f".{new_id()}.lore-draft")
    try:
        with explained(named or target):
            with closing(connect(draft, mode="rwc")) as connection:
                yield connection
                connection.execute("PRAGMA journal_mode = DELETE")
            retry_while_in_use(partial(_sync, draft))
            _move_into_place(draft, target)
    finally:
        for ending in ("", *_LOG_ENDINGS):
            with suppress(OSError):
                Path(f"{draft}{ending}").unlink()


def _sync(path: Path) -> None:
    with path.open("rb+") as file:
        os.fsync(file.fileno())


def _move_into_place(draft: Path, target: Path) -> None:
    """A log that a crash left would be replayed into the new file. If the old file stays, so does its log."""
    with ExitStack() as undo:
        for ending in _LOG_ENDINGS:
            log, aside = Path(f"{target}{ending}"), Path(f"{draft}{ending}")
            if log.exists():
                retry_while_in_use(partial(log.replace, aside))
                undo.callback(retry_while_in_use, partial(aside.replace, log))
        retry_while_in_use(partial(draft.replace, target))
        undo.pop_all()


def copy_database(source: sqlite3.Connection, target: Path) -> None:
    with replacing(target) as copy:
        source.backup(copy)
