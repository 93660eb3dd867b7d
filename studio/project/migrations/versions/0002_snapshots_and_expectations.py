"""Snapshots of books, and tests of the lore."""

import sqlalchemy as sa

from studio.project.migrations.steps import create, link

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    create(
        "snapshots", link("book_id", "books"),
        name=sa.Text, taken_at=sa.Float, entry_count=sa.Integer, data=sa.LargeBinary,
    )  # fmt: skip
    create(
        "expectations", link("chat_id", "chats"),
        sa.Column("entry_id", sa.Text), sa.Column("tokens", sa.Integer),
        message_id=sa.Text, profile_id=sa.Text, books=sa.Text, claim=sa.Text,
    )  # fmt: skip
