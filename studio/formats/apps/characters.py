"""Reads another application's character by spelling it as a V2 card."""

from dataclasses import replace
from typing import Any

from studio.formats.books.extension import ours_in, set_ours
from studio.formats.cards.card_fields import convert_fields
from studio.formats.cards.reader import read_card
from studio.formats.codec import Format, OpenedFile
from studio.lore.book import Lorebook
from studio.lore.contents import Contents
from studio.lore.record import JsonObject


def read_character(
    source: OpenedFile, origin: Format, values: JsonObject, kept: JsonObject, lorebook: Lorebook | None
) -> Contents:
    """`values` are in a card's spelling, and `kept` is what only the application knows."""
    data, _ = convert_fields(values, 2, 2, source.notices)
    if kept := _filled(kept):
        set_ours(data, ours_in(data) | {origin.name: kept})
    contents = read_card(
        replace(source, document={"spec": "chara_card_v2", "spec_version": "2.0", "data": data}), 2
    )
    card = replace(contents.cards[0], book_id=lorebook.book.id if lorebook else None)
    return replace(contents, format=origin.name, cards=(card,), lorebooks=(lorebook,) if lorebook else ())


def _filled(holder: JsonObject) -> dict[str, Any]:
    return {key: raw for key, raw in holder.items() if raw not in ("", [], {}, None)}
