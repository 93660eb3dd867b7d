"""Remembers how an entry stood in its file, without a second copy of its values, and rebuilds it.

A layout has:
- `keys`: the entry's keys in order, in one string. A named key held exactly its field's value, and a `*`
  stands for the next item of `kept`, which has all the rest as it was;
- `extension_keys` and `extension_kept`: the same for its extensions;
- `was`: the value first read of each field that stood oddly. While it is unchanged, so is the oddity;
- `priority_is_order`: its `priority`, which some applications' budgets go by, was a copy of its order.
"""

from collections.abc import Callable
from typing import Any

from studio.formats.books.cleaning import is_number
from studio.formats.books.dialects import ABSENT, CARD, EXTENSIONS, LOOSE_BOOK, Dialect, Slot
from studio.formats.books.extension import OURS
from studio.formats.io.json_text import object_at, same
from studio.lore import fields
from studio.lore.record import JsonObject

PRIORITY = "priority"
_PRIORITY_IS_ORDER = "priority_is_order"


def remember(entry: JsonObject, dialect: Dialect, values: JsonObject) -> dict[str, Any]:
    layout: dict[str, Any] = {}
    odd: list[str] = []
    in_place: list[str] = []
    twinned: list[str] = []

    def take(holder: JsonObject, slots: dict[str, Slot], prefix: str, opening: str) -> None:
        keys, kept = [], {}
        for key, raw in holder.items():
            slot = slots.get(key)
            if slot is not None:
                name = slot.field.name
                if name in values and same(raw, slot.spell(values[name])):
                    keys.append(key)
                    (in_place if slot is dialect.own[name] else twinned).append(name)
                    continue
                odd.append(name)
            if key == opening and isinstance(raw, dict):
                keys.append(key)
            else:
                keys.append("*")
                kept[key] = raw
        layout[f"{prefix}keys"] = " ".join(keys)
        if kept:
            layout[f"{prefix}kept"] = kept

    take(entry, dialect.top, "", EXTENSIONS)
    if isinstance(extensions := entry.get(EXTENSIONS), dict):
        take(extensions, dialect.nested, "extension_", OURS)
    odd += (name for name in twinned if name not in in_place)
    if odd:
        layout["was"] = {name: values.get(name) for name in odd}
    if is_number(entry.get(PRIORITY)) and same(entry[PRIORITY], values.get(fields.ORDER.name)):
        layout[_PRIORITY_IS_ORDER] = True
    return layout


def is_from_card(layout: JsonObject) -> bool:
    """A card's book in a file of its own counts too."""
    return layout.get("dialect") in (CARD.name, LOOSE_BOOK.name)


def own_priority(layout: JsonObject) -> float | None:
    """Returns the priority that the entry's file gave it apart from its order."""
    if _PRIORITY_IS_ORDER in layout:
        return None
    in_memory_book = object_at(object_at(layout.get("ours"), "agnai"), "kept")
    found = (holder.get(PRIORITY) for holder in (object_at(layout, "kept"), in_memory_book))
    return next(filter(is_number, found), None)


def priority_of(values: JsonObject, as_read: float | None) -> float | None:
    """Returns the entry's own priority. In a project of format 5, only its layout has the file's."""
    priority: float | None = values.get(fields.PRIORITY.name, as_read)
    return priority


def rebuild(layout: JsonObject, dialect: Dialect, values: JsonObject) -> dict[str, Any]:
    """Returns the entry as its file had it, with these values. Our own extension is left empty."""
    entry = _unfold(layout, "", dialect.top, values)
    extensions = _unfold(layout, "extension_", dialect.nested, values)
    was = layout.get("was", {})
    for name, own in dialect.own.items():
        if name in was:
            if not same(values.get(name), was[name]):
                _overwrite(entry, extensions, dialect.slots(name), values.get(name, ABSENT), layout)
        elif own.find(entry, extensions) is ABSENT:
            value = values.get(name, ABSENT)
            if value != dialect.implied.get(name, ABSENT):
                put(entry, extensions, own, value)
    if _PRIORITY_IS_ORDER in layout and PRIORITY in entry:
        entry[PRIORITY] = fields.ORDER.read(values)
    if extensions or "extension_keys" in layout:
        entry[EXTENSIONS] = extensions
    return entry


def without_kept(layout: JsonObject, is_unwanted: Callable[[str, Any], bool]) -> dict[str, Any]:
    """Returns the layout less some of the fields that it keeps as they were."""
    changed = dict(layout)
    for prefix in ("", "extension_"):
        if kept := layout.get(f"{prefix}kept"):
            wanted = {key: raw for key, raw in kept.items() if not is_unwanted(key, raw)}
            names = iter(kept)
            keys = (key for key in layout[f"{prefix}keys"].split() if key != "*" or next(names) in wanted)
            changed |= {f"{prefix}keys": " ".join(keys), f"{prefix}kept": wanted}
    return changed


def put(entry: dict[str, Any], extensions: dict[str, Any], slot: Slot, value: Any) -> None:
    holder = extensions if slot.nested else entry
    # The card specifications allow no null there.
    if value is ABSENT or (value is None and slot.path == "case_sensitive"):
        holder.pop(slot.key, None)
    else:
        holder[slot.key] = slot.spell(value)


def _unfold(layout: JsonObject, prefix: str, slots: dict[str, Slot], values: JsonObject) -> dict[str, Any]:
    holder: dict[str, Any] = {}
    kept = iter(layout.get(f"{prefix}kept", {}).items())
    for key in layout.get(f"{prefix}keys", "").split():
        if key == "*":
            key, raw = next(kept)
            holder[key] = raw
        elif slot := slots.get(key):
            put(holder, holder, slot, values.get(slot.field.name, ABSENT))
        else:
            holder[key] = {}
    return holder


def _overwrite(
    entry: dict[str, Any], extensions: dict[str, Any], slots: tuple[Slot, ...], value: Any, layout: JsonObject
) -> None:
    own, *twins = slots
    put(entry, extensions, own, value)
    for twin in twins:
        # A name that differed from the title is a second label, but it would stand in for a cleared title.
        is_label = own.field is fields.TITLE and value and twin.key in layout.get("kept", {})
        if twin.find(entry, extensions) is not ABSENT and not is_label:
            put(entry, extensions, twin, value)
