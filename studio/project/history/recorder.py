"""What an edit leaves behind, in its own transaction: earlier versions, and what it removed."""

from collections.abc import Iterator
from dataclasses import replace

import sqlalchemy as sa

from studio.lore import fields
from studio.lore.entry import Entry
from studio.project.edit import Change, Edit, Origin
from studio.project.history import deletions
from studio.project.history.entry_versions import Step, Versioned, VersionWriter, versions_of
from studio.project.library import Library


class HistoryRecorder:
    """Each method is called before the library has taken the change in."""

    def __init__(self, library: Library) -> None:
        self._library = library
        self._versions = VersionWriter()

    def note_edit(self, db: sa.Connection, change: Change, edit: Edit) -> None:
        steps = [*_steps(change), *self._revivals(db, change)]
        self._versions.write(db, steps, change.cause, edit.merge_key, from_file=edit.origin is Origin.FILE)
        deletions.keep_removed(db, change)

    def note_undo(self, db: sa.Connection, change: Change) -> None:
        self._versions.write(db, _steps(change), f"undo {change.label}", None, from_file=False)
        _rescue_writing(db, change)

    def note_redo(self, db: sa.Connection, change: Change) -> None:
        self._versions.write(db, _steps(change), f"redo {change.label}", None, from_file=False)
        deletions.keep_removed(db, change)

    def note_failure(self) -> None:
        self._versions.end_burst()

    def _revivals(self, db: sa.Connection, change: Change) -> Iterator[Step]:
        """A snapshot can bring an entry back with older values. Those it was deleted with are kept."""
        added = {after.id: after for before, after in change.of(Entry) if after and before is None}
        for deletion in deletions.list_deletions(db, self._library) if added else ():
            if not deletion.missing.isdisjoint(added):
                records = deletions.deleted_records(db, deletion).records
                yield from ((r, added[r.id]) for r in records if isinstance(r, Entry) and r.id in added)


def _steps(change: Change) -> list[Step]:
    return [
        (before, after)
        for before, after in change.pairs
        if isinstance(before, Versioned)
        and isinstance(after, Versioned)
        and before.values is not after.values
    ]


def _rescue_writing(db: sa.Connection, change: Change) -> None:
    """Undoing all the way through "new entry" would put what was written in it out of reach."""
    removed = [before for before, after in change.of(Entry) if before and after is None]
    if len(removed) == 1 and not removed[0].get(fields.CONTENT):
        versions = (version.values for version in versions_of(db, removed[0]))
        fullest = replace(removed[0], values=max(versions, key=lambda each: len(fields.CONTENT.read(each))))
        if fullest.get(fields.CONTENT):
            deletions.keep_removed(db, Change(f"undo {change.label}", ((fullest, None),)))
