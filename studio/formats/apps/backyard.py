"""Backyard AI's archive (.byaf): a character with its lore and scenarios. Import only."""

import posixpath
import re
from dataclasses import dataclass, replace
from typing import Any

from studio.formats.apps.app import App, AppFile, Stated, comma_keys, first_of, rows_at, text_of
from studio.formats.apps.characters import read_character
from studio.formats.apps.reader import read_listing
from studio.formats.codec import Codec, Container, Format, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.archive import Archive
from studio.formats.io.decoding import decode_text
from studio.formats.io.json_text import json_part, object_at, parse_json
from studio.formats.io.pictures import as_png
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.fields import Position
from studio.lore.record import JsonObject

FORMAT = Format("backyard", "Backyard AI archive", (".byaf",), holds_card=True)
_MANIFEST = "manifest.json"
_PLACEHOLDER = re.compile(r"(?i)(?:#(?=\{\w+\}:))?(?<!\{)\{(char|user)(?:(?<=char)acter)?\}(?!\})")


@dataclass(frozen=True)
class Backyard:
    manifest: JsonObject
    character: JsonObject
    scenarios: list[JsonObject]


def _open(source: OpenedFile) -> OpenedFile | None:
    """Returns None for an archive of another kind. Zipping an unpacked one puts it one level down."""
    archive, stem, notices = Archive(source.document, NoticeCollector()), source.stem, source.notices
    names = archive.sizes
    tops = (
        name.removesuffix(_MANIFEST) for name in names if name.endswith(_MANIFEST) and name.count("/") <= 1
    )
    top = next((top for top in tops if any(name.startswith(f"{top}characters/") for name in names)), None)
    if top is None or f"{top}card.json" in names:
        return None

    def read(path: Any) -> dict[str, Any]:
        name = posixpath.normpath(top + text_of(path))
        try:
            if name not in names:
                raise FormatError("it is missing.")
            document = parse_json(json_part(decode_text(archive.read(name), notices)), notices)
            if not isinstance(document, dict):
                raise FormatError("it is not a JSON object.")
        except FormatError as cause:
            raise FormatError(f"“{name}” in this Backyard archive cannot be read: {cause}") from None
        return document

    manifest = read(_MANIFEST)
    if not (paths := rows_at(manifest, "characters")):
        raise FormatError("this Backyard archive lists no character.")
    if len(paths) > 1:
        notices.loss(f"The archive lists {len(paths):,} characters. Only the first was read.")
    character, picture = read(paths[0]), None
    folder = posixpath.dirname(top + text_of(paths[0]))
    images = (posixpath.normpath(f"{folder}/{each.get('path')}") for each in _objects(character, "images"))
    if present := [name for name in images if name in names]:
        picture = as_png(archive.read(present[0]), notices)
    if len(present) > 1:
        notices.loss("Only the character’s first picture was read.")
    scenarios: list[JsonObject] = [
        read(path) for path in dict.fromkeys(map(text_of, rows_at(manifest, "scenarios")))
    ]
    return OpenedFile(Backyard(manifest, character, scenarios), stem, notices, picture)


def _objects(holder: JsonObject, key: str) -> list[dict[str, Any]]:
    return [each for each in rows_at(holder, key) if isinstance(each, dict)]


def _text(raw: Any) -> str:
    """Spells “{character}” and “{user}” as a card does."""
    return _PLACEHOLDER.sub(lambda found: f"{{{{{found[1].lower()}}}}}", text_of(raw))


def _messages(scenario: JsonObject, key: str) -> list[str]:
    return [text for each in _objects(scenario, key) if (text := _text(each.get("text")))]


def _read_row(row: JsonObject) -> Stated:
    keys = _text(row.get("key"))
    return {
        fields.TITLE: keys,
        fields.KEYS: comma_keys(keys),
        fields.CONTENT: _text(row.get("value")),
        fields.ORDER: row["order"],
        fields.POSITION: int(Position.AFTER_CHARACTER),
    }


APP = App(FORMAT, "Backyard AI", _read_row, spent=("key", "value", "order", "id", "createdAt", "updatedAt"))


def _read(source: OpenedFile) -> Contents:
    archive: Backyard = source.document
    character, scenarios = archive.character, archive.scenarios
    first, name = (
        next(iter(scenarios), {}),
        text_of(first_of(character, "name", "displayName")) or source.stem,
    )
    greetings = list(dict.fromkeys(text for each in scenarios for text in _messages(each, "firstMessages")))
    values = {
        "name": name,
        "description": _text(character.get("persona")),
        "scenario": _text(first.get("narrative")),
        "first_mes": next(iter(greetings), ""),
        "alternate_greetings": greetings[1:],
        "mes_example": "\n".join(f"<START>\n{text}" for text in _messages(first, "exampleMessages")),
        "system_prompt": _text(first.get("formattingInstructions")),
        "creator": text_of(object_at(archive.manifest, "author").get("name")),
        "tags": ["nsfw"] if character.get("isNSFW") is True else [],
    }
    if len(scenarios) > 1:
        source.notices.loss("The card has the first scenario. Of the others, it has only the greetings.")
    if any(each.get("messages") for each in scenarios):
        source.notices.loss("The archive’s chats were not read.")
    lorebook = None
    # In their order and after the character, as SillyTavern imports them.
    if rows := [row | {"order": at} for at, row in enumerate(_objects(character, "loreItems"))]:
        (lorebook,) = read_listing(APP, AppFile(rows), replace(source, stem=f"{name}'s lore")).lorebooks
    kept = {"displayName": character.get("displayName")} if character.get("displayName") != name else {}
    return read_character(source, FORMAT, values, kept, lorebook)


CODEC = Codec(FORMAT, _read, opens={Container.ZIP: _open}, is_asked_first=True)
