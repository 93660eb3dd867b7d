"""Files that we know by sight and do not read, so that they are refused by name and never misread."""

from typing import Any

_SIGNATURES = (
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
    (b"SQLite format 3", "a database or a project"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"PK\x03\x04", "a CHARX card or another zip archive"),
)
# Keys that, all together, give away a whole file or one of its items.
_DOCUMENTS = (
    ({"lorebookVersion"}, "a NovelAI lorebook"),
    ({"storyContainerVersion"}, "a NovelAI story"),
    ({"scenarioVersion"}, "a NovelAI scenario"),
    ({"possibleCharacters", "instructions"}, "an Infinite Worlds world"),
    ({"worldinfo"}, "a KoboldAI story"),
    ({"worldinfo_v2"}, "a KoboldAI story"),
    ({"storyCards"}, "an AI Dungeon adventure"),
    ({"char_name", "char_persona"}, "a Pygmalion character"),
    ({"persona", "sampleChat"}, "an Agnai character"),
)
_ITEMS = (
    ({"insertorder"}, "a RisuAI lorebook"),
    ({"secondkey"}, "a RisuAI lorebook"),
    ({"alwaysActive"}, "a RisuAI lorebook"),
    ({"activationMode"}, "a JanitorAI lorebook"),
    ({"keysRaw"}, "a JanitorAI lorebook"),
    ({"keywordsRaw"}, "a JanitorAI lorebook"),
    ({"keys", "value"}, "a list of AI Dungeon story cards"),
    ({"keys", "entry"}, "AI Dungeon world info"),
    ({"keywords", "entry"}, "an Agnai memory book"),
    ({"keys", "text"}, "a NovelAI lorebook"),
    ({"key", "content", "folder", "selective", "init"}, "KoboldAI world info"),
)


def foreign_file(data: bytes) -> str | None:
    if data[:4] == b"RIFF" and data[8:12] == b"WEBP":
        return "a WebP picture"
    if data[4:12] in (b"ftypavif", b"ftypheic"):
        return "an AVIF or HEIC picture"
    return next((what for signature, what in _SIGNATURES if data.startswith(signature)), None)


def foreign_document(document: Any) -> str | None:
    if _is_message_list(document) or (
        isinstance(document, dict) and _is_message_list(document.get("messages"))
    ):
        return "an OpenAI-style list of messages"
    if isinstance(document, list):
        return _foreign_items(document)
    if not isinstance(document, dict) or "spec" in document:
        return None
    if document.get("kind") == "memory":
        return "an Agnai memory book"
    if document.get("type") == "risu":
        return "a RisuAI lorebook"
    if "first_mes" not in document and (what := _given_away(document, _DOCUMENTS)):
        return what
    entries = document.get("entries")
    return _foreign_items(entries) if isinstance(entries, list) else None


def _is_message_list(items: Any) -> bool:
    first = items[0] if isinstance(items, list) and items and isinstance(items[0], dict) else {}
    return isinstance(first.get("role"), str) and first.keys().isdisjoint(("key", "keys", "constant", "mes"))


def _foreign_items(items: list[Any]) -> str | None:
    first = next((item for item in items if isinstance(item, dict)), {})
    # A converter may leave its source's fields beside those of a whole character book entry.
    is_converted = {"keys", "content", "insertion_order"} <= first.keys() or {
        "uid",
        "disable",
    } <= first.keys()
    return None if is_converted else _given_away(first, _ITEMS)


def _given_away(holder: dict[str, Any], signs: tuple[tuple[set[str], str], ...]) -> str | None:
    return next((what for keys, what in signs if keys <= holder.keys()), None)
