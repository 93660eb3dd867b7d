"""Earlier versions, deleted things, and when a file was read or written."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "history",
        sa.Column("id", sa.Integer, primary_key=True),
        sa.Column("record_id", sa.Text, index=True),
        sa.Column("members", sa.Text),
        *_required(
            at=sa.Float, label=sa.Text, from_file=sa.Boolean, has_text=sa.Boolean, data=sa.LargeBinary
        ),
    )
    op.create_table(
        "deletions",
        sa.Column("id", sa.Integer, primary_key=True),
        *_required(
            at=sa.Float, label=sa.Text, kind=sa.Text, title=sa.Text, members=sa.Text, book_ids=sa.Text
        ),
        *_required(data=sa.LargeBinary, attachments=sa.LargeBinary),
    )
    op.add_column("file_links", sa.Column("at", sa.Float, nullable=False, server_default="0"))


def _required(**kinds: Any) -> list[sa.Column[Any]]:
    return [sa.Column(name, kind, nullable=False) for name, kind in kinds.items()]
