"""Where the fired entries' texts go."""

from collections import defaultdict
from operator import attrgetter
from typing import Any

from studio.engine.javascript.values import to_number, to_text
from studio.engine.landing import Landing, Spot
from studio.hosts.sillytavern.generation.scripts import Placement, Scripts
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.hosts.sillytavern.scan.turn import Turn
from studio.lore import fields
from studio.lore.fields import Position

_JOINED = {Position.BEFORE_CHARACTER: "before_char", Position.AFTER_CHARACTER: "after_char"}
_LISTED = {
    Position.BEFORE_EXAMPLES: "before_examples",
    Position.AFTER_EXAMPLES: "after_examples",
    Position.BEFORE_NOTE: "before_note",
    Position.AFTER_NOTE: "after_note",
}
AROUND_NOTE = (Position.BEFORE_NOTE, Position.AFTER_NOTE)
_POSITIONS = tuple(Position)
_SPOTS = {None: Spot.NOWHERE, Position.OUTLET: Spot.ON_REQUEST} | dict.fromkeys(AROUND_NOTE, Spot.BY_NOTE)


def position_of(item: ScanEntry) -> Position | None:
    """Returns None where the host finds no place for the text."""
    value = item.entry.values.get(fields.POSITION.name)
    if value is None or isinstance(value, bool) or value not in _POSITIONS:
        return None
    if value == Position.OUTLET and not item.entry.get(fields.OUTLET_NAME):
        return None
    return Position(value)


class Placed:
    """The entries of each position, in their printed order, and their texts after regex scripts."""

    def __init__(self, turn: Turn, scripts: Scripts, moment: Moment, *, is_note_due: bool) -> None:
        self.texts: dict[ScanEntry, str] = {}
        self.at: defaultdict[Position | None, list[ScanEntry]] = defaultdict(list)
        for item in highest_first(turn.fired, attrgetter("order")):
            position, text = position_of(item), turn.text_of(item)
            if scripts.all:
                depth = to_number(item.entry.get(fields.DEPTH)) if position == Position.AT_DEPTH else None
                text = scripts.run(scripts.for_prompt(Placement.ENTRY, depth), text, moment)
            self.texts[item] = text
            if text and (is_note_due or position not in AROUND_NOTE):
                self.at[position].append(item)
        for position in _JOINED | _LISTED:
            self.at[position].reverse()

    def joined(self, position: Position) -> str:
        return "\n".join(self.texts[item] for item in self.at[position])

    def outlets(self) -> dict[str, list[str]]:
        outlets: dict[str, list[str]] = {}
        for item in self.at[Position.OUTLET]:
            outlets.setdefault(to_text(item.entry.get(fields.OUTLET_NAME)), []).append(self.texts[item])
        return outlets

    def depth_blocks(self) -> list[tuple[Any, Any, list[ScanEntry]]]:
        """Returns the depth, role and entries of each block."""
        blocks: list[tuple[Any, Any, list[ScanEntry]]] = []
        joinable: dict[tuple[str, str], list[ScanEntry]] = {}
        for item in self.at[Position.AT_DEPTH]:
            depth, role = _whole(item.entry.get(fields.DEPTH)), _whole(item.entry.get(fields.ROLE))
            entries = joinable.get((repr(depth), repr(role)))
            if entries is None:
                blocks.append((depth, role, entries := []))
                # A quirk: an entry with no depth may join a block at depth 4, but none joins its own.
                if item.entry.values.get(fields.DEPTH.name) is not None:
                    joinable[repr(depth), repr(role)] = entries
            entries.insert(0, item)
        return blocks

    def landings(self) -> dict[int, Landing]:
        found = {item.row: Landing(text, Spot.NOWHERE) for item, text in self.texts.items()}
        for position, items in self.at.items():
            for item in items:
                if position == Position.AT_DEPTH:
                    depth = _whole(to_number(item.entry.get(fields.DEPTH)))
                    place = Spot.FROM_NEWEST, max(depth, 0) if isinstance(depth, int) else 0
                else:
                    place = _SPOTS.get(position, Spot.BEFORE_CHAT), 0
                found[item.row] = Landing(self.texts[item], *place)
        return found

    def as_json(self) -> dict[str, Any]:
        prompt: dict[str, Any] = {name: self.joined(position) for position, name in _JOINED.items()}
        prompt |= {
            name: [self.texts[item] for item in self.at[position]] for position, name in _LISTED.items()
        }
        prompt["at_depth"] = [
            {"depth": depth, "role": role, "entries": [self.texts[item] for item in entries]}
            for depth, role, entries in self.depth_blocks()
        ]
        return {name: part for name, part in (prompt | {"outlets": self.outlets()}).items() if part}


def _whole(value: object) -> object:
    is_whole = isinstance(value, int | float) and not isinstance(value, bool) and value % 1 == 0
    return int(value) if is_whole and isinstance(value, int | float) else value
