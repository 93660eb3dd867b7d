"""What edits removed, kept until it is deleted permanently.

Bringing a record back leaves its row alone: a row counts only for those of its members that the project lacks
and no later row holds. So undo and redo need no bookkeeping.
"""

import json
import time
import zlib
from collections.abc import Iterable, Iterator, Sequence, Set
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import sqlalchemy as sa

from studio.continuity.records import Entity, Memory, Mind, Scene, Story, StoryPart
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.record import Record
from studio.project.database import reading
from studio.project.edit import Change
from studio.project.library import Library
from studio.project.records import Snapshot
from studio.project.tables import DELETIONS, TABLES, Word

# Removing one of these is a deletion; whatever goes with it, such as a binding, is kept too. Outermost first.
MEMBER_KINDS = (
    Book,
    Card,
    Persona,
    Chat,
    Folder,
    Entry,
    Message,
    Snapshot,
    Story,
    Scene,
    Entity,
    Memory,
    Mind,
)
_KINDS = {table.name: kind for kind, table in TABLES.items()}
_COLUMNS = {kind: [(each.name, each.key) for each in table.columns] for kind, table in TABLES.items()}
_LISTED = [column for column in DELETIONS.columns if column.name not in ("data", "attachments")]
_MOST_NAMED = 3
_encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

Link = tuple[str, str, str]  # a record that stayed, its column, and the deleted record that this named


@dataclass(frozen=True)
class Deletion:
    id: int
    at: float
    label: str  # of the edit, unless that was a plain deletion
    kind: type[Record]  # of its outermost members
    title: str
    size: int  # how many members it had
    missing: frozenset[str]  # those of them that are still gone
    book_ids: frozenset[str]  # where its entries were


@dataclass(frozen=True)
class DeletedRecords:
    records: Sequence[Record]
    links: Sequence[Link] = ()


def keep_removed(db: sa.Connection, change: Change) -> None:
    removed = [before for before, after in change.pairs if before and after is None]
    if not (members := [each for each in removed if isinstance(each, MEMBER_KINDS)]):
        return
    kind, title = _heading(members)
    listed = _encode([each.id for each in members])
    db.execute(DELETIONS.delete().where(DELETIONS.c.members == listed))
    db.execute(
        DELETIONS.insert().values(
            at=time.time(),
            label=change.cause,
            kind=TABLES[kind].name,
            title=title,
            members=listed,
            book_ids=list({each.book_id for each in members if isinstance(each, Entry)}),
            **_packed(DeletedRecords(removed, list(_cut_links(change, {each.id for each in removed})))),
        )
    )


def list_deletions(db: sa.Connection, library: Library) -> list[Deletion]:
    """Lists the deletions, the newest first."""
    return [each for each in _all_deletions(db, library) if each.missing]


def read_deleted(path: Path, deletion: Deletion) -> DeletedRecords:
    """Reads the members that are still gone, and what went with them. It can run on any thread."""
    with reading(path) as db:
        return deleted_records(db, deletion)


def deleted_records(db: sa.Connection, deletion: Deletion) -> DeletedRecords:
    whole = _unpacked(db, deletion.id)
    gone = [r for r in whole.records if r.id in deletion.missing or not isinstance(r, MEMBER_KINDS)]
    return DeletedRecords(gone, whole.links)


def erase(db: sa.Connection, deletions: Sequence[Deletion]) -> set[str]:
    """Also takes their members out of earlier rows, where they would surface again. Returns their ids."""
    ids = {each for deletion in deletions for each in deletion.missing}
    _drop(db, deletions)
    for row in db.execute(sa.select(DELETIONS.c.id, DELETIONS.c.members)).all():
        if not ids.isdisjoint(members := json.loads(row.members)):
            whole = _unpacked(db, row.id)
            rest = _packed(
                DeletedRecords([each for each in whole.records if each.id not in ids], whole.links)
            )
            listed = _encode([each for each in members if each not in ids])
            db.execute(DELETIONS.update().where(DELETIONS.c.id == row.id), {"members": listed, **rest})
    return ids


def drop_spent(db: sa.Connection, library: Library) -> None:
    """Only when there is nothing left to undo: undoing a restoration makes its row count again."""
    _drop(db, [each for each in _all_deletions(db, library) if not each.missing])


def name_of(record: Record) -> str:
    if isinstance(record, Message):
        return f"{record.name}: {record.text}"
    if isinstance(record, Memory):
        return record.text
    return record.label if isinstance(record, Entry) else str(getattr(record, "name", ""))


def _drop(db: sa.Connection, deletions: Iterable[Deletion]) -> None:
    if rows := [{"target": each.id} for each in deletions]:
        db.execute(DELETIONS.delete().where(DELETIONS.c.id == sa.bindparam("target")), rows)


def _all_deletions(db: sa.Connection, library: Library) -> Iterator[Deletion]:
    claimed: set[str] = set()
    for row in db.execute(sa.select(*_LISTED).order_by(DELETIONS.c.id.desc())).all():
        members = json.loads(row.members)
        missing = frozenset(each for each in members if each not in claimed and not library.record(each))
        claimed |= missing
        kind, book_ids = _KINDS[row.kind], frozenset(row.book_ids)
        yield Deletion(row.id, row.at, row.label, kind, row.title, len(members), missing, book_ids)


def _heading(members: Sequence[Record]) -> tuple[type[Record], str]:
    ids = {each.id for each in members}

    def is_inside_another(record: Record) -> bool:
        if isinstance(record, Entry | Folder):
            return record.folder_id in ids or record.book_id in ids
        if isinstance(record, Snapshot):
            return record.book_id in ids
        if isinstance(record, StoryPart):
            return record.story_id in ids or getattr(record, "scene_id", None) in ids
        return isinstance(record, Message) and record.chat_id in ids

    outermost = [each for each in members if not is_inside_another(each)]
    outermost.sort(key=lambda each: MEMBER_KINDS.index(type(each)))
    title = ", ".join(name_of(each)[:120] or "Untitled" for each in outermost[:_MOST_NAMED])
    more = len(outermost) - _MOST_NAMED
    return type(outermost[0]), f"{title} and {more:,} more" if more > 0 else title


def _cut_links(change: Change, removed: Set[str]) -> Iterator[Link]:
    for before, after in change.pairs:
        if isinstance(before, Card | Chat) and after:
            for column in (key.parent for key in TABLES[type(before)].foreign_keys):
                if getattr(before, column.key) in removed and getattr(after, column.key) is None:
                    yield before.id, column.name, getattr(before, column.key)


def _packed(deleted_part: DeletedRecords) -> dict[str, bytes]:
    """Writes a line per record. Pictures and snapshots are compressed already, and lie beside the lines."""
    lines, attachments = [_encode(deleted_part.links)], bytearray()
    for record in deleted_part.records:
        row = {name: getattr(record, key) for name, key in _COLUMNS[type(record)]}
        if isinstance(data := row.get("data"), bytes):
            row["data"] = (len(attachments), len(attachments) + len(data))
            attachments += data
        lines.append(_encode((TABLES[type(record)].name, row)))
    return {"data": zlib.compress("\n".join(lines).encode("ascii"), 1), "attachments": bytes(attachments)}


def _unpacked(db: sa.Connection, deletion_id: int) -> DeletedRecords:
    row = db.execute(DELETIONS.select().where(DELETIONS.c.id == deletion_id)).one()
    links, *lines = [json.loads(line) for line in zlib.decompress(row.data).splitlines()]
    return DeletedRecords([_record(_KINDS[table], stored, row.attachments) for table, stored in lines], links)


def _record(kind: type[Record], stored: dict[str, Any], attachments: bytes) -> Record:
    """An attribute that was added since gets its default, and one that has gone is left out."""
    values = {}
    for column in TABLES[kind].columns:
        if column.name in stored:
            value = stored[column.name]
            if isinstance(column.type, sa.LargeBinary):
                value = attachments[value[0] : value[1]]
            values[column.key] = column.type.words(value) if isinstance(column.type, Word) else value
    return kind(**values)
