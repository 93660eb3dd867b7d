"""Edits to chats and their messages."""

import re
from collections.abc import Sequence
from dataclasses import replace

from studio.continuity.records import Scene
from studio.formats.sillytavern.chat_file import further_turns, with_further_turns, with_note
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.record import JsonObject
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Expectation
from studio.workflows.simulate.chat_updates import PASTED, note_deletion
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
    """Adds the messages to the end of the chat, which may be a new one."""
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
    """Returns the greeting with the names filled in, as a host does when it starts a chat."""
    text = re.sub(r"(?i)\{\{char\}\}|<BOT>|<CHAR>", lambda _: chat.character_name, greeting)
    text = re.sub(r"(?i)\{\{user\}\}|<USER>", lambda _: chat.user_name, text)
    return Message(chat_id=chat.id, name=chat.character_name, text=text)


def rename_chat(chat: Chat, name: str) -> Edit:
    return Edit("rename chat", [replace(chat, name=name)])


def set_card(chat: Chat, card_id: str | None) -> Edit:
    return Edit.changing("the chat’s card", [replace(chat, card_id=card_id)])


def set_persona(chat: Chat, persona_id: str | None) -> Edit:
    return Edit.changing("the chat’s persona", [replace(chat, persona_id=persona_id)])


def delete_chat(library: Library, chat: Chat) -> Edit:
    """Deletes the chat with its messages and tests. Its books stay in the project, unbound."""
    bindings = [each for each in library.bindings() if each.owner_id == chat.id]
    tests = [each for each in library.all(Expectation) if each.chat_id == chat.id]
    doomed = [chat, *bindings, *library.transcript(chat.id).messages, *tests]
    return Edit.deleting(f"the chat “{chat.name}”", doomed)


def set_text(message: Message, text: str) -> Edit:
    return Edit("edit message", [replace(message, text=text)])


def toggle_hidden(message: Message) -> Edit:
    label = "show message" if message.hidden else "hide message"
    return Edit(label, [replace(message, hidden=not message.hidden)])


def further_kinds(messages: Sequence[Message], message: Message) -> list[str]:
    """Returns the kinds of turn that can follow a message of the chat. A greeting is not made by a turn."""
    if message.hidden:
        return []
    is_first = message.id == next(each.id for each in messages if not each.hidden)
    of_reply = [] if message.is_user else ["continue"] if is_first else ["swipe", "regenerate", "continue"]
    return [*of_reply, "impersonate", "quiet"]


def add_further_turn(message: Message, kind: str) -> Edit:
    return Edit("add turn", [with_further_turns(message, [*further_turns(message), kind])])


def remove_further_turn(message: Message, number: int) -> Edit:
    kinds = further_turns(message)
    return Edit("remove turn", [with_further_turns(message, kinds[:number] + kinds[number + 1 :])])


def set_note(chat: Chat, note: JsonObject) -> Edit:
    return Edit.changing("the author’s note", [with_note(chat, note)])


def delete_message(library: Library, message: Message) -> Edit:
    """Deletes the message. A scene that began or ended with it now does so with its neighbour."""
    shortened = []
    for scene in library.all(Scene):
        if message.id in (scene.first_message_id, scene.last_message_id):
            line = library.storyline(scene.story_id)
            span = line.span(scene)
            if rest := [
                each for each in line.chats[message.chat_id][span.start : span.stop] if each.id != message.id
            ]:
                shortened.append(replace(scene, first_message_id=rest[0].id, last_message_id=rest[-1].id))
    edit = Edit("delete message", shortened, [message], done="Deleted the message.", is_plain=True)
    return edit.then(note_deletion(library, message))
