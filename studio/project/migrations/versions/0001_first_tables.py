"""Books, cards, chats and profiles."""

from typing import Any

import sqlalchemy as sa
from alembic import op

revision = "0001"
down_revision = None


def _create(name: str, /, *special: sa.Column[Any], **required: Any) -> None:
    columns = [sa.Column(column, kind, nullable=False) for column, kind in required.items()]
    op.create_table(name, sa.Column("id", sa.Text, primary_key=True), *special, *columns)


def _link(name: str, table: str, *, optional: bool = False) -> sa.Column[str]:
    key = sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.Text, key, nullable=optional, index=True)


def upgrade() -> None:
    text, switch, number, place = sa.Text, sa.Boolean, sa.Integer, sa.Float
    _create("books", name=text, enabled=switch, values=text, carried=text)
    _create(
        "folders", _link("book_id", "books"), _link("folder_id", "folders", optional=True),
        place=place, name=text, enabled=switch,
    )  # fmt: skip
    _create(
        "entries", _link("book_id", "books"), _link("folder_id", "folders", optional=True),
        sa.Column("file_key", text), place=place, uid=text, values=text, carried=text,
    )  # fmt: skip
    _create("bindings", _link("book_id", "books"), sa.Column("owner_id", text), tier=text, place=place)
    _create("pictures", data=sa.LargeBinary)
    _create(
        "cards", _link("book_id", "books", optional=True), _link("picture_id", "pictures", optional=True),
        version=number, file_name=text, values=text, carried=text,
    )  # fmt: skip
    _create("personas", name=text, description=text)
    _create(
        "chats", _link("card_id", "cards", optional=True), _link("persona_id", "personas", optional=True),
        name=text, user_name=text, character_name=text, is_group=switch, linked_book_name=text, carried=text,
    )  # fmt: skip
    _create(
        "messages", _link("chat_id", "chats"),
        place=place, name=text, text=text, is_user=switch, hidden=switch, carried=text,
    )  # fmt: skip
    _create(
        "profiles", sa.Column("budget", number),
        name=text, host=text, settings=text, tokenizer=text, context=number, seed=number, trigger=text,
    )  # fmt: skip
    _create(
        "file_links", sa.Column("card_id", text),
        subject_id=text, path=text, format=text, exported=switch, file_digest=text, content_digest=text,
    )  # fmt: skip
    _create("preferences", value=text)
