"""One turn's scan: pass after pass of candidates, groups and budget."""

from typing import Any

from studio.engine.chance import Dice
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.groups import GroupFilter
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.matcher import Matcher, logic_holds
from studio.hosts.sillytavern.scan.scan_text import oldest_scanned
from studio.hosts.sillytavern.scan.token_counts import RecursionCount, TokenCounter
from studio.hosts.sillytavern.scan.turn import Pass, PassKind, Turn
from studio.hosts.sillytavern.scan.verdicts import Reason


class Scan:
    """Fills in a turn's record. It looks only at entries that are awake: those that might be candidates."""

    def __init__(self, turn: Turn, counter: TokenCounter, dice: Dice, runtime: Runtime) -> None:
        self._turn = turn
        self._lore = turn.lore
        self._settings = turn.lore.settings
        self._counter = counter
        self._dice = dice
        self._runtime = runtime
        self._awake = turn.lore.advance(turn.messages)
        self._awake.update(rule.rank for rule in turn.sticky)
        self._done: set[int] = set()  # ranks that have fired, or failed their roll
        self._fired: dict[object, LoadedEntry] = {}  # by identity
        self._taken: dict[str, LoadedEntry] = {}  # the same, by group
        # Ranks that recursion need not look at again, until one of their keys is fed or the scan changes.
        self._resting: set[int] = set()
        self._resting_on: dict[Key, set[int]] = {}  # by secondary key
        self._matched: dict[LoadedEntry, Key | None] = {}
        self._expanded: set[LoadedEntry] = set()  # cut after their macros were expanded
        self._fed: set[Key] = set()  # in the recursion text
        self._recursion_count = RecursionCount(counter)
        self._fed_tokens = 0
        self._depth = self._settings.depth
        self._level = 0  # the open one's index
        self._number = 0  # of the running pass

    def run(self) -> None:
        turn, most = self._turn, self._settings.most_passes
        kind: PassKind | None = PassKind.FIRST
        while kind and not (most and len(turn.passes) >= most):
            self._runtime.checkpoint()
            self._number = len(turn.passes)
            scan_pass = Pass(kind, self._depth, 0 if kind is PassKind.DEEPER else len(turn.feeds))
            turn.passes.append(scan_pass)
            matcher = Matcher(turn, scan_pass, self._fed)
            queue = self._candidates(matcher, kind is PassKind.RECURSION)
            scan_pass.queue = self._settle_groups(queue, matcher) if self._lore.has_groups else queue
            scan_pass.earlier = self._fed_tokens
            feeders = self._spend(scan_pass)
            kind = self._next_kind(kind, bool(feeders))
            if kind:
                self._feed(feeders)
        turn.fired = list(self._fired.values())

    def _candidates(self, matcher: Matcher, is_recursion: bool) -> list[LoadedEntry]:
        rules, sticky = self._lore.rules, self._turn.sticky
        held: list[LoadedEntry] = []
        rest: list[LoadedEntry] = []
        if not is_recursion:
            self._wake_all()
        awake = sorted(rank for rank in self._awake if rank not in self._done)
        for rank in awake:
            rule = rules[rank]
            key = None
            is_held = rule in sticky
            if not (is_held or rule.unkeyed or (key := matcher.first(rule.keys, rule))):
                continue
            if rule.identity in self._fired:
                continue
            self._matched[rule] = key
            if rule.has_conditions and (obstacle := self._obstacle(rule, is_held, is_recursion)):
                self._record(rule, obstacle, self._turn.cooling.get(rule))
            elif (
                key
                and rule.secondary
                and not logic_holds(rule.logic, found := matcher.each(rule.secondary, rule))
            ):
                self._record(rule, verdicts.SECONDARY, found)
            else:
                (held if is_held else rest).append(rule)
        queue = held + rest
        if is_recursion:
            self._awake = {rule.rank for rule in queue}
            for rank in awake:
                if rank not in self._awake:
                    self._rest(rules[rank])
        return queue

    def _rest(self, rule: LoadedEntry) -> None:
        secondary = [key for key in rule.secondary if key]
        if not all(key.is_settled_by_index for key in (*rule.keys, *secondary)):
            self._awake.add(rule.rank)  # any new text could change what such a key finds
            return
        self._resting.add(rule.rank)
        for key in secondary:
            self._resting_on.setdefault(key, set()).add(rule.rank)

    def _wake_all(self) -> None:
        self._awake |= self._resting
        self._resting = set()

    def _obstacle(self, rule: LoadedEntry, is_held: bool, is_recursion: bool) -> Reason | None:
        if rule.barred:
            return rule.barred
        if self._turn.messages < rule.delay:
            return verdicts.DELAY
        if not is_held:
            if rule in self._turn.cooling:
                return verdicts.COOLDOWN
            level = rule.recursion_level
            if level is not None and (not is_recursion or level > self._lore.levels[self._level]):
                return verdicts.AWAITS_RECURSION
            if rule.excludes_recursion and is_recursion and self._settings.recursive:
                return verdicts.CHAT_ONLY
        return verdicts.FORBIDDEN if rule.forbidden else None

    def _settle_groups(self, queue: list[LoadedEntry], matcher: Matcher) -> list[LoadedEntry]:
        groups = GroupFilter(queue)
        groups.apply_timers(self._turn.sticky, self._turn.cooling)
        groups.apply_scores(matcher.score)
        groups.pick_winners(self._taken, lambda name: self._dice.draw(self._turn.messages, f"group/{name}"))
        for rule, reason, loss in groups.losses:
            self._record(rule, reason, loss)
        return list(groups.staying)

    def _spend(self, scan_pass: Pass) -> list[LoadedEntry]:
        """Rolls for each queued entry, charges it to the budget, and returns the feeders."""
        turn = self._turn
        room = self._settings.budget - scan_pass.earlier
        pending = self._counter.running_count()
        feeders = []
        for rule in scan_pass.queue:
            if turn.overflowed_at and not rule.ignores_budget:
                self._record(rule, verdicts.AFTER_OVERFLOW)
            elif rule.probability is not None and rule not in turn.sticky and self._fails_roll(rule):
                continue
            elif (count := pending.add(rule.text)) >= room and not rule.ignores_budget:
                turn.overflowed_at = rule
                self._expanded.add(rule)
                self._record(rule, verdicts.OVER_BUDGET, scan_pass.earlier + count)
            else:
                self._fire(rule)
            if not rule.prevents_recursion:
                feeders.append(rule)
        return feeders

    def _fails_roll(self, rule: LoadedEntry) -> bool:
        draw = self._dice.draw(self._turn.messages, f"entry/{rule.lorebook.book.name}.{rule.entry.uid}")
        if draw * 100 <= (rule.probability or 0):
            return False
        self._done.add(rule.rank)
        self._record(rule, verdicts.ROLL, draw)
        return True

    def _fire(self, rule: LoadedEntry) -> None:
        key = self._matched[rule]
        reason = verdicts.KEY if key else rule.unkeyed or verdicts.STICKY
        self._turn.verdicts[rule] = reason, self._number, key, None
        replaces_another = rule.identity in self._fired
        self._fired[rule.identity] = self._taken[rule.group] = rule
        if replaces_another and self._lore.has_groups:
            self._taken = {each.group: each for each in self._fired.values()}
        self._done.add(rule.rank)

    def _record(self, rule: LoadedEntry, reason: Reason, detail: Any = None) -> None:
        former = self._turn.verdicts.get(rule)
        if former is None or former[0].stage < reason.stage:
            self._turn.verdicts[rule] = reason, self._number, self._matched[rule], detail

    def _next_kind(self, kind: PassKind, has_feeders: bool) -> PassKind | None:
        settings, turn = self._settings, self._turn
        if not turn.overflowed_at:
            if settings.recursive and (has_feeders or (kind is PassKind.DEEPER and turn.feeds)):
                return PassKind.RECURSION
            too_deep = self._depth > turn.messages or 0 < settings.furthest_depth < self._depth
            if len(self._fired) < settings.min_activations and not too_deep:
                self._deepen()
                return PassKind.DEEPER
        if self._level + 1 < len(self._lore.levels):
            self._level += 1
            self._wake_all()
            return PassKind.RECURSION
        return None

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth >= 1:
            line = self._lore.chat.lines[oldest_scanned(self._turn.messages, self._depth)]
            self._awake.update(self._lore.index.hits(line).owners)

    def _feed(self, feeders: list[LoadedEntry]) -> None:
        feed = [
            (rule, rule.text if rule.rank in self._done or rule in self._expanded else rule.raw_text)
            for rule in feeders
        ]
        if not feed or (len(feed) == 1 and not feed[0][1]):
            return
        self._turn.feeds.append(feed)
        for _, text in feed:
            for key in self._lore.index.hits(text).keys - self._fed:
                self._fed.add(key)
                self._awake.update(key.owners, self._resting_on.pop(key, ()))
        self._fed_tokens = self._recursion_count.put_in_front([text for _, text in feed])
