"""The tables of the current format. Each holds one kind of record, a column per attribute.

Table and column names are stored, in deleted things too. To rename an attribute, keep its column's name and
give the new one as its key: `sa.Column("stored", sa.Text, key="attribute")`.
"""

import json
from collections.abc import Callable
from typing import Any

import sqlalchemy as sa

from studio.continuity.records import (
    Category,
    Embedding,
    Entity,
    EntityKind,
    Memory,
    Mind,
    MindTurn,
    Scene,
    StateChange,
    Story,
    Verb,
)
from studio.hosts.registry import host_named
from studio.lore.book import Book, Folder
from studio.lore.card import Card, Persona, Picture
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import Record
from studio.lore.tiers import Binding, Tier
from studio.project.records import (
    ChatParticipants,
    Claim,
    DeletedMessages,
    Expectation,
    FileLink,
    PendingExtraction,
    Preference,
    QueuedScene,
    Silence,
    Snapshot,
    SyncBase,
)


class AnyText(sa.TypeDecorator[str]):
    """Text that may hold half a surrogate pair, which SQLite's driver refuses except as bytes."""

    impl = sa.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: sa.Dialect) -> str | bytes | None:
        if value is None or value.isascii():
            return value
        try:
            value.encode()
        except UnicodeEncodeError:
            return value.encode(errors="surrogatepass")
        return value

    def process_result_value(self, value: str | bytes | None, dialect: sa.Dialect) -> str | None:
        return value.decode(errors="surrogatepass") if isinstance(value, bytes) else value


class JsonText(sa.TypeDecorator[Any]):
    """JSON in a TEXT column. SQLite's JSON affinity would turn a long whole number into a float."""

    impl = sa.Text
    cache_ok = True
    _encode = json.JSONEncoder(separators=(",", ":"), check_circular=False).encode

    def process_bind_param(self, value: Any, dialect: sa.Dialect) -> str:
        return self._encode(value)

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> Any:
        return json.loads(value)


class Word(sa.TypeDecorator[str]):
    impl = sa.Text
    cache_ok = True

    def __init__(self, words: Callable[[str], str]) -> None:
        super().__init__()
        self.words = words

    def process_result_value(self, value: Any, dialect: sa.Dialect) -> str:
        return self.words(value)


metadata = sa.MetaData()


def _table(name: str, /, *special: sa.Column[Any], **required: Any) -> sa.Table:
    columns = [sa.Column(column, kind, nullable=False) for column, kind in required.items()]
    return sa.Table(name, metadata, sa.Column("id", sa.Text, primary_key=True), *special, *columns)


def _link(name: str, table: str, *, optional: bool = False) -> sa.Column[str]:
    """The link is checked at commit, so an edit may write its records in any order."""
    key = sa.ForeignKey(f"{table}.id", deferrable=True, initially="DEFERRED")
    return sa.Column(name, sa.Text, key, nullable=optional, index=True)


def _log(name: str, /, *special: sa.Column[Any], **required: Any) -> sa.Table:
    columns = [sa.Column(column, kind, nullable=False) for column, kind in required.items()]
    return sa.Table(name, metadata, sa.Column("id", sa.Integer, primary_key=True), *special, *columns)


# These two hold no records and are never loaded whole. `history.py` and `deletions.py` explain them.
HISTORY = _log(
    "history",
    sa.Column("record_id", sa.Text, index=True),
    sa.Column("members", sa.Text),
    at=sa.Float,
    label=AnyText,
    from_file=sa.Boolean,
    has_text=sa.Boolean,
    data=sa.LargeBinary,
)
DELETIONS = _log(
    "deletions",
    at=sa.Float,
    label=AnyText,
    kind=sa.Text,
    title=AnyText,
    members=sa.Text,
    book_ids=JsonText,
    data=sa.LargeBinary,
    attachments=sa.LargeBinary,
)


def _drawn(name: str, /, *special: sa.Column[Any], **required: Any) -> sa.Table:
    return _table(
        name,
        _link("story_id", "stories"),
        *special,
        **required,
        basis=sa.Text,
        model=AnyText,
        passage=AnyText,
    )


def _reference(name: str) -> sa.Column[str]:
    """Refers to something that is deleted and brought back apart from the record, so it may be missing."""
    return sa.Column(name, sa.Text)


TABLES: dict[type[Record], sa.Table] = {
    Book: _table("books", name=AnyText, enabled=sa.Boolean, values=JsonText, carried=JsonText),
    Folder: _table(
        "folders",
        _link("book_id", "books"),
        _link("folder_id", "folders", optional=True),
        place=sa.Float,
        name=AnyText,
        enabled=sa.Boolean,
    ),
    Entry: _table(
        "entries",
        _link("book_id", "books"),
        _link("folder_id", "folders", optional=True),
        sa.Column("file_key", AnyText),
        _reference("picture_id"),
        place=sa.Float,
        uid=JsonText,
        values=JsonText,
        carried=JsonText,
    ),
    Binding: _table(
        "bindings", _link("book_id", "books"), sa.Column("owner_id", sa.Text), tier=Word(Tier), place=sa.Float
    ),
    Picture: _table("pictures", data=sa.LargeBinary),
    Card: _table(
        "cards",
        _link("book_id", "books", optional=True),
        _link("picture_id", "pictures", optional=True),
        version=sa.Integer,
        file_name=AnyText,
        values=JsonText,
        carried=JsonText,
    ),
    Persona: _table("personas", _reference("picture_id"), name=AnyText, description=AnyText),
    Chat: _table(
        "chats",
        _link("card_id", "cards", optional=True),
        _link("persona_id", "personas", optional=True),
        name=AnyText,
        user_name=AnyText,
        character_name=AnyText,
        is_group=sa.Boolean,
        linked_book_name=AnyText,
        carried=JsonText,
    ),
    Message: _table(
        "messages",
        _link("chat_id", "chats"),
        place=sa.Float,
        name=AnyText,
        text=AnyText,
        is_user=sa.Boolean,
        hidden=sa.Boolean,
        carried=JsonText,
    ),
    Profile: _table(
        "profiles",
        sa.Column("budget", sa.Integer),
        name=AnyText,
        host=Word(lambda name: host_named(name).name),
        settings=JsonText,
        tokenizer=AnyText,
        context=sa.Integer,
        seed=sa.Integer,
        trigger=AnyText,
    ),
    Snapshot: _table(
        "snapshots",
        _link("book_id", "books"),
        name=AnyText,
        taken_at=sa.Float,
        entry_count=sa.Integer,
        data=sa.LargeBinary,
    ),
    Expectation: _table(
        "expectations",
        _link("chat_id", "chats"),
        sa.Column("entry_id", sa.Text),
        sa.Column("tokens", sa.Integer),
        message_id=sa.Text,
        profile_id=sa.Text,
        books=JsonText,
        claim=Word(Claim),
    ),
    Silence: _table("silences", entry_id=sa.Text, rule=sa.Text),
    Story: _table("stories", name=AnyText, settings=JsonText),
    Scene: _drawn(
        "scenes",
        *map(_reference, ("chat_id", "first_message_id", "last_message_id")),
        place=sa.Float,
        name=AnyText,
        text=AnyText,
        summary=AnyText,
    ),
    Entity: _table(
        "entities",
        _link("story_id", "stories"),
        *map(_reference, ("entry_id", "state_entry_id")),
        name=AnyText,
        kind=Word(EntityKind),
        aliases=JsonText,
    ),
    StateChange: _drawn(
        "state_changes",
        _link("scene_id", "scenes"),
        _link("entity_id", "entities"),
        _reference("message_id"),
        place=sa.Float,
        category=Word(Category),
        verb=Word(Verb),
        value=AnyText,
    ),
    Memory: _drawn(
        "memories",
        _link("scene_id", "scenes", optional=True),
        topic=AnyText,
        text=AnyText,
        created=AnyText,
        used=AnyText,
        updated=AnyText,
        archived=sa.Boolean,
        carried=JsonText,
    ),
    Embedding: _table("embeddings", model=AnyText, data=sa.LargeBinary),
    Mind: _table(
        "minds",
        _link("story_id", "stories"),
        name=AnyText,
        impressions_size=sa.Integer,
        mindspace_size=sa.Integer,
    ),
    MindTurn: _drawn(
        "mind_turns",
        _link("mind_id", "minds"),
        _link("scene_id", "scenes", optional=True),
        _reference("message_id"),
        sa.Column("judged_id", sa.Text),
        sa.Column("replaces", sa.Integer),
        place=sa.Float,
        fills=JsonText,
        promotion=AnyText,
        impression=AnyText,
    ),
    ChatParticipants: _table(
        "chat_participants", _link("owner_id", "chats"), shared_book_ids=JsonText, card_ids=JsonText
    ),
    DeletedMessages: _table("deleted_messages", _link("owner_id", "chats"), messages=JsonText),
    SyncBase: _table("sync_bases", _link("owner_id", "books"), fingerprints=JsonText),
    PendingExtraction: _table("pending_extractions", _link("owner_id", "scenes"), extraction=JsonText),
    QueuedScene: _table("queued_scenes", _link("owner_id", "scenes"), place=sa.Integer),
    # No foreign keys here: these are written outside the undo history, and outlive an undone import.
    FileLink: _table(
        "file_links",
        sa.Column("card_id", sa.Text),
        subject_id=sa.Text,
        path=AnyText,
        format=sa.Text,
        exported=sa.Boolean,
        file_digest=sa.Text,
        content_digest=sa.Text,
        at=sa.Float,
        with_notes=sa.Boolean,
        without_unused=sa.Boolean,
    ),
    Preference: _table("preferences", value=JsonText),
}
