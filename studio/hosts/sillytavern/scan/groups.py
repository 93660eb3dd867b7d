"""Inclusion groups: of the members in one pass's queue, one stays."""

from collections.abc import Callable, Collection, Mapping
from itertools import accumulate
from operator import attrgetter, itemgetter
from typing import NamedTuple

from studio.engine.javascript.values import in_property_order
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.hosts.sillytavern.scan.verdicts import Reason


class GroupLoss(NamedTuple):
    group: str
    rival: LoadedEntry  # for a bystander, the entry that was removed twice
    own: float = 0  # a score against the best, or a weight against the total
    against: float = 0


class GroupFilter:
    def __init__(self, queue: list[LoadedEntry]) -> None:
        self.staying = dict.fromkeys(queue)
        self.losses: list[tuple[LoadedEntry, Reason, GroupLoss]] = []
        groups: dict[str, list[LoadedEntry]] = {}
        for rule in queue:
            for name in rule.group_names:
                groups.setdefault(name, []).append(rule)
        self._groups = dict(in_property_order(groups.items(), itemgetter(0)))

    def apply_timers(self, sticky: Collection[LoadedEntry], cooling: Collection[LoadedEntry]) -> None:
        """A group with a sticky member is settled here."""
        for name, members in list(self._groups.items()):
            if holders := [rule for rule in members if rule in sticky]:
                del self._groups[name]
                for rule in members:
                    if rule not in sticky:
                        self._remove(rule, verdicts.GROUP_STICKY, GroupLoss(name, holders[0]))
            for rule in members:
                if rule in cooling:
                    self._remove(rule, verdicts.GROUP_COOLDOWN, GroupLoss(name, rule))

    def apply_scores(self, score: Callable[[LoadedEntry], int]) -> None:
        for name, members in self._groups.items():
            if not any(rule.group_scoring for rule in members):
                continue
            scores = {rule: score(rule) for rule in members}
            leader = max(scores, key=scores.__getitem__)
            self._groups[name] = []
            for rule in members:
                if rule.group_scoring and scores[rule] < scores[leader]:
                    self._remove(
                        rule, verdicts.GROUP_SCORE, GroupLoss(name, leader, scores[rule], scores[leader])
                    )
                else:
                    self._groups[name].append(rule)

    def pick_winners(self, taken: Mapping[str, LoadedEntry], draw: Callable[[str], float]) -> None:
        """`taken` has the entries that have fired, by their group as it is written."""
        for name, members in self._groups.items():
            if name in taken:
                for rule in members:
                    self._remove(rule, verdicts.GROUP_TAKEN, GroupLoss(name, taken[name]))
            elif len(members) > 1:
                self._pick_winner(name, members, draw)

    def _pick_winner(self, name: str, members: list[LoadedEntry], draw: Callable[[str], float]) -> None:
        sums = list(accumulate(rule.group_weight for rule in members))
        if preferred := [rule for rule in members if rule.group_priority]:
            reason, winners = verdicts.GROUP_PRIORITY, highest_first(preferred, attrgetter("order"))
        else:
            mark = draw(name) * sums[-1]
            reason = verdicts.GROUP_DRAW
            winners = [rule for rule, reached in zip(members, sums, strict=True) if reached >= mark]
        for rule in members:
            if winners and rule is not winners[0]:
                self._remove(rule, reason, GroupLoss(name, winners[0], rule.group_weight, sums[-1]))

    def _remove(self, rule: LoadedEntry, reason: Reason, loss: GroupLoss) -> None:
        if rule in self.staying:
            del self.staying[rule]
            self.losses.append((rule, reason, loss))
        elif self.staying:
            # The host's quirk: removing an entry twice takes the queue's last one instead.
            bystander, _ = self.staying.popitem()
            self.losses.append((bystander, verdicts.GROUP_BYSTANDER, GroupLoss(loss.group, rule)))
