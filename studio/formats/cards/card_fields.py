"""A card's own fields: their types, and how they pass from one version of the specification to another."""

from typing import Any

from studio.formats.books.cleaning import as_text, as_texts
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import object_at
from studio.lore.record import JsonObject

BOOK = "character_book"
V1_TEXTS = ("name", "description", "personality", "scenario", "first_mes", "mes_example")
_TEXTS = (
    *V1_TEXTS,
    "creator_notes",
    "system_prompt",
    "post_history_instructions",
    "creator",
    "character_version",
)
_LISTS = ("alternate_greetings", "tags", "group_only_greetings")
_V2_FIELDS = (*_TEXTS, "alternate_greetings", "tags", EXTENSIONS)
_V3_ONLY = (
    "group_only_greetings", "nickname", "creator_notes_multilingual", "source", "assets", "creation_date",
    "modification_date",
)  # fmt: skip


def clean_card_field(name: str, raw: Any) -> Any:
    """Types the field as the specification does. An unknown field or a null is returned as it is."""
    if raw is None:
        return None
    if name in _TEXTS:
        return as_text(raw)
    if name in _LISTS:
        is_one_greeting = isinstance(raw, str) and raw and name != "tags"
        return [raw] if is_one_greeting else as_texts(raw)
    return {} if name == EXTENSIONS and not isinstance(raw, dict) else raw


def convert_fields(
    values: JsonObject, origin: int, version: int, notices: NoticeCollector
) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the fields that a version requires, and those of a V1 card that belong beside its data."""
    data = dict(values)
    if version == 1:
        if lost := [name for name, value in data.items() if value and name not in V1_TEXTS]:
            notices.loss(f"A V1 card has no place for: {', '.join(lost)}.")
        return {name: data.get(name) or "" for name in V1_TEXTS}, {}
    beside = _lift_v1(data) if origin == 1 else {}
    for name in _V2_FIELDS:
        if data.get(name) is None:
            data[name] = {} if name == EXTENSIONS else [] if name in _LISTS else ""
    ours = ours_in(data)
    if version == 3:
        data = data | {name: raw for name, raw in object_at(ours, "v3").items() if name not in data}
        ours.pop("v3", None)
        data["group_only_greetings"] = data.get("group_only_greetings") or []
    elif newer := {name: raw for name in _V3_ONLY if (raw := data.pop(name, None)) not in (None, [])}:
        ours["v3"] = newer
        notices.loss(
            f"A V2 card has no place for these, which are kept for Lore Studio only: {', '.join(newer)}."
        )
    set_ours(data, ours)
    return data, beside


def _lift_v1(data: dict[str, Any]) -> dict[str, Any]:
    """Moves what SillyTavern adds to a V1 card to where it keeps it in later ones."""
    beside = {name: data.pop(name) for name in list(data) if name not in (*_V2_FIELDS, *_V3_ONLY)}
    if isinstance(comment := beside.get("creatorcomment"), str):
        data.setdefault("creator_notes", comment)
    settings = {name: beside[name] for name in ("talkativeness", "fav") if name in beside}
    data[EXTENSIONS] = settings | object_at(data, EXTENSIONS)
    return beside
