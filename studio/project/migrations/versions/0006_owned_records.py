"""Data that was kept among the preferences becomes records with owners, and an export remembers its options.

Entries and personas get a picture. Values may now hold private notes, which an older release would export.
"""

import json
import zlib
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa
from alembic import op

from studio.project.migrations.steps import create, link

revision = "0006"
down_revision = "0005"

# By table: its owners' table, and its other columns.
_TABLES: dict[str, tuple[str, dict[str, Any]]] = {
    "chat_participants": ("chats", {"shared_book_ids": sa.Text, "card_ids": sa.Text}),
    "deleted_messages": ("chats", {"messages": sa.Text}),
    "sync_bases": ("books", {"fingerprints": sa.Text}),
    "pending_extractions": ("scenes", {"extraction": sa.Text}),
    "queued_scenes": ("scenes", {"place": sa.Integer}),
}
_WORKSPACES = dict(enumerate(("write", "simulate", "story", "map", "problems")))
_SIMULATE_VIEWS = dict(enumerate(("turns", "report", "compare", "tests")))


def upgrade() -> None:
    for name in ("with_notes", "without_unused"):
        op.add_column("file_links", sa.Column(name, sa.Boolean, nullable=False, server_default=sa.false()))
    for name in ("entries", "personas"):
        op.add_column(name, sa.Column("picture_id", sa.Text))
    for name, (owners, columns) in _TABLES.items():
        create(name, link("owner_id", owners), **columns)
    db = op.get_bind()
    # History now keeps no label for a plain edit. These labels were never shown.
    db.exec_driver_sql("UPDATE history SET label = '' WHERE label GLOB 'change *'")
    db.exec_driver_sql("UPDATE deletions SET label = '' WHERE label GLOB 'delete *'")
    for name, text in db.exec_driver_sql("SELECT id, value FROM preferences").all():
        if (by_id := _with_tab_ids(name, json.loads(text))) is not None:
            db.exec_driver_sql("UPDATE preferences SET value = ? WHERE id = ?", (json.dumps(by_id), name))
        rows = list(_rows_for(name, json.loads(text)))
        for table, row in rows:
            _store(db, table, row)
        if rows or name == "extraction-queue":
            db.exec_driver_sql("DELETE FROM preferences WHERE id = ?", (name,))


def _with_tab_ids(name: str, value: Any) -> Any:
    """Returns the value with a tab's id in place of its position, or None if it names no tab."""
    match name, value:
        case "last-place", {"workspace": int(place)}:
            return {**value, "workspace": _WORKSPACES.get(place, "write")}
        case "simulate-view", int(place):
            return _SIMULATE_VIEWS.get(place, "turns")


def _rows_for(name: str, value: Any) -> Iterator[tuple[str, dict[str, Any]]]:
    match name.replace(" ", ":").split(":"):
        case ["company", owner]:
            yield "chat_participants", {"id": f"participants:{owner}", "owner_id": owner, **value}
        case ["deleted-messages", owner]:
            yield "deleted_messages", {"id": name, "owner_id": owner, "messages": value}
        case ["sillytavern-base", owner, _]:
            yield "sync_bases", {"id": name, "owner_id": owner, "fingerprints": value}
        case ["proposals", owner]:
            yield "pending_extractions", {"id": f"proposals:{owner}", "owner_id": owner, "extraction": value}
        case ["extraction-queue"]:
            for place, owner in enumerate(value):
                yield "queued_scenes", {"id": f"queued:{owner}", "owner_id": owner, "place": place}


def _store(db: sa.Connection, table: str, row: dict[str, Any]) -> None:
    """A row whose owner was deleted joins that deletion, and so comes back with it."""
    owners, columns = _TABLES[table]
    if db.exec_driver_sql(f"SELECT 1 FROM {owners} WHERE id = ?", (row["owner_id"],)).first():
        cells = (row["id"], row["owner_id"], *(json.dumps(row[name]) for name in columns))
        db.exec_driver_sql(f"INSERT INTO {table} VALUES ({', '.join('?' * len(cells))})", cells)
        return
    holders = "SELECT id, data FROM deletions WHERE instr(members, ?)"
    for number, data in db.exec_driver_sql(holders, (json.dumps(row["owner_id"]),)).all():
        lines = zlib.decompress(data) + b"\n" + json.dumps([table, row]).encode()
        db.exec_driver_sql("UPDATE deletions SET data = ? WHERE id = ?", (zlib.compress(lines, 1), number))
