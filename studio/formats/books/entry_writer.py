"""Writes one entry: as it stood into the format that it came from, and in full into any other."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from studio.formats.books.cleaning import is_number
from studio.formats.books.dialects import CARD, DIALECTS, DISPLAY_INDEX, EXTENSIONS, UID, WORLD_INFO, Dialect
from studio.formats.books.entry_layout import PRIORITY, own_priority, priority_of, put, rebuild
from studio.formats.books.entry_reader import FILTER_UNREAD, filters_anyone
from studio.formats.books.extension import OURS, exchange_unknown_fields, set_ours
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import object_at, same
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.keys import looks_like_regex
from studio.lore.record import JsonObject


@dataclass(frozen=True)
class Target:
    """A format, as far as its book is concerned."""

    format: str
    dialect: Dialect
    is_v3: bool = False

    def is_home_of(self, carried: JsonObject) -> bool:
        return carried.get("format") == self.format


def write_entry(
    entry: Entry, changes: JsonObject, marks: JsonObject, index: int, target: Target, notices: NoticeCollector
) -> dict[str, Any]:
    """`changes` lie over the entry's values, and `marks` go into our extension."""
    values = {**entry.values, **changes}
    ours = {**entry.carried.get("ours", {}), **marks}
    origin = DIALECTS.get(entry.carried.get("dialect", ""))
    at_home = origin is not None and target.is_home_of(entry.carried)
    dialect = origin if origin and at_home else target.dialect
    if dialect is WORLD_INFO:
        ours.pop(fields.ADD_MEMO.name, None)
    else:
        _pack_fields_without_a_slot(entry, ours, notices)
        values = _for_card(entry, values, notices)
    if at_home:
        if not entry.carried.get("has_id", True) and values[UID.name] == index:
            del values[UID.name]
        written = rebuild(entry.carried, dialect, values)
    else:
        written = _convert(entry, values, ours, origin, target)
    if (priority := priority_of(values, as_read := own_priority(entry.carried))) != as_read:
        written[PRIORITY] = fields.ORDER.read(values) if priority is None else priority
    set_ours(written, ours)
    return written


def _pack_fields_without_a_slot(entry: Entry, ours: dict[str, Any], notices: NoticeCollector) -> None:
    if character_filter := entry.get(fields.CHARACTER_FILTER):
        ours[fields.CHARACTER_FILTER.name] = character_filter
    if filters_anyone(character_filter):
        notices.loss(FILTER_UNREAD, entry.label)
    memo = entry.values.get(fields.ADD_MEMO.name)
    from_world_info = entry.carried.get("dialect") == WORLD_INFO.name
    surprises = from_world_info and memo is not None and memo != bool(entry.get(fields.TITLE))
    if surprises or fields.ADD_MEMO.name in ours:
        ours[fields.ADD_MEMO.name] = bool(memo)


def _for_card(entry: Entry, values: JsonObject, notices: NoticeCollector) -> dict[str, Any]:
    """Spells out what a scan makes of each missing value, since a card import would fill in another."""
    spelled = {**values, **{name: fields.FIELD_BY_NAME[name].read(values) for name in CARD.implied}}
    if spelled[fields.PROBABILITY.name] is None:
        spelled[fields.PROBABILITY.name] = 0 if spelled[fields.USE_PROBABILITY.name] else 100
    if spelled[fields.POSITION.name] is None:
        spelled[fields.POSITION.name] = fields.POSITION.default
        notices.loss(
            "A card cannot hold an entry without a position, which is never inserted; "
            "it now goes before the character.",
            entry.label,
        )
    if values.get(fields.LOGIC.name) is None and entry.get(fields.GROUP) and entry.get(fields.SECONDARY_KEYS):
        notices.loss(
            "A card reads a missing logic as AND ANY, so secondary keys now count in group scoring.",
            entry.label,
        )
    return spelled


def _convert(
    entry: Entry, values: JsonObject, ours: dict[str, Any], origin: Dialect | None, target: Target
) -> dict[str, Any]:
    unknown, extensions = _leftovers(entry, values, origin) if origin else ({}, {})
    shared = {
        key: unknown.pop(key) for key, fits in _SPECIFIED.items() if key in unknown and fits(unknown[key])
    }
    if entry.carried.get("format", "").endswith("v3") and shared.get("use_regex") is _uses_regex(values):
        del shared["use_regex"]  # required there, and worked out again on the way back
    if origin:
        unknown = exchange_unknown_fields(unknown, ours, origin.family, target.dialect.family)
    if target.dialect is WORLD_INFO:
        written = _world_info_entry(values, shared, extensions)
    else:
        written = _card_entry(values, shared, extensions, target)
        unknown = {key: raw for key, raw in unknown.items() if key not in _SPECIFIED or origin is WORLD_INFO}
    return written | {key: raw for key, raw in unknown.items() if key not in written}


# Optional fields of cards that SillyTavern ignores. They stand as they are in any format.
_SPECIFIED: dict[str, Callable[[Any], bool]] = {
    "name": lambda raw: isinstance(raw, str),
    "priority": is_number,
    "case_sensitive": lambda raw: isinstance(raw, bool),
    "use_regex": lambda raw: isinstance(raw, bool),
}


def _uses_regex(values: JsonObject) -> bool:
    return any(looks_like_regex(key) for key in fields.KEYS.read(values))


def _leftovers(entry: Entry, values: JsonObject, origin: Dialect) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns what the entry's file held that its values do not say: at its top, and among its extensions."""
    top = rebuild(entry.carried, origin, values)
    extensions = object_at(top, EXTENSIONS)
    top.pop(EXTENSIONS, None)
    extensions.pop(OURS, None)
    for name, own in origin.own.items():
        (extensions if own.nested else top).pop(own.key, None)
        for twin in origin.twins[name]:
            is_copy = same(top.get(twin.key), twin.spell(values.get(name)))
            if not twin.nested and (is_copy or twin.is_side or twin.field in (UID, DISPLAY_INDEX)):
                top.pop(twin.key, None)
    return top, extensions


def _world_info_entry(values: JsonObject, shared: JsonObject, extensions: dict[str, Any]) -> dict[str, Any]:
    written = {own.key: values[name] for name, own in WORLD_INFO.own.items() if name in values}
    for field in (fields.TITLE, fields.CONTENT, fields.KEYS, fields.SECONDARY_KEYS, fields.ORDER):
        written[field.world_info] = field.read(values)
    written |= shared
    if extensions:
        written[EXTENSIONS] = extensions
    return written


def _card_entry(
    values: JsonObject, shared: JsonObject, extensions: dict[str, Any], target: Target
) -> dict[str, Any]:
    written: dict[str, Any] = {}
    for own in CARD.own.values():
        put(written, extensions, own, own.field.read(values))
    for key in ("name", "position", "case_sensitive"):
        put(written, extensions, CARD.top[key], values[CARD.top[key].field.name])
    if target.is_v3:
        written["use_regex"] = _uses_regex(values)
    return {**written, **shared, EXTENSIONS: extensions}
