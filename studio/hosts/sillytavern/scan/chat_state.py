"""The state that carries over from turn to turn: the sticky and cooldown timers."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field

from studio.hosts.sillytavern.scan.entries import ScanEntry

Ends = dict[ScanEntry, float]  # the message count at which each running timer ends
# By an entry's identity: the row that started the timer, and its end. Rows are the same for every character.
Timers = dict[object, tuple[int, float]]


@dataclass
class ChatState:
    """All that one turn leaves for the next. A turn depends on nothing else but the request."""

    sticky: Timers = field(default_factory=dict)
    cooldown: Timers = field(default_factory=dict)

    def check_timers(self, messages: int, by_row: Mapping[int, ScanEntry]) -> tuple[Ends, Ends]:
        """Ends the timers that have run out, and returns the sticky and the cooling entries."""
        sticky: Ends = {}
        cooling: Ends = {}
        for identity, (row, end) in list(self.sticky.items()):
            item = by_row.get(row)
            if messages >= end:
                del self.sticky[identity]
                if item and item.cooldown:
                    cooling[item] = messages + item.cooldown
                    self.cooldown[identity] = row, cooling[item]
            elif item:
                sticky[item] = end
        for identity, (row, end) in list(self.cooldown.items()):
            if messages >= end:
                del self.cooldown[identity]
            elif item := by_row.get(row):
                cooling[item] = end
        return sticky, cooling

    def start_timers(self, messages: int, fired: Iterable[ScanEntry]) -> None:
        for item in fired:
            if item.sticky:
                self.sticky.setdefault(item.identity, (item.row, messages + item.sticky))
            if item.cooldown:
                self.cooldown.setdefault(item.identity, (item.row, messages + item.cooldown))
