"""The keyword blocks and constant blocks of an Infinite Worlds world. Import only."""

from typing import Any

from studio.formats.apps.app import App, AppFile, Stated, comma_keys, is_plain_object, rows_at
from studio.formats.apps.reader import read_listing
from studio.formats.codec import Codec, Format, OpenedFile
from studio.lore import fields
from studio.lore.contents import Contents
from studio.lore.record import JsonObject

FORMAT = Format("infinite-worlds", "Infinite Worlds world")
_KEYED, _ALWAYS = "loreBookEntries", "instructionBlocks"
_STAYS_FOR_MESSAGES = 6  # three turns


def _read_row(row: JsonObject) -> Stated:
    stated: Stated = {fields.TITLE: row.get("name"), fields.CONTENT: row.get("content")}
    if row.get(_ALWAYS):
        return stated | {fields.CONSTANT: True}
    return stated | {
        fields.KEYS: comma_keys(row.get("keywords")),
        fields.WHOLE_WORDS: False,
        fields.STICKY: _STAYS_FOR_MESSAGES,
    }


def _remarks(row: JsonObject) -> list[str]:
    text = "Blocks meant for some AI models only are on for all here."
    return [text] if row.get("selectedAIProfiles") else []


APP = App(FORMAT, "Infinite Worlds", _read_row, _remarks, spent={"name", "content", "keywords", _ALWAYS})


def _recognises(document: Any) -> bool:
    return is_plain_object(document) and (
        _KEYED in document or _ALWAYS in document or {"possibleCharacters", "instructions"} <= document.keys()
    )


def _read(source: OpenedFile) -> Contents:
    world, notices = source.document, source.notices
    keyed = rows_at(world, _KEYED)
    always = [row | {_ALWAYS: True} if isinstance(row, dict) else row for row in rows_at(world, _ALWAYS)]
    notices.info(
        "This is an Infinite Worlds world. Only its keyword and constant blocks were read"
        f"{'' if keyed or always else ', and it has none'}: not its instructions, characters or triggers."
    )
    if keyed:
        notices.info(
            f"A keyword block stays for 3 turns, so each is sticky for {_STAYS_FOR_MESSAGES} messages."
        )
    return read_listing(APP, AppFile(keyed + always, name=world.get("title")), source)


CODEC = Codec(FORMAT, _read, recognises=_recognises, is_asked_first=True)
