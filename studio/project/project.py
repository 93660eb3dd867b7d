"""An open project: the one road that every edit takes."""

import sqlite3
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import Self

import sqlalchemy as sa

from studio.lore.errors import StudioError
from studio.lore.record import Record
from studio.project import deletions, versions
from studio.project.database import connect, copy_database, engine_over, explained, replacing
from studio.project.edit import Change, Edit
from studio.project.history import forget_versions
from studio.project.library import Library
from studio.project.lock import ProjectLock
from studio.project.past import Past
from studio.project.rows import read_records, write_change
from studio.project.undo import UndoHistory


class Project:
    """Holds the file's lock until it is closed. An edit reaches memory only once it is on disk."""

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.history = UndoHistory()
        with ExitStack() as opened, explained(path):
            _require_file(path)
            opened.enter_context(ProjectLock(path))
            self._connection = opened.enter_context(closing(connect(path)))
            version = versions.stored_version(self._connection, path)
            if version != versions.VERSIONS[-1]:
                versions.back_up_before_migrating(self._connection, path, version)
                versions.migrate(self._connection)
            self.library = _read_library(self._connection)
            # With a log, a commit survives the process without waiting for the disk on every keystroke.
            for setting in ("journal_mode = WAL", "synchronous = NORMAL", "foreign_keys = ON"):
                self._connection.execute(f"PRAGMA {setting}")
            self._engine = engine_over(self._connection)
            self._past = Past(self.library)
            self._opened = opened.pop_all()

    @classmethod
    def create(cls, path: Path, records: Iterable[Record] = ()) -> Self:
        write_project(path, records)
        return cls(path)

    def apply(self, edit: Edit, *, undoable: bool = True) -> Change:
        change = self.library.change_for(edit)
        if change.pairs:
            self._commit(change, partial(self._past.note_edit, edit=edit))
            if undoable:
                self.history.record(change, edit.merge_key)
        return change

    def undo(self) -> Change:
        change = self.history.done[-1].inverse()
        self._commit(change, self._past.note_undo)
        self.history.step_back()
        return change

    def redo(self) -> Change:
        change = self.history.undone[-1]
        self._commit(change, self._past.note_redo)
        self.history.step_forward()
        return change

    def deleted(self) -> list[deletions.Deletion]:
        with self._transaction() as db:
            return deletions.list_deletions(db, self.library)

    def delete_for_good(self, doomed: Sequence[deletions.Deletion]) -> None:
        with self._transaction() as db:
            forget_versions(db, deletions.erase(db, doomed))

    def save_copy(self, target: Path) -> None:
        if target.resolve() == self.path.resolve():
            raise StudioError(f"{target.name}: this is the open project. Give the copy another name.")
        with ProjectLock(target):
            copy_database(self._connection, target)

    def close(self) -> None:
        with suppress(StudioError, sqlite3.Error), self._transaction() as db:
            deletions.drop_spent(db, self.library)
        # Folds the log back in, so that a closed project is one file. If a reader is in the way, the
        # log stays and is folded in next time.
        with suppress(sqlite3.Error):
            self._connection.execute("PRAGMA journal_mode = DELETE")
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _commit(self, change: Change, note: Callable[[sa.Connection, Change], None]) -> None:
        with self._transaction() as db:
            write_change(db, change)
            note(db, change)
        self.library.absorb(change)

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        try:
            with explained(self.path), self._engine.begin() as db:
                yield db
        except BaseException:
            self._past.note_failure()
            raise
        finally:
            if self._connection.in_transaction:  # SQLite leaves a refused COMMIT open
                self._connection.rollback()


def write_project(path: Path, records: Iterable[Record]) -> None:
    """Makes a project of these records, replacing any file of that name once it is complete."""
    with ProjectLock(path), replacing(path) as connection:
        versions.migrate(connection)
        with engine_over(connection).begin() as transaction:
            write_change(transaction, Change("", tuple((None, record) for record in records)))


def read_project(path: Path) -> Library:
    """The project as it stands, even while a window has it open. An older one is upgraded only in memory."""
    with explained(path):
        _require_file(path)
        with closing(connect(path, mode="ro")) as connection:
            if versions.stored_version(connection, path) == versions.VERSIONS[-1]:
                return _read_library(connection)
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
                connection.backup(copy)
                versions.migrate(copy)
                return _read_library(copy)


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise StudioError(f"{path.name}: there is no such file.")


def _read_library(connection: sqlite3.Connection) -> Library:
    with engine_over(connection).begin() as transaction:
        return Library(read_records(transaction))
