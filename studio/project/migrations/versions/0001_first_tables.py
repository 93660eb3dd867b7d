"""Books, cards, chats and profiles."""

import sqlalchemy as sa

from studio.project.migrations.steps import create, link

revision = "0001"
down_revision = None


def upgrade() -> None:
    text, switch, number, place = sa.Text, sa.Boolean, sa.Integer, sa.Float
    create("books", name=text, enabled=switch, values=text, carried=text)
    create(
        "folders", link("book_id", "books"), link("folder_id", "folders", optional=True),
        place=place, name=text, enabled=switch,
    )  # fmt: skip
    create(
        "entries", link("book_id", "books"), link("folder_id", "folders", optional=True),
        sa.Column("file_key", text), place=place, uid=text, values=text, carried=text,
    )  # fmt: skip
    create("bindings", link("book_id", "books"), sa.Column("owner_id", text), tier=text, place=place)
    create("pictures", data=sa.LargeBinary)
    create(
        "cards", link("book_id", "books", optional=True), link("picture_id", "pictures", optional=True),
        version=number, file_name=text, values=text, carried=text,
    )  # fmt: skip
    create("personas", name=text, description=text)
    create(
        "chats", link("card_id", "cards", optional=True), link("persona_id", "personas", optional=True),
        name=text, user_name=text, character_name=text, is_group=switch, linked_book_name=text, carried=text,
    )  # fmt: skip
    create(
        "messages", link("chat_id", "chats"),
        place=place, name=text, text=text, is_user=switch, hidden=switch, carried=text,
    )  # fmt: skip
    create(
        "profiles", sa.Column("budget", number),
        name=text, host=text, settings=text, tokenizer=text, context=number, seed=number, trigger=text,
    )  # fmt: skip
    create(
        "file_links", sa.Column("card_id", text),
        subject_id=text, path=text, format=text, exported=switch, file_digest=text, content_digest=text,
    )  # fmt: skip
    create("preferences", value=text)
