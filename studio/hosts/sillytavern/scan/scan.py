"""One turn's scan: pass after pass of candidates, groups and budget."""

import math
from collections.abc import Collection, Iterable, Iterator, Mapping
from typing import Any

from studio.engine.javascript.values import trim
from studio.engine.loaded_lore import logic_holds
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.groups import GroupFilter
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import oldest_scanned
from studio.hosts.sillytavern.scan.token_counts import RecursionCount, TokenCounter
from studio.hosts.sillytavern.scan.turn import Pass, PassKind, ScanTexts, Turn
from studio.hosts.sillytavern.scan.verdicts import Reason
from studio.lore.fields import Logic


class Matcher:
    """Tells whether keys match in one pass. The joined text is searched only when the index cannot answer."""

    def __init__(
        self, turn: Turn, scan_pass: Pass, fed: Collection[Key], recent: Mapping[Key, float]
    ) -> None:
        self._turn = turn
        self._recent = recent
        self._pass = scan_pass
        self._fed = fed if scan_pass.feeds else ()
        self._texts = ScanTexts(turn)
        self._last_said = turn.lore.last_said
        self._usual_oldest = self._oldest(scan_pass.depth)

    def first(self, keys: Iterable[Key], item: ScanEntry) -> Key | None:
        oldest = self._usual_oldest if item.scan_depth is None else self._oldest(item.scan_depth)
        for key in keys:
            if key.is_indexed and (
                oldest is None
                or not (
                    key in self._fed
                    or self._recent.get(key, -1) >= oldest
                    or self._last_said.get(key, -1) >= oldest
                    or (item.sources and self._is_in_sources(key, item))
                )
            ):
                continue
            if key.is_settled_by_index or key.find(self._texts.of(item, self._pass)):
                return key
        return None

    def each(self, keys: Iterable[Key | None], item: ScanEntry) -> list[bool]:
        return [key is not None and self.first((key,), item) is not None for key in keys]

    def score(self, item: ScanEntry) -> int:
        if not item.scored_keys:
            return 0
        secondary = self.each(item.scored_secondary, item)
        counts = item.logic == Logic.AND_ANY or all(secondary)
        return sum(self.each(item.scored_keys, item)) + (sum(secondary) if counts else 0)

    def _oldest(self, depth: float) -> int | None:
        """Returns None where the whole scan text is empty."""
        return oldest_scanned(self._turn.messages, depth) if depth > 0 else None

    def _is_in_sources(self, key: Key, item: ScanEntry) -> bool:
        return any(
            key in self._turn.lore.index.hits(self._turn.card_texts[source]) for source in item.sources
        )


class Scan:
    """Fills in a turn's record. It looks only at the entries that might be candidates."""

    def __init__(self, turn: Turn, counter: TokenCounter, moment: Moment, runtime: Runtime) -> None:
        self._turn = turn
        self._lore = turn.lore
        self._settings = turn.lore.settings
        self._counter = counter
        self._moment = moment
        self._runtime = runtime
        self._to_test, self._recent = turn.lore.advance(turn.chat, turn.settled, turn.messages)
        self._to_test.update(item.rank for item in (*turn.sticky, *turn.similar))
        for source in turn.lore.sources:
            self._to_test |= turn.lore.reading(source, turn.card_texts[source])
        for key in (key for _, text in turn.injected for key in turn.lore.index.hits(text)):
            self._recent[key] = math.inf  # every depth reaches it
            self._to_test.update(key.owners)
        self._done: set[int] = set()  # ranks that have fired, or failed their roll
        self._fired: dict[object, ScanEntry] = {}  # by identity
        self._taken: dict[str, ScanEntry] = {}  # the same, by group
        # Ranks that recursion need not look at again, until one of their keys is fed or the scan changes.
        self._deferred: set[int] = set()
        self._deferred_by_key: dict[Key, set[int]] = {}  # by secondary key
        self._matched: dict[ScanEntry, Key | None] = {}
        self._expanded: set[ScanEntry] = set()  # cut after their macros were expanded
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
            matcher = Matcher(turn, scan_pass, self._fed, self._recent)
            queue = self._candidates(matcher, kind is PassKind.RECURSION)
            scan_pass.queue = self._settle_groups(queue, matcher) if self._lore.has_groups else queue
            scan_pass.earlier = self._fed_tokens
            feeders = self._spend(scan_pass)
            kind = self._next_kind(kind, bool(feeders))
            if kind:
                self._feed(feeders)
        turn.fired = list(self._fired.values())

    def _candidates(self, matcher: Matcher, is_recursion: bool) -> list[ScanEntry]:
        entries, sticky, similar = self._lore.entries, self._turn.sticky, self._turn.similar
        held: list[ScanEntry] = []
        rest: list[ScanEntry] = []
        if not is_recursion:
            self._resume_deferred()
        to_test = sorted(self._to_test - self._done, key=self._lore.precedence)
        for rank in to_test:
            item = entries[rank]
            if not item.is_on:  # since an edit, which leaves it among its keys' owners
                continue
            key = None
            is_held = item in sticky
            if not (is_held or item.unkeyed or item in similar):
                keys = self._expanded_keys(item, is_recursion) if item.varying_keys else item.keys
                if not (key := matcher.first(keys, item)):
                    continue
            if item.identity in self._fired:
                continue
            self._matched[item] = key
            if item.has_conditions and (obstacle := self._obstacle(item, is_held, is_recursion)):
                self._record(item, obstacle, self._turn.cooling.get(item))
            elif (
                key
                and item.secondary
                and not logic_holds(item.logic, found := self._secondary(item, matcher))
            ):
                self._record(item, verdicts.SECONDARY, found)
            else:
                (held if is_held else rest).append(item)
        queue = held + rest
        if similar:
            queue.sort(key=lambda item: (item not in sticky, not self._is_by_similarity(item)))
        if is_recursion:
            self._to_test = {item.rank for item in queue}
            for rank in to_test:
                if rank not in self._to_test:
                    self._defer(entries[rank])
        return queue

    def _is_by_similarity(self, item: ScanEntry) -> bool:
        return item in self._turn.similar and item.unkeyed is not verdicts.DECORATOR

    def _expanded_keys(self, item: ScanEntry, is_recursion: bool) -> Iterator[Key]:
        """Expands each key only when it is asked for, since its macros may write."""
        is_stopped = item.identity in self._fired or (
            item.has_conditions and self._obstacle(item, False, is_recursion)
        )
        moment = self._moment.copy() if is_stopped else self._moment  # the host would not come this far
        keys = self._turn.keys[item] = []
        for written in item.varying_keys:
            if text := self._lore.macros.expand(written, moment, item.owner):
                keys.append(self._lore.turn_key(trim(text), item))
                yield keys[-1]

    def _secondary(self, item: ScanEntry, matcher: Matcher) -> list[bool]:
        if not item.varying_secondary:
            return matcher.each(item.secondary, item)
        found: list[bool] = []
        keys = self._turn.secondary[item] = []
        for written in item.varying_secondary:
            text = self._lore.macros.expand(written, self._moment, item.owner)
            keys.append(self._lore.turn_key(trim(text), item) if text else None)
            found += matcher.each(keys[-1:], item)
            if item.logic == (Logic.AND_ANY if found[-1] else Logic.NOT_ALL):
                break
        return found

    def _defer(self, item: ScanEntry) -> None:
        secondary = [key for key in item.secondary if key]
        varies = item.varying_keys or item.varying_secondary
        if varies or not all(key.is_settled_by_index for key in (*item.keys, *secondary)):
            self._to_test.add(item.rank)  # any new text could change what such a key finds
            return
        self._deferred.add(item.rank)
        for key in secondary:
            self._deferred_by_key.setdefault(key, set()).add(item.rank)

    def _resume_deferred(self) -> None:
        self._to_test |= self._deferred
        self._deferred = set()

    def _obstacle(self, item: ScanEntry, is_held: bool, is_recursion: bool) -> Reason | None:
        if barred := item.barred_on(self._turn.generation.kind):
            return barred
        if self._turn.messages < item.delay:
            return verdicts.DELAY
        if not is_held:
            if item in self._turn.cooling:
                return verdicts.COOLDOWN
            level = item.recursion_level
            if level is not None and (not is_recursion or level > self._lore.levels[self._level]):
                return verdicts.AWAITS_RECURSION
            if item.excludes_recursion and is_recursion and self._settings.recursive:
                return verdicts.CHAT_ONLY
        return verdicts.FORBIDDEN if item.forbidden else None

    def _settle_groups(self, queue: list[ScanEntry], matcher: Matcher) -> list[ScanEntry]:
        groups = GroupFilter(queue)
        groups.apply_timers(self._turn.sticky, self._turn.cooling)
        groups.apply_scores(matcher.score)
        groups.pick_winners(self._taken, lambda name: self._moment.draw(f"group/{name}"))
        for item, reason, loss in groups.losses:
            self._record(item, reason, loss)
        return list(groups.staying)

    def _spend(self, scan_pass: Pass) -> list[ScanEntry]:
        """Rolls for each queued entry, charges it to the budget, and returns the feeders."""
        turn = self._turn
        room = self._settings.budget - scan_pass.earlier
        pending = self._counter.running_count()
        feeders = []
        for item in scan_pass.queue:
            if turn.overflowed_at and not item.ignores_budget:
                self._record(item, verdicts.AFTER_OVERFLOW)
            elif item.probability is not None and item not in turn.sticky and self._fails_roll(item):
                continue
            elif (
                count := pending.add(self._expanded_text(item) if item.text_varies else item.text)
            ) >= room and not item.ignores_budget:
                turn.overflowed_at = item
                self._expanded.add(item)
                self._record(item, verdicts.OVER_BUDGET, scan_pass.earlier + count)
            else:
                self._fire(item)
            if not item.prevents_recursion:
                feeders.append(item)
        return feeders

    def _expanded_text(self, item: ScanEntry) -> str:
        text = self._turn.texts[item] = self._lore.macros.expand(item.raw_text, self._moment, item.owner)
        return text

    def _fails_roll(self, item: ScanEntry) -> bool:
        draw = self._moment.draw(f"entry/{item.lorebook.book.name}.{item.entry.uid}")
        if draw * 100 <= (item.probability or 0):
            return False
        self._done.add(item.rank)
        self._record(item, verdicts.ROLL, draw)
        return True

    def _fire(self, item: ScanEntry) -> None:
        key = self._matched[item]
        reason = verdicts.KEY if key else item.unkeyed or verdicts.STICKY
        if reason is verdicts.STICKY and item not in self._turn.sticky:
            reason = verdicts.SIMILAR
        self._turn.verdicts[item] = reason, self._number, key, None
        replaces_another = item.identity in self._fired
        self._fired[item.identity] = self._taken[item.group] = item
        if replaces_another and self._lore.has_groups:
            self._taken = {each.group: each for each in self._fired.values()}
        self._done.add(item.rank)

    def _record(self, item: ScanEntry, reason: Reason, detail: Any = None) -> None:
        former = self._turn.verdicts.get(item)
        if former is None or former[0].stage < reason.stage:
            self._turn.verdicts[item] = reason, self._number, self._matched[item], detail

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
            self._resume_deferred()
            return PassKind.RECURSION
        return None

    def _deepen(self) -> None:
        self._depth += 1
        if self._depth >= 1:
            line = self._turn.chat[oldest_scanned(self._turn.messages, self._depth)]
            self._to_test.update(*(key.owners for key in self._lore.index.hits(line)))

    def _feed(self, feeders: list[ScanEntry]) -> None:
        texts = self._turn.texts
        feed = [
            (
                item,
                texts.get(item, item.text)
                if item.rank in self._done or item in self._expanded
                else item.raw_text,
            )
            for item in feeders
        ]
        if not feed or (len(feed) == 1 and not feed[0][1]):
            return
        self._turn.feeds.append(feed)
        for _, text in feed:
            for key in self._lore.index.hits(text) - self._fed:
                self._fed.add(key)
                self._to_test.update(key.owners, self._deferred_by_key.pop(key, ()))
        self._fed_tokens = self._recursion_count.put_in_front([text for _, text in feed])
