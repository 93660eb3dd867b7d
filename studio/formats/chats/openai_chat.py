"""OpenAI-style messages: a bare list, a list under `messages`, or either as JSON Lines."""

from collections.abc import Callable
from typing import Any

from studio.formats.codec import Codec, Container, Format, NoticeCollector, OpenedFile, UnsupportedContent
from studio.formats.io.json_text import LINE_BREAK, parse_json_lines
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.contents import Contents, Speakers

FORMAT = Format("openai-chat", "OpenAI-style chat", (".json", ".jsonl"))
_USERS = ("user", "human")
_CHARACTERS = ("assistant", "model", "ai", "bot", "char", "character")
_HIDDEN = ("system", "developer", "tool", "function")
_LORE_SIGNS = ("key", "keys", "keywords", "constant", "mes", "identifier")
_SILENT_PARTS = ("thinking", "reasoning", "redacted_thinking", "tool_use", "tool_result")


def _open(source: OpenedFile) -> OpenedFile | None:
    return open_lines(source, "role", _is_line)


def open_lines(source: OpenedFile, sign: str, is_line: Callable[[Any], bool]) -> OpenedFile | None:
    text = source.document
    if not LINE_BREAK.search(text, 0, len(text) - 2):  # or a book on one line is parsed twice
        return None
    return source.holding(parse_json_lines(text, source.notices, (sign,), is_line))


def _is_line(line: Any) -> bool:
    return _is_message(line) or (isinstance(line, dict) and _is_list(_messages_in(line)))


def _is_message(item: Any) -> bool:
    return (
        isinstance(item, dict) and isinstance(item.get("role"), str) and item.keys().isdisjoint(_LORE_SIGNS)
    )


def _is_list(items: Any) -> bool:
    """A staff list has roles too."""
    roles = (*_USERS, *_CHARACTERS, *_HIDDEN)
    return isinstance(items, list) and any(
        _is_message(item) and item["role"].strip().lower() in roles and ("content" in item or "parts" in item)
        for item in items[:20]
    )


def _messages_in(holder: Any) -> Any:
    is_card_or_book = isinstance(holder, dict) and not holder.keys().isdisjoint(("spec", "entries"))
    return holder.get("messages") if isinstance(holder, dict) and not is_card_or_book else holder


def _lists_in(document: Any) -> list[list[Any]]:
    for whole in (_messages_in(document), [document]):
        if _is_list(whole):
            return [whole]
    several = map(_messages_in, document) if isinstance(document, list) else ()
    return [each for each in several if _is_list(each)]


def _read(source: OpenedFile) -> Contents:
    if not (lists := _lists_in(source.document)):
        raise UnsupportedContent("this JSON is not a lorebook, a card or a chat.")
    if (
        isinstance(source.document, list)
        and lists[0] is not source.document
        and len(lists) < len(source.document)
    ):
        source.notices.repair("Items that are not messages were left out.")
    return read_lists(FORMAT, lists, source)


def read_lists(origin: Format, lists: list[list[Any]], source: OpenedFile) -> Contents:
    """Makes a chat of each list of messages that have a `role` and a `content`."""
    transcripts = []
    for number, items in enumerate(lists, 1):
        chat = Chat(name=source.stem if len(lists) == 1 else f"{source.stem} {number}")
        kept = [item for item in items if _is_message(item)]
        if len(kept) < len(items):
            source.notices.repair("Items that are not messages were left out.")
        messages = (_message(item, chat.id, place, source.notices) for place, item in enumerate(kept))
        transcripts.append(Transcript(chat, tuple(messages)))
    return Contents(format=origin.name, transcripts=tuple(transcripts), speakers=Speakers.ROLES_ONLY)


def _message(item: dict[str, Any], chat_id: str, place: int, notices: NoticeCollector) -> Message:
    role = item["role"].strip().lower()
    content = item.get("content", item.get("parts"))
    text = _text(item.get("refusal") if content is None else content, notices)
    is_call = not text and bool(item.get("tool_calls") or item.get("function_call") or _has_calls(content))
    if hidden := role in _HIDDEN or is_call:
        notices.info("System and tool messages are hidden: kept, but neither scanned nor counted.")
    name = item["name"] if isinstance(item.get("name"), str) else ""
    if not name and (hidden or role not in (*_USERS, *_CHARACTERS)):
        name = item["role"].strip().capitalize()
    return Message(
        chat_id=chat_id,
        place=place,
        name=name,
        text=text,
        is_user=role in _USERS,
        hidden=hidden,
        carried={"mes": text},
    )


def _has_calls(content: Any) -> bool:
    parts = content if isinstance(content, list) else ()
    return any(isinstance(part, dict) and part.get("type") in _SILENT_PARTS for part in parts)


def _text(content: Any, notices: NoticeCollector) -> str:
    if isinstance(content, list):
        return "\n".join(filter(None, (_text(part, notices) for part in content)))
    if not isinstance(content, dict):
        return "" if content is None else str(content)
    inner = next((content[key] for key in ("text", "parts", "refusal", "value") if key in content), None)
    if inner is None or content.get("type") in _SILENT_PARTS:
        notices.info("Parts of messages that are not spoken text, such as pictures, were left out.")
        return ""
    return _text(inner, notices)


CODEC = Codec(
    FORMAT,
    _read,
    recognises=lambda document: bool(_lists_in(document)),
    opens=dict.fromkeys((Container.JSON_LINES, Container.TEXT), _open),
)
