"""Scenario files: JSON Lines, each line with all that one replay needs."""

import gzip
import json
import math
import zlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, NoReturn, TypeVar

from studio.analysis.scenarios.as_scanned import read_as_scanned
from studio.analysis.scenarios.records import RECORDS, request_from_records
from studio.common.errors import StudioError
from studio.engine.javascript.values import to_number, to_text
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.scenario import Refused, ScenarioBook
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import MAX_BYTES, check_size, errors_named
from studio.formats.io.json_text import LINE_BREAK, object_at, texts_at
from studio.formats.registry import read_bytes
from studio.formats.sillytavern.chat_file import GROUP, IS_IMPORTED, METADATA, for_replay
from studio.formats.sillytavern.generation_settings import (
    CLOCK,
    MODEL,
    QUIET_PROMPT,
    REPLY_LENGTH,
    SCRIPTED_CARDS,
)
from studio.formats.sillytavern.group_file import group_set_up
from studio.formats.sillytavern.scan_settings import SCAN_SETTINGS
from studio.formats.sillytavern.settings import InstallSettings
from studio.hosts.registry import host_named
from studio.lore.book import Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.field import Kind
from studio.lore.profile import DEFAULT_HOST, Profile
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier

T = TypeVar("T")

_GZIP_MAGIC = b"\x1f\x8b"
CARD_TEXTS = (
    "description", "personality", "scenario", "creator_notes", "mes_example", "system_prompt",
    "post_history_instructions", "first_mes", "character_version",
)  # fmt: skip
_CHAT_NAME, _NOW = "Played", "2025-03-14T15:09:26Z"
_CHAT_MODELS = {"cl100k_base": "gpt-4-turbo", "o200k_base": "gpt-4o"}
_TYPE_NAMES: dict[type, str] = {dict: "an object", list: "a list", str: "text"}


@dataclass(frozen=True)
class Scenario:
    name: str
    request: ReplayRequest
    refusal: str = ""  # a sentence, if its host would reject one of its files


def read_scenarios(
    path: Path | str, notices: NoticeCollector | None = None, host: str = DEFAULT_HOST
) -> Iterator[Scenario]:
    """The host is for the lines that name none."""
    path = Path(path)
    is_empty = True
    for number, line in enumerate(_lines(path, notices or NoticeCollector()), start=1):
        if not line.strip():
            continue
        is_empty = False
        try:
            data = json.loads(line, parse_constant=_refuse_constant)
            scenario = scenario_from_json(data, f"line {number}", host)
        except json.JSONDecodeError as error:
            fault = f"{error.msg.removesuffix(' at')} at column {error.colno}"
            cause = f"it is not valid JSON ({fault}). Each scenario takes one line"
            raise StudioError(f"{path}, line {number}: {cause}.") from error
        except (FormatError, StudioError, ValueError, OverflowError, RecursionError) as error:
            raise StudioError(f"{path}, line {number}: {str(error).removesuffix('.')}.") from error
        yield scenario
    if is_empty:
        raise StudioError(f"{path} has no scenarios.")


def _lines(path: Path, notices: NoticeCollector) -> list[str]:
    try:
        with path.open("rb") as file:
            stream = gzip.GzipFile(fileobj=file) if file.peek().startswith(_GZIP_MAGIC) else file
            data = stream.read(MAX_BYTES + 1)
        with errors_named(str(path)):
            check_size(len(data))
            return [line.removeprefix("\ufeff") for line in LINE_BREAK.split(decode_text(data, notices))]
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise StudioError(f"{path} is a damaged or incomplete gzip file.") from error
    except OSError as error:
        raise StudioError(f"{path} cannot be read: {error.strerror}.") from error


def _refuse_constant(name: str) -> NoReturn:
    raise FormatError(f"{name} is not a JSON number")


def scenario_from_json(
    data: object, fallback_name: str = "scenario", fallback_host: str = DEFAULT_HOST
) -> Scenario:
    if not isinstance(data, dict):
        raise FormatError("a scenario must be an object")
    for required in ("books", "chat"):
        if required not in data:
            raise FormatError(f"it has no “{required}”, so it is not a scenario")
    name = to_text(data.get("name", fallback_name))
    if RECORDS in data:
        try:
            return Scenario(name, request_from_records(data[RECORDS], _roll(data.get("roll"))))
        except (KeyError, TypeError, ValueError) as error:
            raise FormatError(f"“{RECORDS}” is damaged, or from a later release") from error
    user: JsonObject = _member(data, "user", {})
    members = _objects(data, "members")
    cards = tuple(map(_card, members or [_member(data, "character", {})]))
    metadata: JsonObject = _member(data, METADATA, {})
    group: JsonObject = {GROUP: group_set_up(_member(data, GROUP, {}))} if members else {}
    chat = Chat(name=_CHAT_NAME, is_group=bool(members), carried={METADATA: metadata, **group})
    messages = _messages(chat, _objects(data, "chat"))
    first = next((at for at, each in enumerate(messages) if not each.hidden), 0)
    host, books = host_named(_member(data, "host", fallback_host)), _objects(data, "books")
    request = ReplayRequest(
        books=_books([each for each in books if not each.get("format")], cards, host.name),
        cards=cards,
        persona=Persona(name=_member(user, "name", "User"), description=_member(user, "description", "")),
        messages=messages,
        profile=replace(_profile(data), host=host.name),
        chat=chat,
        roll=_roll(data.get("roll")),
        start=max(int(_number("start", data.get("start") or first + 1)), 1),
        keep=tuple(texts_at(data, "keep")),
    )
    files = [
        ScenarioBook(_member(each, "name", ""), _tier(each), _member(each, "format", ""), each.get("data"))
        for each in books
        if each.get("format")
    ]
    try:
        return Scenario(name, host.read_scenario(request, files, _member(data, "settings", {})))
    except Refused as refusal:
        return Scenario(name, request, str(refusal))


def _member(data: JsonObject, name: str, default: T) -> T:
    """Returns the member, which must have its default's type."""
    value = data.get(name)
    if value is None:
        return default
    if not isinstance(value, type(default)):
        raise FormatError(f"“{name}” must be {_TYPE_NAMES[type(default)]}")
    return value


def _objects(data: JsonObject, name: str) -> list[JsonObject]:
    items: list[JsonObject] = _member(data, name, [])
    if not all(isinstance(item, dict) for item in items):
        raise FormatError(f"each item of “{name}” must be an object")
    return items


def _number(name: str, value: object) -> float:
    number = to_number(value)
    if not math.isfinite(number):
        raise FormatError(f"“{name}” must be a number")
    return int(number) if number % 1 == 0 else number


def _roll(value: object) -> float | None:
    if value is None:
        return None
    if not 0 <= (roll := _number("roll", value)) < 1:
        raise FormatError("“roll” must be at least 0 and below 1")
    return roll


def _profile(data: JsonObject) -> Profile:
    given: JsonObject = _member(data, "settings", {})
    settings: dict[str, Any] = {
        setting.name: bool(value) if setting.kind is Kind.SWITCH else _number(setting.world_info, value)
        for setting in SCAN_SETTINGS
        if setting.world_info in given
        for value in [given[setting.world_info]]
    }
    context = (
        Profile().context
        if data.get("max_context") is None
        else int(_number("max_context", data["max_context"]))
    )
    tokenizer = _member(data, "tokenizer", "") or "estimate"
    settings[MODEL.name] = _CHAT_MODELS.get(tokenizer, "")
    if "app" in data:
        app = InstallSettings(
            _laid_over(_implied_settings(tokenizer, context), _member(data, "app", {})), "app"
        )
        settings |= app.generation_settings()
        context, tokenizer = app.prompt_size() or context, app.tokenizer(_objects(data, "models")).name
    settings |= {CLOCK.name: _member(data, "now", _NOW), QUIET_PROMPT.name: _member(data, "quiet_prompt", "")}
    return Profile(
        settings={SCRIPTED_CARDS.name: [], **settings},
        tokenizer=tokenizer,
        context=context,
        seed=int(_number("seed", data.get("seed") or 0)),
        trigger=_member(data, "trigger", "normal"),
    )


def _implied_settings(tokenizer: str, context: int) -> dict[str, Any]:
    """Returns the part of settings.json that a scenario's `tokenizer` and `max_context` stand for."""
    model, reply = _CHAT_MODELS.get(tokenizer), REPLY_LENGTH.default
    return {
        "main_api": "openai" if model else "textgenerationwebui",
        "max_context": context + reply,
        "amount_gen": reply,
        "oai_settings": {"openai_max_context": context + reply, "openai_max_tokens": reply}
        | ({"openai_model": model} if model else {}),
        "textgenerationwebui_settings": {"type": "generic"},
        "power_user": {"tokenizer": int(tokenizer == "gpt2")},
    }


def _laid_over(under: JsonObject, over: JsonObject) -> dict[str, Any]:
    nested = {
        key: _laid_over(object_at(under, key), each) for key, each in over.items() if isinstance(each, dict)
    }
    return {**under, **over, **nested}


def _card(character: JsonObject) -> Card:
    name = _member(character, "name", "Guide")
    values: dict[str, Any] = {text: _member(character, text, "") for text in CARD_TEXTS}
    note = {"depth": character.get("depth_prompt_depth"), "role": character.get("depth_prompt_role")}
    values["alternate_greetings"] = texts_at(character, "alternate_greetings")
    values["extensions"] = {
        "depth_prompt": {"prompt": _member(character, "depth_prompt", ""), **note},
        "regex_scripts": _objects(character, "regex_scripts"),
    }
    return Card(values={"name": name, **values}, file_name=_member(character, "file", name))


def _messages(chat: Chat, lines: list[JsonObject]) -> tuple[Message, ...]:
    return tuple(
        Message(
            chat_id=chat.id,
            place=place,
            name=_member(message, "name", ""),
            text=_member(message, "mes", ""),
            is_user=bool(message.get("is_user")),
            hidden=bool(message.get("is_system")),
            carried={key: value for key, value in for_replay(message).items() if key != IS_IMPORTED},
        )
        for place, message in enumerate(lines)
    )


def _books(books: list[JsonObject], cards: Sequence[Card], host: str) -> tuple[BoundBook, ...]:
    """A name stands for one book, however often it is listed."""
    lorebooks = {_member(book, "name", ""): _lorebook(book, host) for book in books}
    bound: list[BoundBook] = []
    for book in books:
        tier = _tier(book)
        # SillyTavern has room for one chat book and one persona book.
        if tier not in (Tier.CHAT, Tier.PERSONA) or all(each.tier is not tier for each in bound):
            owner = _owner(book, cards) if tier is Tier.CHARACTER else None
            bound.append(BoundBook(lorebooks[_member(book, "name", "")], tier, owner))
    return tuple(bound)


def _tier(book: JsonObject) -> Tier:
    if book.get("tier") not in list(Tier):
        raise FormatError(f"the tier of the book “{book.get('name')}” must be one of {', '.join(Tier)}")
    return Tier(book["tier"])


def _owner(book: JsonObject, cards: Sequence[Card]) -> str:
    file_name = _member(book, "owner", cards[0].file_name)
    for card in cards:
        if card.file_name == file_name:
            return card.id
    raise FormatError(f"the owner of the book “{book.get('name')}” is none of the characters")


def _lorebook(data: JsonObject, host: str) -> Lorebook:
    """World Info is the default host's own file. The others get it by way of an import."""
    name, world_info = _member(data, "name", ""), _member(data, "data", dict[str, Any]())
    lorebook = read_as_scanned(name, world_info)
    if host != DEFAULT_HOST and lorebook.entries:
        lorebook = read_bytes(json.dumps(world_info).encode(), f"{name}.json").lorebooks[0]
    return replace(lorebook, book=replace(lorebook.book, name=name))
