"""What terva's fields cannot say of an entry. It rides in the frontmatter, under `lore_studio`."""

from typing import Any

from studio.formats.books.cleaning import clean
from studio.formats.books.dialects import EXTENSIONS, UID, WORLD_INFO
from studio.formats.books.entry_layout import remember
from studio.formats.books.entry_writer import Target, write_entry
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import object_at
from studio.formats.private_notes import UNKNOWN_YAML
from studio.formats.terva.entry import LOGIC_NAMES, TervaEntry, as_file
from studio.formats.terva.golang import SPACES, trim
from studio.lore import fields
from studio.lore.entry import Entry, new_entry_values
from studio.lore.fields import Position
from studio.lore.record import JsonObject

ON_BY_ITSELF = "enabled"  # though its file is off, for its folder's sake or to pass terva's checks
_MARGINS = "margins"
_UNKNOWN_FIELDS = "world_info"
NAMES = {ON_BY_ITSELF, _MARGINS, _UNKNOWN_FIELDS, *fields.FIELD_BY_NAME}

_EXTRA_FIELDS = [each for each in fields.ENTRY_FIELDS if each not in (fields.CONTENT, fields.DISABLED)]
_LOGIC_NUMBERS = {name: number for number, name in LOGIC_NAMES.items()}


def extra_fields_of(entry: Entry) -> dict[str, Any]:
    plain = _values_of(as_file(entry.values))
    extras = {each.name: entry.get(each) for each in _EXTRA_FIELDS if entry.get(each) != each.read(plain)}
    nulls = (each.name for each in _EXTRA_FIELDS if entry.values.get(each.name, ...) is None)
    extras |= {name: None for name in nulls if plain.get(name) is not None}  # hosts tell null from a default
    content = entry.get(fields.CONTENT)
    if content != trim(content):
        extras[_MARGINS] = margins_of(content)
    if unknown := _unknown_fields_of(entry):
        extras[_UNKNOWN_FIELDS] = unknown
    return extras


def values_with_extras(lore: TervaEntry, extras: JsonObject) -> dict[str, Any]:
    """A rider that contradicts terva's own field is out of date: someone edited the file."""
    values = _values_of(lore)
    plain = as_file(values)
    for each in sorted(_EXTRA_FIELDS, key=lambda each: each is not fields.SELECTIVE):
        if each.name in extras:
            raw = extras[each.name]
            tried = values | {each.name: None if raw is None else clean(each, raw).value}
            values = tried if as_file(tried) == plain else values
    match extras.get(_MARGINS):
        case [str(before), str(after)] if not trim(before + after):
            values[fields.CONTENT.name] = before + lore.content + after
    return values


def carried_from(extras: JsonObject, values: JsonObject, unknown_yaml: str) -> dict[str, Any]:
    """The result has the shape from which the JSON formats write unknown fields."""
    unknown = object_at(extras, _UNKNOWN_FIELDS)
    ours = ours_in(unknown) | ({UNKNOWN_YAML: unknown_yaml} if unknown_yaml else {})
    carried = {"dialect": WORLD_INFO.name, **remember(unknown, WORLD_INFO, values)} if unknown else {}
    return carried | ({"ours": ours} if ours else {})


def margins_of(text: str) -> list[str]:
    rest = text.lstrip(SPACES)
    return [text[: len(text) - len(rest)], rest[len(rest.rstrip(SPACES)) :]]


def _values_of(lore: TervaEntry) -> dict[str, Any]:
    side = Position.BEFORE_CHARACTER if lore.position == "before" else Position.AFTER_CHARACTER
    return new_entry_values() | {
        fields.TITLE.name: lore.name,
        fields.CONTENT.name: lore.content,
        fields.KEYS.name: list(lore.keys),
        fields.SECONDARY_KEYS.name: list(lore.secondary_keys),
        fields.LOGIC.name: _LOGIC_NUMBERS[lore.logic],
        fields.CONSTANT.name: lore.constant,
        fields.ORDER.name: lore.order,
        fields.POSITION.name: int(side),
        fields.CASE_SENSITIVE.name: lore.case_sensitive or None,
        fields.SCAN_DEPTH.name: lore.scan_depth or None,
        fields.PREVENT_RECURSION.name: lore.prevent_recursion,
        fields.EXCLUDE_RECURSION.name: lore.exclude_recursion,
        fields.DISABLED.name: not lore.enabled,
    }


def _unknown_fields_of(entry: Entry) -> dict[str, Any]:
    """Fields of its JSON file that the model does not know."""
    if "dialect" not in entry.carried and not entry.carried.get("ours"):
        return {}
    written = write_entry(entry, {UID.name: entry.uid}, {}, 0, Target("", WORLD_INFO), NoticeCollector())
    own = {slot.key for slot in WORLD_INFO.own.values()}
    unknown = {key: raw for key, raw in written.items() if key not in own}
    set_ours(unknown, {key: raw for key, raw in ours_in(unknown).items() if key != UNKNOWN_YAML})
    return {key: raw for key, raw in unknown.items() if raw or key != EXTENSIONS}
