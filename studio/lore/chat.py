"""Chats and their messages."""

from dataclasses import dataclass, field

from studio.lore.record import JsonObject, Record


@dataclass(frozen=True, slots=True, kw_only=True)
class Chat(Record):
    name: str
    user_name: str = ""
    character_name: str = ""
    is_group: bool = False
    linked_book_name: str = ""  # the chat's own book, as its file names it
    card_id: str | None = None
    persona_id: str | None = None
    carried: JsonObject = field(default_factory=dict)


@dataclass(frozen=True, slots=True, kw_only=True)
class Message(Record):
    chat_id: str
    place: float = 0
    name: str
    text: str
    is_user: bool = False
    hidden: bool = False  # neither scanned nor counted
    carried: JsonObject = field(default_factory=dict)


@dataclass(frozen=True)
class Transcript:
    chat: Chat
    messages: tuple[Message, ...] = ()  # oldest first
