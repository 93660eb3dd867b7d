"""A character in Agnai's own JSON, with its memory book. Import only."""

import base64
from contextlib import suppress
from dataclasses import replace
from typing import Any

from studio.formats.apps import agnai
from studio.formats.apps.app import is_plain_object, text_of
from studio.formats.apps.characters import read_character
from studio.formats.books.cleaning import as_texts
from studio.formats.codec import Codec, Format, OpenedFile
from studio.formats.io.json_text import object_at
from studio.formats.io.pictures import as_png
from studio.lore.contents import Contents

FORMAT = Format("agnai-character", "Agnai character", holds_card=True)
# Its “description” is the blurb that people see. The model reads “persona”.
_SPELLINGS = {
    "name": "name", "scenario": "scenario", "greeting": "first_mes", "sampleChat": "mes_example",
    "description": "creator_notes", "systemPrompt": "system_prompt", "creator": "creator", "tags": "tags",
    "postHistoryInstructions": "post_history_instructions", "alternateGreetings": "alternate_greetings",
    "characterVersion": "character_version",
}  # fmt: skip
_SPENT = {
    *_SPELLINGS, "persona", "characterBook", "insert", "extensions", "avatar",
    "kind", "_id", "userId", "createdAt", "updatedAt",  # its database's own
}  # fmt: skip


def _recognises(document: Any) -> bool:
    return (
        is_plain_object(document)
        and "persona" in document
        and ("sampleChat" in document or document.get("kind") == "character")
    )


def _description(persona: Any) -> str:
    """Keeps plain text as it is, and writes a table of attributes as one line for each."""
    if not isinstance(persona, dict):
        return text_of(persona)
    attributes = {
        name: [raw] if isinstance(raw, str) else as_texts(raw or [])
        for name, raw in object_at(persona, "attributes").items()
    }
    if persona.get("kind") == "text" and "text" in attributes:
        return "\n".join(attributes["text"])
    return "\n".join(f"{name}: {', '.join(texts)}" for name, texts in attributes.items() if texts)


def _picture(avatar: str, source: OpenedFile) -> bytes | None:
    if avatar.startswith("data:"):
        with suppress(ValueError):
            return as_png(base64.b64decode(avatar.partition(",")[2]), source.notices)
    if avatar:
        source.notices.info("The character’s picture is not in the file.")
    return None


def _read(source: OpenedFile) -> Contents:
    character = source.document
    values = {ours: character.get(theirs) for theirs, ours in _SPELLINGS.items()}
    values |= {
        "description": _description(character["persona"]),
        "extensions": object_at(character, "extensions"),
    }
    if (note := object_at(character, "insert")).get("prompt"):
        values["extensions"] = values["extensions"] | {"depth_prompt": {"role": "system", **note}}
    lorebook, name = None, text_of(character.get("name")) or source.stem
    if (book := object_at(character, "characterBook")).get("entries"):
        (lorebook,) = agnai.CODEC.read(OpenedFile(book, f"{name}'s lore", source.notices)).lorebooks
    kept = {key: raw for key, raw in character.items() if key not in _SPENT}
    source = replace(source, picture=source.picture or _picture(text_of(character.get("avatar")), source))
    return read_character(source, FORMAT, values | {"name": name}, kept, lorebook)


CODEC = Codec(FORMAT, _read, recognises=_recognises, is_asked_first=True)
