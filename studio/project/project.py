"""Opens a project, and commits every edit to it."""

import os
import sqlite3
from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple, Self

import sqlalchemy as sa

from studio.common.errors import StudioError
from studio.common.progress import Progress
from studio.lore.record import Record
from studio.project import schema
from studio.project.database import (
    DamagedProjectError,
    StorageError,
    connect,
    engine_over,
    explained,
    replacing,
)
from studio.project.edit import Change, Edit, UndoHistory
from studio.project.history import deletions
from studio.project.history.entry_versions import forget_versions
from studio.project.history.pictures import unused_pictures
from studio.project.history.recorder import HistoryRecorder
from studio.project.library import Library
from studio.project.records import AUTHORS_PREFERENCES, Preference
from studio.project.rows import read_records, write_change
from studio.project.safety import integrity
from studio.project.safety.journal import Journal
from studio.project.safety.lock import ProjectLock
from studio.project.safety.unsaved import Note, Unsaved


class PreparedEdit(NamedTuple):
    """This is an edit, undo or redo that has changed nothing yet."""

    change: Change
    note: Note
    update_undo_stack: Callable[[Change], None]
    merge_key: Hashable | None = None


class Project:
    """A project holds its file's lock until it is closed.

    An edit reaches memory only once it is on disk, unless it is made with `hold`. Then, if the disk refuses
    it, it takes effect all the same and waits in `unsaved`, as does every edit after it, until `retry` works.
    """

    def __init__(self, path: Path) -> None:
        self.path = path.absolute()
        self.undo_stack = UndoHistory()
        self.unsaved = Unsaved()
        self.revision = 0  # goes up whenever writing reaches the disk
        with ExitStack() as opened, explained(path):
            _require_file(path)
            opened.enter_context(ProjectLock(path))
            self._connection = opened.enter_context(closing(connect(path)))
            self._identity = path.stat()
            version = schema.stored_version(self._connection, path)
            if version != schema.VERSIONS[-1]:
                schema.back_up_before_migrating(self._connection, path, version)
                schema.migrate(self._connection)
            self.library = _read_library(self._connection, path)
            self._connection.execute("PRAGMA foreign_keys = ON")
            self._journal = opened.enter_context(closing(Journal(self._connection, path)))
            self._engine = engine_over(self._connection)
            self._recorder = HistoryRecorder(self.library)
            self._opened = opened.pop_all()

    @property
    def connection(self) -> sqlite3.Connection:
        """Returns the connection for pragmas. Records are written only through `apply`."""
        return self._connection

    @classmethod
    def create(cls, path: Path, records: Iterable[Record] = ()) -> Self:
        write_project(path, records)
        return cls(path)

    def apply(self, edit: Edit, *, undoable: bool = True, hold: bool = False) -> Change:
        return self._commit(self.prepare(edit, undoable=undoable), hold=hold)

    def undo(self, *, hold: bool = False) -> Change:
        return self._commit(self.prepare_undo(), hold=hold)

    def redo(self, *, hold: bool = False) -> Change:
        return self._commit(self.prepare_redo(), hold=hold)

    def prepare(self, edit: Edit, *, undoable: bool) -> PreparedEdit:
        record = partial(self.undo_stack.record, merge_key=edit.merge_key) if undoable else lambda _: None
        note = partial(HistoryRecorder.note_edit, edit=edit)
        return PreparedEdit(self.library.change_for(edit), note, record, edit.merge_key)

    def prepare_undo(self) -> PreparedEdit:
        change = self.library.with_owned(self.undo_stack.done[-1].inverse())
        return PreparedEdit(change, HistoryRecorder.note_undo, self.undo_stack.step_back)

    def prepare_redo(self) -> PreparedEdit:
        change = self.library.with_owned(self.undo_stack.undone[-1])
        return PreparedEdit(change, HistoryRecorder.note_redo, self.undo_stack.step_forward)

    def write(self, prepared: PreparedEdit, progress: Progress, *, hold: bool) -> None:
        """Writes one transaction, which Cancelled rolls back. Any thread may; `finish` must come next."""
        change, note, _, merge_key = prepared
        if not change.pairs:
            return
        if not self.unsaved:
            try:
                self.require_in_place()
                with self._transaction() as db:
                    write_change(db, change, progress)
                    note(self._recorder, db, change)
                    progress.check()
                self.revision += any(
                    not isinstance(after, Preference) or after.id in AUTHORS_PREFERENCES
                    for _, after in change.pairs
                )
                return
            except StorageError as error:
                if not hold:
                    raise
                self.unsaved.cause = str(error)
        self.unsaved.add(change, note, merge_key)

    def finish(self, prepared: PreparedEdit) -> None:
        """Brings the library and the undo stack up to date with what `write` wrote."""
        self.library.apply_change(prepared.change)
        prepared.update_undo_stack(prepared.change)

    def retry(self) -> bool:
        """Writes the edits that wait, and tells whether everything is on disk now."""
        if self.unsaved:
            try:
                self.require_in_place()
                with self._transaction() as db:
                    self.unsaved.write(db, self._recorder)
            except StudioError as error:
                self.unsaved.cause = str(error)
                return False
            self.unsaved.clear()
            self.revision += 1
        return True

    def require_in_place(self) -> None:
        """SQLite would go on writing to a file that has lost its name, and all of it would be lost."""
        if os.name == "nt":  # where an open file cannot lose it
            return
        with explained(self.path):
            if not (self.path.exists() and os.path.samestat(self.path.stat(), self._identity)):
                raise StorageError(f"{self.path.name}: the file has been moved, deleted or replaced.")

    def deleted(self) -> list[deletions.Deletion]:
        with self._transaction() as db:
            return deletions.list_deletions(db, self.library)

    def delete_for_good(self, doomed: Sequence[deletions.Deletion]) -> None:
        with self._transaction() as db:
            forget_versions(db, deletions.erase(db, doomed))

    def save_copy(self, target: Path) -> bool:
        """Saves a copy with any unsaved edits. Returns False if the history could not be read and copied."""
        if target.resolve() == self.path.resolve():
            raise StudioError(f"{target.name}: this is the open project. Give the copy another name.")
        try:
            with ProjectLock(target), replacing(target) as copy:
                with self._journal.in_use():
                    self._connection.backup(copy)
                integrity.check(copy, self.path)
                with engine_over(copy).begin() as db:
                    self.unsaved.write(db, HistoryRecorder(self.library))
        except StorageError:  # if it is the target's fault, this fails too
            write_project(target, self.library.everything())
            return False
        return True

    def close(self) -> None:
        if not self.unsaved:  # or the library would speak of restorations that the file lacks
            with suppress(StudioError, sqlite3.Error), self._transaction() as db:
                deletions.drop_spent(db, self.library)
                unused = unused_pictures(db, self.library)
                write_change(db, Change("", tuple((each, None) for each in unused)))
        self._opened.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _commit(self, prepared: PreparedEdit, *, hold: bool) -> Change:
        self.write(prepared, Progress(), hold=hold)
        self.finish(prepared)
        return prepared.change

    @contextmanager
    def _transaction(self) -> Iterator[sa.Connection]:
        with self._journal.in_use():
            try:
                with explained(self.path), self._engine.begin() as db:
                    yield db
            except BaseException:
                self._recorder.note_failure()
                raise
            finally:
                if self._connection.in_transaction:  # SQLite leaves a refused COMMIT open
                    self._connection.rollback()


def write_project(path: Path, records: Iterable[Record]) -> None:
    """Makes a project of these records, replacing any file of that name once it is complete."""
    with ProjectLock(path), replacing(path) as connection:
        schema.migrate(connection)
        with engine_over(connection).begin() as transaction:
            write_change(transaction, Change("", tuple((None, record) for record in records)))


def read_project(path: Path) -> Library:
    """Reads a project, even while a window has it open. An older one is upgraded only in memory."""
    with explained(path):
        _require_file(path)
        with closing(connect(path, mode="ro")) as connection:
            if schema.stored_version(connection, path) == schema.VERSIONS[-1]:
                return _read_library(connection, path)
            with closing(sqlite3.connect(":memory:", isolation_level=None)) as copy:
                connection.backup(copy)
                schema.migrate(copy)
                return _read_library(copy, path)


def _require_file(path: Path) -> None:
    if not path.is_file():
        raise StudioError(f"{path.name}: there is no such file.")


def _read_library(connection: sqlite3.Connection, path: Path) -> Library:
    try:
        with engine_over(connection).begin() as transaction:
            return Library(read_records(transaction))
    except (ValueError, TypeError) as error:  # a cell holds what no release ever wrote
        raise DamagedProjectError(f"{path.name}: the file is damaged.") from error
