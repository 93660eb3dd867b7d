"""Sticky and cooldown timers, which carry over from turn to turn and are saved in a chat's file."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from studio.engine.javascript.values import to_json, to_number
from studio.formats.books.world_info import AS_STORED
from studio.formats.io.json_text import object_at
from studio.hosts.sillytavern.hashing import cyrb53
from studio.hosts.sillytavern.scan.entries import ScanEntry, split_decorators
from studio.lore.record import JsonObject

Ends = dict[ScanEntry, float]  # the message count at which each running timer ends


class Timer(NamedTuple):
    name: str  # the entry's
    row: int | None  # rows are the same for every speaker; None if the entry has changed since it was saved
    start: float
    end: float
    is_protected: bool = False  # a swipe does not undo it


@dataclass
class Timers:
    """Each map is by an entry's identity."""

    sticky: dict[object, Timer] = field(default_factory=dict)
    cooldown: dict[object, Timer] = field(default_factory=dict)

    def copy(self) -> "Timers":
        return Timers(dict(self.sticky), dict(self.cooldown))

    def check(self, messages: int, by_row: Mapping[Any, ScanEntry]) -> tuple[Ends, Ends]:
        """Drops the timers that are undone or over, and returns the sticky and the cooling entries."""
        sticky: Ends = {}
        cooling: Ends = {}
        for timers, running in ((self.sticky, sticky), (self.cooldown, cooling)):
            for identity, (name, row, start, end, is_protected) in list(timers.items()):
                item = by_row.get(row)
                if messages <= start and not is_protected:
                    del timers[identity]
                elif messages >= end:
                    del timers[identity]
                    if running is sticky and item and item.cooldown:
                        cooling[item] = messages + item.cooldown
                        self.cooldown[identity] = Timer(name, row, messages, cooling[item], True)
                elif item:
                    running[item] = end
        return sticky, cooling

    def start(self, messages: int, fired: Iterable[ScanEntry]) -> None:
        for item in fired:
            if item.sticky and item.identity not in self.sticky:
                self.sticky[item.identity] = Timer(item.name, item.row, messages, messages + item.sticky)
            if item.cooldown and item.identity not in self.cooldown:
                self.cooldown[item.identity] = Timer(item.name, item.row, messages, messages + item.cooldown)

    def resume(self, saved: JsonObject, entries: Iterable[ScanEntry]) -> None:
        """Saved timers replace those of each book that one fits, since the chat was played with it."""
        by_name = {item.name: item for item in entries} if any(saved.values()) else {}
        found, books = Timers(), set()
        for kind, timers in (("sticky", found.sticky), ("cooldown", found.cooldown)):
            for name, data in object_at(saved, kind).items():
                if isinstance(data, dict):
                    item = by_name.get(name)
                    row = item.row if item and _hash(item) == to_number(data.get("hash")) else None
                    span = to_number(data.get("start")), to_number(data.get("end"))
                    timers[item.identity if item else name] = Timer(
                        name, row, *span, bool(data.get("protected"))
                    )
                    if row is not None:
                        books.add(name.rpartition(".")[0])
        for own, timers in ((self.sticky, found.sticky), (self.cooldown, found.cooldown)):
            kept = {key: timer for key, timer in own.items() if timer.name.rpartition(".")[0] not in books}
            own.clear()
            own.update(timers | kept)

    def as_json(self) -> JsonObject:
        kinds = {"sticky": self.sticky, "cooldown": self.cooldown}
        return {
            kind: {timer.name: [_whole(timer.start), _whole(timer.end)] for timer in timers.values()}
            for kind, timers in kinds.items()
            if timers
        }


def _hash(item: ScanEntry) -> int:
    stored = object_at(item.entry.carried, AS_STORED)
    decorators, content = split_decorators(text) if (text := item.content).startswith("@@") else ([], text)
    known = [each for each in decorators if each.startswith(("@@activate", "@@dont_activate"))]
    named = {"uid": stored.get("uid"), "world": item.lorebook.book.name}
    return cyrb53(to_json({**named, **stored, "decorators": known, "content": content}))


def _whole(number: float) -> float | None:
    return int(number) if number % 1 == 0 else number if abs(number) < 1e308 else None
