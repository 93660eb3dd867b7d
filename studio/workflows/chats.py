"""Edits to chats and their messages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message, Transcript
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.wording import unused_name

DEFAULT_USER = "User"
DEFAULT_CHARACTER = "Assistant"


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
    placed = [replace(message, chat_id=chat.id, place=start + row) for row, message in enumerate(messages)]
    return Edit("add message" if len(placed) == 1 else "add messages", [chat, *placed])


def greeting_message(chat: Chat, greeting: str) -> Message:
    """With the names filled in, as a host does when it starts a chat."""
    text = re.sub(r"(?i)\{\{char\}\}|<BOT>|<CHAR>", lambda _: chat.character_name, greeting)
    text = re.sub(r"(?i)\{\{user\}\}|<USER>", lambda _: chat.user_name, text)
    return Message(chat_id=chat.id, name=chat.character_name, text=text)


def grown_into(old: Transcript, new: Transcript) -> list[Message] | None:
    """The new messages under the old ones' ids, if `new` is the same chat carried on; else None.

    A few messages may have been reworded or swiped meanwhile. If any has gone, it counts as another chat,
    so that an import never removes anything.
    """
    before, after = ([(each.name, each.text) for each in chat.messages] for chat in (old, new))
    ids: dict[int, str] = {}
    unchanged = 0
    matcher = SequenceMatcher(None, before, after, autojunk=False)
    for kind, old_start, old_end, new_start, new_end in matcher.get_opcodes():
        if old_end - old_start > new_end - new_start:
            return None
        ids.update((new_start + row, each.id) for row, each in enumerate(old.messages[old_start:old_end]))
        unchanged += (old_end - old_start) * (kind == "equal")
    if unchanged * 2 <= len(old.messages):
        return None
    return [
        replace(message, id=ids.get(row, message.id), chat_id=old.chat.id)
        for row, message in enumerate(new.messages)
    ]
