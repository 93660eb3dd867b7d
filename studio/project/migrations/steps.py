"""Steps that migrations share. Released migrations depend on exactly what these do."""

from typing import Any

import sqlalchemy as sa
from alembic import op


def create(name: str, /, *special: sa.Column[Any], **required: Any) -> None:
    columns = [sa.Column(column, kind, nullable=False) for column, kind in required.items()]
    op.create_table(name, sa.Column("id", sa.Text, primary_key=True), *special, *columns)


def link(name: str, table: str, *, optional: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.Text, key, nullable=optional, index=True)
