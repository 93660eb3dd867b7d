"""RisuAI's chats: JSON, an HTML page with that JSON inside, or text under `--Name` lines."""

import html
import re
from dataclasses import replace
from typing import Any

from studio.formats.chats.speakers import KnownNames
from studio.formats.codec import Codec, Container, Format, FormatError, OpenedFile
from studio.formats.io.files import check_lines
from studio.formats.io.json_text import objects_in, parse_json, text_at
from studio.lore.chat import Chat, Message, Transcript
from studio.lore.contents import Contents, Speakers

FORMAT = Format("risu-chat", "RisuAI chat", (".json", ".txt", ".html"))
_TYPES = ("risuChat", "risuAllChats")
_IN_PAGE = re.compile(r"""<div class=["']?idat["']?>([^<]*)</div>""")
_SPEAKER = re.compile(r"(?:\A\s*|\n\n)--([^\s-][^\n]{0,79})(?<![,;:”\"*])(?=\n|\Z)")
_FILE_NAME = re.compile(r"(.+)_\d{4}-?\d\d-?\d\d[^_]*_chats?")


def _chats_in(document: Any) -> list[dict[str, Any]]:
    if not isinstance(document, dict):
        return []
    data = document.get("data") if document.get("type") in _TYPES else document
    chats = objects_in(data if isinstance(data, list) else [data])
    is_bare = data is document
    return [
        each
        for each in chats
        if isinstance(each.get("message"), list) and (not is_bare or "localLore" in each)
    ]


def _recognises(document: Any) -> bool:
    return isinstance(document, dict) and (document.get("type") in _TYPES or bool(_chats_in(document)))


def _open_page(source: OpenedFile) -> OpenedFile | None:
    if not (found := _IN_PAGE.search(source.document)):
        return None
    return source.holding(parse_json(html.unescape(found[1]), source.notices))


def _open_text(source: OpenedFile) -> OpenedFile | None:
    if not source.document[:1000].lstrip().startswith("--"):
        return None
    check_lines(source.document)
    before, *parts = _SPEAKER.split(re.sub(r"\r\n?", "\n", source.document))
    turns = [(name.strip(), text.strip()) for name, text in zip(parts[::2], parts[1::2], strict=True)]
    return source.holding(tuple(turns)) if not before and len(turns) > 1 else None


def _read(source: OpenedFile) -> Contents:
    if isinstance(source.document, tuple):
        return _read_turns(source)
    if not (chats := _chats_in(source.document)):
        raise FormatError("this RisuAI export holds no chat.")
    source.notices.info("RisuAI keeps the greeting in the card, so the chat starts without it.")
    transcripts = []
    for number, data in enumerate(chats, 1):
        name = source.stem if len(chats) == 1 else text_at(data, "name").strip() or f"{source.stem} {number}"
        if data.get("localLore"):
            source.notices.loss("A chat’s own lore was not read. Export it from RisuAI as a lorebook.", name)
        transcripts.append(_transcript(Chat(name=name), data["message"], source))
    return Contents(format=FORMAT.name, transcripts=tuple(transcripts), speakers=Speakers.ROLES_ONLY)


def _transcript(chat: Chat, items: list[Any], source: OpenedFile) -> Transcript:
    character = found[1] if (found := _FILE_NAME.fullmatch(source.stem)) else ""
    kept = [each for each in objects_in(items) if isinstance(each.get("data"), str)]
    if len(kept) < len(items):
        source.notices.repair("Items that are not messages were left out.")
    messages = (
        Message(
            chat_id=chat.id,
            place=place,
            name=text_at(each, "name") or ("" if _is_users(each) else character),
            text=each["data"],
            is_user=_is_users(each),
            hidden=bool(each.get("isComment")),  # such as the note that a branch begins here
            carried={"mes": each["data"]},
        )
        for place, each in enumerate(kept)
    )
    return Transcript(chat, tuple(messages))


def _is_users(message: dict[str, Any]) -> bool:
    return text_at(message, "role").strip().lower() == "user"


def _read_turns(source: OpenedFile) -> Contents:
    chat, roles = Chat(name=source.stem), (source.known_names or KnownNames()).roles
    messages = [
        Message(chat_id=chat.id, place=place, name=name, text=text, carried={"name": name, "mes": text})
        for place, (name, text) in enumerate(source.document)
    ]
    names = list(dict.fromkeys(each.name for each in messages))
    # Outside a group, the character's greeting always comes first.
    if is_plain := len(names) == 2 and not roles.get(names[0].casefold()):
        messages = [replace(each, is_user=each.name == names[1]) for each in messages]
    speakers = Speakers.ROLES_ONLY if is_plain else Speakers.NAMES_ONLY
    return Contents(format=FORMAT.name, transcripts=(Transcript(chat, tuple(messages)),), speakers=speakers)


CODEC = Codec(
    FORMAT,
    _read,
    recognises=_recognises,
    opens={Container.HTML: _open_page, Container.TEXT: _open_text},
    is_asked_first=True,
)
