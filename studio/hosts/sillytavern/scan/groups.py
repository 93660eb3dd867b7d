"""Inclusion groups: of the members in one pass's queue, one stays."""

from collections.abc import Callable, Collection, Mapping
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import NamedTuple

from studio.engine.javascript.values import in_property_order
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.hosts.sillytavern.scan.verdicts import Reason


class GroupLoss(NamedTuple):
    group: str
    rival: ScanEntry  # for a bystander, the entry that was removed twice
    own: float = 0  # a score against the best, or a weight against the total
    against: float = 0


class GroupFilter:
    def __init__(self, queue: list[ScanEntry]) -> None:
        self.staying = dict.fromkeys(queue)
        self.losses: list[tuple[ScanEntry, Reason, GroupLoss]] = []
        groups: dict[str, list[ScanEntry]] = {}
        for item in queue:
            for name in item.group_names:
                groups.setdefault(name, []).append(item)
        self._groups = dict(in_property_order(groups.items(), itemgetter(0)))

    def apply_timers(self, sticky: Collection[ScanEntry], cooling: Collection[ScanEntry]) -> None:
        """A group with a sticky member is settled here."""
        for name, members in list(self._groups.items()):
            if holders := [item for item in members if item in sticky]:
                del self._groups[name]
                for item in members:
                    if item not in sticky:
                        self._remove(item, verdicts.GROUP_STICKY, GroupLoss(name, holders[0]))
            for item in members:
                if item in cooling:
                    self._remove(item, verdicts.GROUP_COOLDOWN, GroupLoss(name, item))

    def apply_scores(self, score: Callable[[ScanEntry], int]) -> None:
        for name, members in self._groups.items():
            if not any(item.group_scoring for item in members):
                continue
            scores = {item: score(item) for item in members}
            leader = max(scores, key=scores.__getitem__)
            self._groups[name] = []
            for item in members:
                if item.group_scoring and scores[item] < scores[leader]:
                    self._remove(
                        item, verdicts.GROUP_SCORE, GroupLoss(name, leader, scores[item], scores[leader])
                    )
                else:
                    self._groups[name].append(item)

    def pick_winners(self, taken: Mapping[str, ScanEntry], draw: Callable[[str], float]) -> None:
        """`taken` has the entries that have fired, by their group as it is written."""
        for name, members in self._groups.items():
            if name in taken:
                for item in members:
                    self._remove(item, verdicts.GROUP_TAKEN, GroupLoss(name, taken[name]))
            elif len(members) > 1:
                self._pick_winner(name, members, draw)

    def _pick_winner(self, name: str, members: list[ScanEntry], draw: Callable[[str], float]) -> None:
        sums = list(accumulate(item.group_weight for item in members))
        if preferred := [item for item in members if item.group_priority]:
            reason, winners = verdicts.GROUP_PRIORITY, highest_first(preferred, attrgetter("order"))
        else:
            mark = draw(name) * sums[-1]
            reason = verdicts.GROUP_DRAW
            winners = [item for item, reached in zip(members, sums, strict=True) if reached >= mark]
        for item in members:
            if winners and item is not winners[0]:
                self._remove(item, reason, GroupLoss(name, winners[0], item.group_weight, sums[-1]))

    def _remove(self, item: ScanEntry, reason: Reason, loss: GroupLoss) -> None:
        if item in self.staying:
            del self.staying[item]
            self.losses.append((item, reason, loss))
        elif self.staying:
            # The host's quirk: removing an entry twice takes the queue's last one instead.
            last, _ = self.staying.popitem()
            self.losses.append((last, verdicts.GROUP_BYSTANDER, GroupLoss(loss.group, item)))
