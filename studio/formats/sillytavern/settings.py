"""The World Info settings in SillyTavern's settings.json."""

from pathlib import Path
from typing import Any

from studio.formats.books.cleaning import clean
from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.io.json_text import json_part, object_at, parse_json
from studio.lore.profile import SILLYTAVERN_SETTINGS
from studio.lore.record import JsonObject


def read_settings(path: Path) -> dict[str, Any]:
    """The settings that the file states, by field name, as a profile holds them."""
    with errors_named(path.name):
        document = parse_json(json_part(decode_text(file_bytes(path), NoticeCollector())), NoticeCollector())
        settings = stated_settings(object_at(document, "world_info_settings"))
        if not settings and isinstance(document, dict):
            settings = stated_settings(document)
        if not settings:
            raise FormatError("this holds no World Info settings; choose SillyTavern’s settings.json.")
    return settings


def stated_settings(holder: JsonObject) -> dict[str, Any]:
    settings = {}
    for setting in SILLYTAVERN_SETTINGS:
        raw = holder.get(setting.world_info)
        if raw not in (None, ""):
            cleaned = clean(setting, raw)
            if cleaned.is_default:
                raise FormatError(f"“{setting.world_info}” cannot be {str(raw)[:40]!r}.")
            settings[setting.name] = cleaned.value
    return settings
