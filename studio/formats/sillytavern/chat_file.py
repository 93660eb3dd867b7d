"""SillyTavern's chats: JSON Lines, an optional header and then one message a line."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from studio.formats.books.cleaning import as_switch, as_text
from studio.formats.codec import Codec, Container, Format, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.json_text import object_at, objects_in, parse_json_lines, text_at, texts_at
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.contents import Contents
from studio.lore.record import JsonObject

FORMAT = Format("sillytavern-chat", "SillyTavern chat", (".jsonl",))
METADATA, EXTRAS = "chat_metadata", "extra"
# Not in the file. A chat carries part of its group's file, and a message the further turns that follow it.
GROUP, FURTHER_TURNS = "group", "then"
# Nor these: a scenario's message that is still to be typed or received, and two facts for the engine.
RAW, IS_IMPORTED, SWIPE_COUNT = "raw", "is_imported", "swipe_count"
_FOR_REPLAY = (EXTRAS, FURTHER_TURNS, RAW, "original_avatar", "force_avatar", "send_date", "swipe_id")
NOTE_KEYS = ("note_prompt", "note_position", "note_depth", "note_role", "note_interval")  # of the metadata
_IMPORTED_NOTE = "lore_studio_imported_note"  # what the file had, once the note is edited here
_HEADER_KEYS = {"user_name", "character_name", METADATA}


def parse_lines(text: str, notices: NoticeCollector) -> list[Any] | None:
    """Returns the lines of a chat, or None if the text does not start like one."""
    return parse_json_lines(text, notices, (*_HEADER_KEYS, "mes"), _is_chat_line)


def chat_metadata(chat: Chat) -> JsonObject:
    return object_at(chat.carried, METADATA)


def message_extras(message: Message) -> JsonObject:
    return object_at(message.carried, EXTRAS)


def attachments(message: Message) -> list[dict[str, object]]:
    extras = message_extras(message)
    return objects_in(extras.get("files")) or objects_in([extras.get("file")])


def for_replay(line: JsonObject) -> JsonObject:
    """Returns what a replay needs of a message's line, besides its name and text."""
    swipes = line.get("swipes")
    facts = {IS_IMPORTED: "mes" in line, SWIPE_COUNT: isinstance(swipes, list) and len(swipes)}
    return {key: value for key in (*_FOR_REPLAY, *facts) if (value := facts.get(key) or line.get(key))}


def further_turns(message: Message) -> list[str]:
    """Returns the kinds of the turns that are replayed once the message is the newest."""
    return texts_at(message.carried, FURTHER_TURNS)


def with_further_turns(message: Message, kinds: Sequence[str]) -> Message:
    carried = {key: value for key, value in message.carried.items() if key != FURTHER_TURNS}
    return replace(message, carried={**carried, FURTHER_TURNS: list(kinds)} if kinds else carried)


def chat_note(chat: Chat) -> JsonObject:
    """Returns the chat's own author's note and its settings, under `NOTE_KEYS`."""
    return {key: value for key, value in chat_metadata(chat).items() if key in NOTE_KEYS}


def imported_note(chat: Chat) -> JsonObject:
    """Returns the note that the chat's file gave it, whatever was edited since."""
    return object_at(chat.carried, _IMPORTED_NOTE) if _IMPORTED_NOTE in chat.carried else chat_note(chat)


def with_note(chat: Chat, note: JsonObject) -> Chat:
    if note == chat_note(chat):
        return chat
    others = {key: value for key, value in chat_metadata(chat).items() if key not in NOTE_KEYS}
    changed = {METADATA: {**others, **note}, _IMPORTED_NOTE: imported_note(chat)}
    return replace(chat, carried={**chat.carried, **changed})


def speaker_avatar(message: Message) -> str:
    """Returns the file name of the group member who wrote the message, or an empty text."""
    return text_at(message.carried, "original_avatar")


def stored_summary(messages: Sequence[Message]) -> str:
    """Returns the chat's current summary, which SillyTavern keeps on the latest message that has one."""
    summaries = (text_at(message_extras(message), "memory") for message in reversed(messages))
    return next(filter(str.strip, summaries), "")


def imported_text(message: Message) -> str:
    """Returns the text that the message's file gave it, whatever was edited since."""
    text = message.carried.get("mes")
    return text if isinstance(text, str) else message.text


def was_imported_hidden(message: Message) -> bool:
    return bool(message.carried.get("is_system"))


def _open(source: OpenedFile) -> OpenedFile | None:
    return source.holding(parse_lines(source.document, source.notices))


def read_messages(lines: Iterable[Any], chat_id: str, notices: NoticeCollector) -> list[Message]:
    messages: list[Message] = []
    for line in lines:
        if isinstance(line, dict) and _is_message(line):
            messages.append(_message(line, chat_id, len(messages)))
        elif not _is_chat_line(line):
            notices.repair("Lines that are not messages were left out.")
    return messages


def _is_message(line: JsonObject) -> bool:
    return "mes" in line or "is_user" in line


def _is_chat_line(line: Any) -> bool:
    return isinstance(line, dict) and (_is_message(line) or not _HEADER_KEYS.isdisjoint(line))


def _recognises(document: Any) -> bool:
    lines = document if isinstance(document, list) else [document]
    return bool(lines) and _is_chat_line(lines[0])


def _message(line: JsonObject, chat_id: str, place: int) -> Message:
    return Message(
        chat_id=chat_id,
        place=place,
        name=as_text(line.get("name")),
        text=as_text(line.get("mes")),
        is_user=as_switch(line.get("is_user")),
        hidden=as_switch(line.get("is_system")),
        carried=line,
    )


def _read(source: OpenedFile) -> Contents:
    lines = source.document if isinstance(source.document, list) else [source.document]
    header = {} if _is_message(lines[0]) else lines[0]
    chat = Chat(name=source.stem, carried=header)
    messages = read_messages(lines, chat.id, source.notices)
    if not messages and METADATA not in header and len(_HEADER_KEYS & header.keys()) < 2:
        raise FormatError("this JSON is not a lorebook, a card or a chat.")
    spoken = [message for message in messages if not _is_from_the_host(message)]
    users = [message.name for message in spoken if message.is_user]
    characters = [message.name for message in spoken if not message.is_user]
    chat = replace(
        chat,
        user_name=_name(header.get("user_name"), users),
        character_name=_name(header.get("character_name"), characters),
        is_group=_is_group(header, messages, characters),
        linked_book_name=text_at(chat_metadata(chat), "world_info"),
    )
    return Contents(format=FORMAT.name, transcripts=(Transcript(chat, tuple(messages)),))


def _is_from_the_host(message: Message) -> bool:
    """Tells narration and system notes from a message that the user merely hid."""
    is_typed = "type" in message_extras(message)
    return (
        not message.name or is_typed or (message.hidden and message.name in ("System", "SillyTavern System"))
    )


def _is_named(stated: Any) -> bool:
    return isinstance(stated, str) and stated.strip() not in ("", "unused")


def _name(stated: Any, speakers: list[str]) -> str:
    if _is_named(stated):
        return str(stated)
    return Counter(speakers).most_common(1)[0][0] if speakers else ""


def _is_group(header: JsonObject, messages: list[Message], characters: list[str]) -> bool:
    if any(message.carried.get("is_group") for message in messages):
        return True
    if _is_named(header.get("character_name")):  # others in a solo chat are guests, not members
        return False
    has_member = any(
        "gen_id" in message_extras(each) and "original_avatar" in each.carried for each in messages
    )
    return has_member or len(set(characters)) > 1


CODEC = Codec(
    FORMAT, _read, recognises=_recognises, opens=dict.fromkeys((Container.JSON_LINES, Container.TEXT), _open)
)
