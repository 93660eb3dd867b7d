"""Where the fired entries' texts go."""

from collections.abc import Sequence
from operator import attrgetter
from typing import Any

from studio.engine.javascript.values import to_text
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.lore import fields
from studio.lore.fields import Position

_JOINED = {Position.BEFORE_CHARACTER: "before_char", Position.AFTER_CHARACTER: "after_char"}
_LISTED = {
    Position.BEFORE_EXAMPLES: "before_examples",
    Position.AFTER_EXAMPLES: "after_examples",
    Position.BEFORE_NOTE: "before_note",
    Position.AFTER_NOTE: "after_note",
}
_POSITIONS = tuple(Position)


def position_of(item: ScanEntry) -> Position | None:
    """Returns None where the host finds no place for the text."""
    value = item.entry.values.get(fields.POSITION.name)
    if value is None or isinstance(value, bool) or value not in _POSITIONS:
        return None
    if value == Position.OUTLET and not item.entry.get(fields.OUTLET_NAME):
        return None
    return Position(value)


def place(fired: Sequence[ScanEntry]) -> dict[str, Any]:
    placed: dict[Position | None, list[ScanEntry]] = {}
    for item in highest_first(fired, attrgetter("order")):
        if item.text:
            placed.setdefault(position_of(item), []).append(item)
    prompt: dict[str, Any] = {}
    for position, name in (_JOINED | _LISTED).items():
        if texts := [item.text for item in reversed(placed.get(position, []))]:
            prompt[name] = "\n".join(texts) if position in _JOINED else texts
    if Position.AT_DEPTH in placed:
        prompt["at_depth"] = _blocks(placed[Position.AT_DEPTH])
    for item in placed.get(Position.OUTLET, []):
        outlet = to_text(item.entry.get(fields.OUTLET_NAME))
        prompt.setdefault("outlets", {}).setdefault(outlet, []).append(item.text)
    return prompt


def _blocks(entries: list[ScanEntry]) -> list[dict[str, Any]]:
    blocks = []
    joinable: dict[tuple[str, str], dict[str, Any]] = {}
    for item in entries:
        depth, role = _whole(item.entry.get(fields.DEPTH)), _whole(item.entry.get(fields.ROLE))
        block = joinable.get((repr(depth), repr(role)))
        if block is None:
            block = {"depth": depth, "role": role, "entries": []}
            blocks.append(block)
            # The host's quirk: an entry with no depth may join a block at depth 4, but nothing joins its own.
            if item.entry.values.get(fields.DEPTH.name) is not None:
                joinable[repr(depth), repr(role)] = block
        block["entries"].insert(0, item.text)
    return blocks


def _whole(value: object) -> object:
    is_whole = isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0
    return int(value) if is_whole and isinstance(value, int | float) else value
