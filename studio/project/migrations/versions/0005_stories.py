"""Stories: scenes, the ledger, memories and minds."""

from typing import Any

import sqlalchemy as sa

from studio.project.migrations.steps import create, link

revision = "0005"
down_revision = "0004"


def _drawn(name: str, /, *special: sa.Column[Any], **required: Any) -> None:
    create(
        name, link("story_id", "stories"), *special, **required, basis=sa.Text, model=sa.Text, passage=sa.Text
    )


def _references(*names: str) -> list[sa.Column[str]]:
    return [sa.Column(name, sa.Text) for name in names]


def upgrade() -> None:
    text, number, place = sa.Text, sa.Integer, sa.Float
    create("stories", name=text, settings=text)
    _drawn(
        "scenes", *_references("chat_id", "first_message_id", "last_message_id"),
        place=place, name=text, text=text, summary=text,
    )  # fmt: skip
    create(
        "entities", link("story_id", "stories"), *_references("entry_id", "state_entry_id"),
        name=text, kind=text, aliases=text,
    )  # fmt: skip
    _drawn(
        "state_changes", link("scene_id", "scenes"), link("entity_id", "entities"),
        *_references("message_id"), place=place, category=text, verb=text, value=text,
    )  # fmt: skip
    _drawn(
        "memories", link("scene_id", "scenes", optional=True),
        topic=text, text=text, created=text, used=text, updated=text, archived=sa.Boolean, carried=text,
    )  # fmt: skip
    create("embeddings", model=text, data=sa.LargeBinary)
    create("minds", link("story_id", "stories"), name=text, impressions_size=number, mindspace_size=number)
    _drawn(
        "mind_turns", link("mind_id", "minds"), link("scene_id", "scenes", optional=True),
        *_references("message_id"), sa.Column("judged_id", sa.Text), sa.Column("replaces", number),
        place=place, fills=text, promotion=text, impression=text,
    )  # fmt: skip
