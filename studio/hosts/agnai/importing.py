"""Agnai's own import of a card and of a memory book."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from studio.engine.javascript.values import to_number, to_text
from studio.engine.scenario import Refused
from studio.formats.io.json_text import object_at
from studio.lore.record import JsonObject

UNSAID = 100  # the priority or weight of a card's entry that has none
_NUMBER = (int, float)
# Each field's types, and what stands in for a missing or null one.
_CARD_FIELDS: dict[str, tuple[tuple[type, ...], Any]] = {
    "keys": ((list,), None),
    "content": ((str,), None),
    "enabled": ((bool,), None),
    "priority": (_NUMBER, UNSAID),
    "insertion_order": (_NUMBER, UNSAID),
    "name": ((str,), "Unnamed"),
}


class Memory(NamedTuple):
    """An entry as Agnai holds it."""

    keywords: Sequence[str]
    text: str
    enabled: bool
    priority: float  # the highest is the last to be cut
    weight: float  # the highest is printed last


def card_data(card: Any) -> JsonObject:
    """Returns the fields that Agnai takes. Any but a V2 card is read as V1, and so loses its book."""
    if isinstance(card, dict) and card.get("spec") == "chara_card_v2":
        if (data := object_at(card, "data")).get("extensions") is None:
            raise Refused("Agnai refuses a V2 card that has no “extensions”.")
        return data
    if isinstance(card, dict) and "mes_example" in card:
        return {name: raw for name, raw in card.items() if name != "character_book"}
    raise Refused("Agnai refuses the card: it reads only V1 and V2.")


def rows_in(book: Any) -> list[Any]:
    if not isinstance(rows := book.get("entries") if isinstance(book, dict) else None, list):
        raise Refused("Agnai refuses a book that has no list of “entries”.")
    return rows


def from_card(row: Any) -> Memory:
    values = []
    for name, (types, default) in _CARD_FIELDS.items():
        raw = row.get(name) if isinstance(row, dict) else None
        values.append(value := default if raw is None else raw)
        if type(value) not in types or (type(value) is list and any(type(key) is not str for key in value)):
            raise Refused(f"Agnai refuses the card: an entry’s “{name}” is missing or has the wrong type.")
    return Memory(*values[:-1])


def from_book(row: Any) -> Memory | None:
    """Returns None for a row that Agnai drops."""
    if not (isinstance(row, dict) and row.get("entry") and isinstance(row.get("keywords"), list)):
        return None
    return Memory(
        [*map(to_text, row["keywords"])],
        to_text(row["entry"]),
        row.get("enabled") not in (False, ""),
        _number(row.get("priority")),
        _number(row.get("weight")),
    )


def _number(raw: Any) -> float:
    return 0 if math.isnan(number := to_number(raw)) else number
