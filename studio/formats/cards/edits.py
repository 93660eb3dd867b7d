"""Changes to a card and to its picture that must leave its file sound."""

from dataclasses import replace
from typing import Any

from studio.formats.books.extension import ours_in, set_ours
from studio.formats.cards.charx_files import split, with_files_behind
from studio.formats.cards.cover import make_cover
from studio.formats.cards.png_chunks import CARD_KEYWORDS
from studio.formats.io import png
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import object_at
from studio.lore.card import Card
from studio.lore.card_fields import CardField
from studio.lore.record import JsonObject

_ASSET_KEYWORD = "chara-ext-asset_"
_ADDED = "added"  # the names of fields that were given to a card whose version has no place for them


def all_values(card: Card) -> JsonObject:
    """Returns the card's values, with the V3 fields that an export to V2 put away."""
    put_away = object_at(ours_in(card.values), "v3")
    return {**put_away, **card.values} if put_away else card.values


def with_field(card: Card, field: CardField[Any], value: Any) -> Card:
    if field.read(all_values(card)) == value:
        return card
    values, added = dict(card.values), list(card.carried.get(_ADDED, ()))
    if field.since == 3:
        ours = ours_in(values)
        if put_away := object_at(ours, "v3"):
            del ours["v3"]
            values |= {name: raw for name, raw in put_away.items() if name not in values}
            set_ours(values, ours)
    values[field.key] = field.written(values, value)
    if field.since > card.version:
        added += [name for name in values if name not in card.values]
        if field.key in added and not value and field.path == field.key:
            added.remove(field.key)
            del values[field.key]
    if added == card.carried.get(_ADDED, []):
        return replace(card, values=values)
    others = {name: raw for name, raw in card.carried.items() if name != _ADDED}
    return replace(card, values=values, carried=others | {_ADDED: added} if added else others)


def has_outgrown(card: Card) -> bool:
    """Tells whether it can no longer be written back as it came."""
    return bool(card.carried.get(_ADDED))


def bare_picture(data: bytes, file_name: str) -> bytes:
    """Returns a PNG less any card in it, and that card's assets."""
    with errors_named(file_name):
        assets = [chunk.keyword for chunk in _asset_chunks(data)]
        return png.with_texts(data, {}, removing={*CARD_KEYWORDS, *assets})


def with_assets_of(old: bytes | None, new: bytes | None, card_name: str) -> bytes | None:
    """A card's assets may live in its picture. They move to the new one, or else to a generated one."""
    if old and (archived := split(old)[1]):
        return with_files_behind(new or make_cover(card_name), archived)
    if old is None or not (assets := _asset_chunks(old)):
        return new
    new = new or make_cover(card_name)
    *_, end = png.chunks(new)
    return b"".join((new[: end.start], *(old[each.start : each.end] for each in assets), new[end.start :]))


def _asset_chunks(data: bytes) -> list[png.Chunk]:
    return [chunk for chunk in png.chunks(data) if chunk.keyword.startswith(_ASSET_KEYWORD)]
