"""The chats of Agnai, ShareGPT and text-generation-webui, read by spelling them as OpenAI's messages."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from studio.formats.chats.openai_chat import open_lines, read_lists
from studio.formats.codec import Codec, Container, Format, NoticeCollector, OpenedFile, UnsupportedContent
from studio.formats.io.json_text import objects_in, text_at
from studio.lore.contents import Contents

_AGNAI = Format("agnai-chat", "Agnai chat")
_SHAREGPT = Format("sharegpt-chat", "ShareGPT chat", (".json", ".jsonl"))
_WEBUI = Format("webui-chat", "text-generation-webui chat")
_ID_LENGTH = 8  # Agnai's export shortens the ids of messages, but not that of the last one
_SHAREGPT_ROLES = {
    **dict.fromkeys(("gpt", "chatgpt", "bing", "bard", "claude"), "assistant"),
    **dict.fromkeys(("observation", "function_call"), "tool"),
}
_BEFORE_GREETING = "<|BEGIN-VISIBLE-CHAT|>"


def _list_at(document: Any, *keys: str) -> list[Any]:
    """A card or a book is no chat, whatever else it holds."""
    if not isinstance(document, dict) or not document.keys().isdisjoint(("spec", "entries", "first_mes")):
        return []
    return next((document[key] for key in keys if isinstance(document.get(key), list)), [])


def _is_agnai(document: Any) -> bool:
    rows = objects_in(_list_at(document, "messages")[:20])
    if isinstance(document, dict) and "greeting" in document:
        return document.get("messages") == [] or any("msg" in row for row in rows)
    return any("msg" in row and "characterId" in row for row in rows)


def _read_agnai(source: OpenedFile) -> Contents:
    document, notices = source.document, source.notices
    rows = [row for row in objects_in(document["messages"]) if "msg" in row]
    if len(rows) < len(document["messages"]):
        notices.repair("Items that are not messages were left out.")
    # The greeting is also the first message, once there are any.
    rows = _branch(rows, text_at(document, "treeLeafId"), notices) or [{"msg": document.get("greeting")}]
    items = [
        {
            "role": "user" if row.get("userId") else "assistant",
            "name": text_at(row, "name") or text_at(row, "handle"),
            "content": row["msg"],
        }
        for row in rows
    ]
    contents = read_lists(_AGNAI, [items], source)
    (transcript,) = contents.transcripts
    if any(row.get("ooc") for row in rows):
        notices.info("Out-of-character messages are hidden: kept, but neither scanned nor counted.")
    pairs = zip(transcript.messages, rows, strict=True)
    messages = tuple(replace(message, hidden=bool(row.get("ooc"))) for message, row in pairs)
    return replace(contents, transcripts=(replace(transcript, messages=messages),))


def _branch(rows: list[dict[str, Any]], leaf_id: str, notices: NoticeCollector) -> list[dict[str, Any]]:
    """Returns the messages that lead to the one in view, or all if their links do not reach the first."""
    by_id = {text_at(row, "_id")[:_ID_LENGTH]: row for row in rows if text_at(row, "_id")}
    branch, wanted = [], leaf_id
    while row := by_id.pop(wanted[:_ID_LENGTH], None):
        branch.append(row)
        wanted = text_at(row, "parent")
    if not branch or branch[-1] is not rows[0]:
        return rows
    if len(branch) < len(rows):
        notices.info(f"Messages on other branches were left out: {len(rows) - len(branch):,}.")
    return branch[::-1]


def _is_sharegpt_message(row: Any) -> bool:
    return isinstance(row, dict) and isinstance(row.get("from"), str) and "value" in row


def _sharegpt_rows(holder: Any) -> list[Any]:
    rows = holder if isinstance(holder, list) else _list_at(holder, "conversations", "conversation", "items")
    is_named = isinstance(holder, dict) and "conversations" in holder  # then OpenAI's spelling is met too
    first = objects_in(rows[:20])
    is_chat = any(
        _is_sharegpt_message(row) or (is_named and {"role", "content"} <= row.keys()) for row in first
    )
    return rows if is_chat else []


def _sharegpt_chats(document: Any) -> list[Any]:
    if _sharegpt_rows(document):
        return [document]
    return list(filter(_sharegpt_rows, document)) if isinstance(document, list) else []


def _sharegpt_items(chat: Any) -> Iterator[Any]:
    if isinstance(chat, dict) and (prompt := text_at(chat, "system")):
        yield {"role": "system", "content": prompt}
    for row in _sharegpt_rows(chat):
        if _is_sharegpt_message(row):
            role = _SHAREGPT_ROLES.get(row["from"].strip().lower(), row["from"])
            yield {"role": role, "name": row.get("name"), "content": row["value"]}
        else:
            yield row


def _read_sharegpt(source: OpenedFile) -> Contents:
    document = source.document
    if not (chats := _sharegpt_chats(document)):
        raise UnsupportedContent("this JSON is not a lorebook, a card or a chat.")
    if chats[0] is not document and len(chats) < len(document):
        source.notices.repair("Items that are not messages were left out.")
    return read_lists(_SHAREGPT, [list(_sharegpt_items(chat)) for chat in chats], source)


def _open_sharegpt(source: OpenedFile) -> OpenedFile | None:
    return open_lines(source, "from", lambda line: _is_sharegpt_message(line) or bool(_sharegpt_rows(line)))


def _webui_rows(document: Any) -> list[Any] | None:
    """The model reads these. Their visible twins are HTML."""
    for key, twin in (("internal", "visible"), ("data", "data_visible")):
        if isinstance(document, dict) and isinstance(rows := document.get(key), list) and twin in document:
            return rows
    return None


def _read_webui(source: OpenedFile) -> Contents:
    items: list[Any] = []
    for row in _webui_rows(source.document) or ():
        if not isinstance(row, list):
            items.append(None)  # which is reported
            continue
        pairs = zip(("user", "assistant"), row, strict=False)
        items += (
            {"role": role, "content": text}
            for role, text in pairs
            if text not in ("", None, _BEFORE_GREETING)
        )
    return read_lists(_WEBUI, [items], source)


AGNAI = Codec(_AGNAI, _read_agnai, recognises=_is_agnai)
SHAREGPT = Codec(
    _SHAREGPT,
    _read_sharegpt,
    recognises=lambda document: bool(_sharegpt_chats(document)),
    opens=dict.fromkeys((Container.JSON_LINES, Container.TEXT), _open_sharegpt),
)
WEBUI = Codec(_WEBUI, _read_webui, recognises=lambda document: _webui_rows(document) is not None)
