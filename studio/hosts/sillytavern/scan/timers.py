"""Sticky and cooldown timers, which carry over from turn to turn."""

from collections.abc import Iterable, Mapping

from studio.hosts.sillytavern.scan.entries import LoadedEntry

Ends = dict[LoadedEntry, float]  # the message count at which each running timer ends


class Timers:
    def __init__(self) -> None:
        # By identity: the row that started the timer, and its end. Rows are the same for every character.
        self._sticky: dict[object, tuple[int, float]] = {}
        self._cooldown: dict[object, tuple[int, float]] = {}

    def check(self, messages: int, rule_by_row: Mapping[int, LoadedEntry]) -> tuple[Ends, Ends]:
        """Ends the timers that have run out, and returns the sticky and the cooling entries."""
        sticky: Ends = {}
        cooling: Ends = {}
        for identity, (row, end) in list(self._sticky.items()):
            rule = rule_by_row.get(row)
            if messages >= end:
                del self._sticky[identity]
                if rule and rule.cooldown:
                    cooling[rule] = messages + rule.cooldown
                    self._cooldown[identity] = row, cooling[rule]
            elif rule:
                sticky[rule] = end
        for identity, (row, end) in list(self._cooldown.items()):
            if messages >= end:
                del self._cooldown[identity]
            elif rule := rule_by_row.get(row):
                cooling[rule] = end
        return sticky, cooling

    def start(self, messages: int, fired: Iterable[LoadedEntry]) -> None:
        for rule in fired:
            if rule.sticky:
                self._sticky.setdefault(rule.identity, (rule.row, messages + rule.sticky))
            if rule.cooldown:
                self._cooldown.setdefault(rule.identity, (rule.row, messages + rule.cooldown))
