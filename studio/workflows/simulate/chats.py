"""Edits to chats and their messages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.wording import unused_name

DEFAULT_USER = "User"
DEFAULT_CHARACTER = "Assistant"
PASTED = "lore_studio_pasted"  # marks a line of a chat file that the user added by hand


def new_chat(library: Library, card: Card | None, persona: Persona | None) -> Chat:
    name = f"Chat with {card.name}" if card and card.name else "New chat"
    return Chat(
        name=unused_name(name, (chat.name for chat in library.all(Chat))),
        user_name=persona.name if persona else DEFAULT_USER,
        character_name=card.name if card else DEFAULT_CHARACTER,
        card_id=card.id if card else None,
        persona_id=persona.id if persona else None,
    )


def append_messages(library: Library, chat: Chat, messages: Sequence[Message]) -> Edit:
    """The chat may be a new one."""
    earlier = library.transcript(chat.id).messages if library.find(Chat, chat.id) else ()
    start = earlier[-1].place + 1 if earlier else 0
    placed = [
        replace(
            each, chat_id=chat.id, place=start + row, carried=each.carried and {**each.carried, PASTED: True}
        )
        for row, each in enumerate(messages)
    ]
    return Edit("add message" if len(placed) == 1 else "add messages", [chat, *placed])


def greeting_message(chat: Chat, greeting: str) -> Message:
    """With the names filled in, as a host does when it starts a chat."""
    text = re.sub(r"(?i)\{\{char\}\}|<BOT>|<CHAR>", lambda _: chat.character_name, greeting)
    text = re.sub(r"(?i)\{\{user\}\}|<USER>", lambda _: chat.user_name, text)
    return Message(chat_id=chat.id, name=chat.character_name, text=text)
