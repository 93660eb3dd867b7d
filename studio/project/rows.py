"""Reads records from their tables, and writes changes to them."""

import json
from collections import defaultdict
from collections.abc import Iterator
from typing import Any

import sqlalchemy as sa

from studio.common.progress import Progress
from studio.lore.record import Record
from studio.project.edit import Change
from studio.project.tables import TABLES, JsonText

_ROWS_PER_PART = 500
# The id comes first.
_COLUMNS = {kind: tuple(table.columns.keys()) for kind, table in TABLES.items()}


def read_records(connection: sa.Connection) -> Iterator[Record]:
    for kind, table in TABLES.items():
        is_json = [isinstance(column.type, JsonText) for column in table.columns]
        selected = (
            sa.type_coerce(each, sa.Text) if raw else each
            for each, raw in zip(table.columns, is_json, strict=True)
        )
        rows = connection.execute(sa.select(*selected).order_by(sa.text("rowid")))
        for part in rows.partitions(_ROWS_PER_PART):
            # Decoded together, the rows share their keys' strings, which saves both time and memory.
            columns = (
                json.loads(f"[{','.join(cells)}]") if raw else cells
                for cells, raw in zip(zip(*part, strict=True), is_json, strict=True)
            )
            for row in zip(*columns, strict=True):
                yield kind(**dict(zip(_COLUMNS[kind], row, strict=True)))


def write_change(connection: sa.Connection, change: Change, progress: Progress | None = None) -> None:
    """Uses one statement for each table and set of altered columns, and runs it on many rows at a time."""
    inserts: dict[type[Record], list[dict[str, Any]]] = defaultdict(list)
    deletes: dict[type[Record], list[dict[str, Any]]] = defaultdict(list)
    updates: dict[tuple[type[Record], tuple[str, ...]], list[dict[str, Any]]] = defaultdict(list)
    for before, after in change.pairs:
        if after is None:
            assert before is not None
            deletes[type(before)].append({"target": before.id})
        elif before is None:
            inserts[type(after)].append({name: getattr(after, name) for name in _COLUMNS[type(after)]})
        else:
            altered = _altered_columns(before, after)
            updates[type(after), tuple(altered)].append({"target": after.id, **altered})

    statements: list[tuple[sa.Executable, list[dict[str, Any]]]] = [
        *((TABLES[kind].delete().where(_is_target(kind)), rows) for kind, rows in deletes.items()),
        *((TABLES[kind].insert(), rows) for kind, rows in inserts.items()),
        *((TABLES[kind].update().where(_is_target(kind)), rows) for (kind, _), rows in updates.items()),
    ]
    done = 0
    for statement, rows in statements:
        for start in range(0, len(rows), _ROWS_PER_PART):
            connection.execute(statement, part := rows[start : start + _ROWS_PER_PART])
            if progress:
                progress.step(progress.state[0], done := done + len(part), len(change.pairs))


def _altered_columns(before: Record, after: Record) -> dict[str, Any]:
    altered = [
        name for name in _COLUMNS[type(after)][1:] if getattr(before, name) is not getattr(after, name)
    ]
    return {name: getattr(after, name) for name in altered}


def _is_target(kind: type[Record]) -> sa.ColumnElement[bool]:
    return TABLES[kind].c.id == sa.bindparam("target")
