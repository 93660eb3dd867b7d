"""A lore folder's settings, as Go reads JSON: strict about types, careless of letter case."""

import json
from typing import Any

from studio.formats.codec import FormatError
from studio.formats.io.json_text import dump_json
from studio.formats.terva.golang import LARGEST_INT, whole
from studio.lore.book import Book
from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject

# Among a book's values: it has a lore.json, if only `{}`; it is an extension inside a workspace.
HAS_LORE_JSON = "terva_lore_json"
NEEDS_TRUST = "terva_needs_trust"


def _setting(name: str, default: Any, label: str, help: str) -> Field[Any]:
    kind = Kind.SWITCH if isinstance(default, bool) else Kind.NUMBER
    return Field(name, kind, label, help, default, default, world_info="")


SCAN_DEPTH: Field[float] = _setting("scan_depth", 0, "Scan depth", "Recent messages searched. 0 means 2.")
BUDGET: Field[float] = _setting("token_budget", 0, "Budget", "Tokens of keyed lore. 0 means no limit.")
RECURSIVE: Field[bool] = _setting("recursive_scanning", False, "Recursion", "Keyed text can fire others.")
CASE_SENSITIVE: Field[bool] = _setting("case_sensitive", False, "Match letter case", "For every entry.")
WHOLE_WORDS: Field[bool] = _setting(
    "match_whole_words", False, "Whole words", "The key “king” ignores “kings”."
)
CARD_SETTINGS: tuple[Field[Any], ...] = (SCAN_DEPTH, BUDGET, RECURSIVE)
LORE_JSON: tuple[Field[Any], ...] = (*CARD_SETTINGS, CASE_SENSITIVE, WHOLE_WORDS)
_KINDS = {each.name: type(each.default) for each in LORE_JSON}


def has_lore_json(book: Book) -> bool:
    values = book.values
    return bool(values.get(HAS_LORE_JSON)) or any(values.get(each.name) is not None for each in LORE_JSON)


def read_lore_json(text: str) -> dict[str, Any]:
    settings = {}
    for key, raw in _document(text).items():
        kind = _KINDS.get(key.lower())
        if kind is None or raw is None:
            continue
        if type(raw) is not kind or abs(raw) > LARGEST_INT:
            raise FormatError(f"“{key}” is not {'true or false' if kind is bool else 'a whole number'}")
        settings[key.lower()] = raw
    return settings


def write_lore_json(values: JsonObject, original: str | None) -> bytes:
    wanted = {
        name: bool(values[name]) if kind is bool else whole(values[name])
        for name, kind in _KINDS.items()
        if values.get(name) is not None
    }
    if original is not None and read_lore_json(original) == wanted:
        return original.encode(errors="replace")
    return dump_json(
        wanted | {k: v for k, v in _document(original or "{}").items() if k.lower() not in _KINDS}
    )


def _document(text: str) -> dict[str, Any]:
    if text.startswith("\ufeff"):
        raise FormatError("it starts with a byte order mark")
    try:
        document = json.loads(text, parse_constant=_refuse)
    except json.JSONDecodeError as error:
        raise FormatError(f"it is not JSON (line {error.lineno}, column {error.colno})") from None
    except (ValueError, RecursionError):
        raise FormatError("it is not JSON") from None
    if not isinstance(document, dict | None):
        raise FormatError("it is not a JSON object")
    return document or {}


def _refuse(constant: str) -> None:
    raise ValueError(constant)
