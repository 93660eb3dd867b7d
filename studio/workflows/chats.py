"""Edits to chats and their messages."""

import re
from collections.abc import Sequence
from dataclasses import replace
from difflib import SequenceMatcher

from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message, Transcript
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.wording import counted, unused_name

DEFAULT_USER = "User"
DEFAULT_CHARACTER = "Assistant"
_PASTED = "lore_studio_pasted"  # marks a line of a chat file that the user added by hand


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
            each, chat_id=chat.id, place=start + row, carried=each.carried and {**each.carried, _PASTED: True}
        )
        for row, each in enumerate(messages)
    ]
    return Edit("add message" if len(placed) == 1 else "add messages", [chat, *placed])


def greeting_message(chat: Chat, greeting: str) -> Message:
    """With the names filled in, as a host does when it starts a chat."""
    text = re.sub(r"(?i)\{\{char\}\}|<BOT>|<CHAR>", lambda _: chat.character_name, greeting)
    text = re.sub(r"(?i)\{\{user\}\}|<USER>", lambda _: chat.user_name, text)
    return Message(chat_id=chat.id, name=chat.character_name, text=text)


def as_imported(messages: Sequence[Message]) -> list[Message]:
    """The chat as its file last had it: without what the user has added or reworded here."""
    return [replace(each, text=_imported_text(each)) for each in messages if not _is_added(each)]


def keeping_own(old: Sequence[Message], new: Sequence[Message]) -> tuple[list[Message], list[str]]:
    """`new`, which has the old ids, with the user's own words kept; and notices that say so.

    Added messages go last, so that the turns before them stay those of the real chat.
    """
    by_id = {each.id: each for each in new}
    last, reworded = [], 0
    for mine in old:
        theirs = by_id.get(mine.id)
        if _is_added(mine):
            last.append(mine)
        elif mine.text == _imported_text(mine) or (theirs and theirs.text == mine.text):
            continue
        elif theirs and theirs.text == _imported_text(mine):
            by_id[mine.id] = replace(theirs, text=mine.text)
            reworded += 1
        else:  # reworded here, and changed or removed there
            copy = Message(chat_id=mine.chat_id, name=mine.name, text=mine.text, is_user=mine.is_user)
            last.append(copy if theirs else replace(copy, id=mine.id))
    start = new[-1].place + 1 if new else 0
    kept = (
        (len(last), "The chat keeps {} that you wrote here, at its end."),
        (reworded, "The chat keeps your wording of {}. Replays use your version."),
    )
    return (
        [*by_id.values(), *(replace(each, place=start + row) for row, each in enumerate(last))],
        [sentence.format(counted(number, "message")) for number, sentence in kept if number],
    )


def _is_added(message: Message) -> bool:
    return not message.carried or _PASTED in message.carried


def _imported_text(message: Message) -> str:
    text = message.carried.get("mes")
    return text if isinstance(text, str) else message.text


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
