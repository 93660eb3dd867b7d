"""Puts one turn's verdicts into words, and gives the facts from which near misses are found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from studio.common.english import counted, figure, listed, quoted
from studio.engine.chat_text import Scanned
from studio.engine.explanations import MatchLocation, chain_names, chain_of, cut_by, unused_secondary_notes
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.engine.results import MOST_RELATED, Detail, Explanation, Mark, Outcome
from studio.formats.apps.unsupported import unfollowed
from studio.formats.risu.decorators import (
    ACTIVATE,
    DELAY,
    DEPTH,
    DONT_ACTIVATE,
    EVERY,
    GREETING,
    KEEP,
    ONCE,
    Test,
)
from studio.formats.risu.unsupported import lesser_rules
from studio.hosts.risuai.keys import Key
from studio.hosts.risuai.loaded_lore import ScanEntry
from studio.hosts.risuai.placement import part_of, target_of
from studio.hosts.risuai.scan import CHANCE, CHILD, TEST, RisuChat, Stop, Turn
from studio.lore import fields
from studio.lore.keys import looks_like_regex

QUIRK = "Unusual rule in RisuAI: "
_STOPS = {
    DELAY: ("delay", "Waits until the chat has {number} messages; it has {length}"),
    EVERY: ("every", "Fires only when the count of messages is a multiple of {number}; it is {length}"),
    GREETING: ("greeting", "Fires only with greeting {number}"),
    CHANCE: ("probability", "Lost its {number}% roll"),
    ONCE: ("matched-before", "Fires only once, and has matched before"),
    DONT_ACTIVATE: ("decorator-off", "Blocked by @@dont_activate"),
    CHILD: ("child", "A child entry fires only in place of an earlier one that has not matched"),
}


class RisuMisses(NearMisses):
    item: ScanEntry

    def __init__(self, turn: Turn, chat: RisuChat, item: ScanEntry) -> None:
        self._chat, self._turn, window = chat, turn, turn.window(item)
        scanned = Scanned(chat, window[::-1], () if item.excludes_recursion else turn.feeders)
        super().__init__(turn.lore, item, scanned, chat.lines, window, item.depth, list(turn.matched))

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        if self.item.uses_regex:
            sentence = (
                "RisuAI runs its keys as regexes, keeps the opening slash, and tries only the oldest message"
            )
            yield Miss("regex-key", sentence)
            return
        for key in dict.fromkeys(keys):
            if looks_like_regex(key.text):
                yield Miss("regex-key", f"RisuAI reads {quoted(key.text)} as plain text here")
        yield from super().of_keys(keys)
        greeting = self._chat.greeting
        for key in dict.fromkeys(keys):
            if greeting and key.is_in(self._chat.expanded(greeting.text)):
                marks = tuple(Mark(greeting.id, *span) for span in islice(key.spans_in(greeting.text), 1))
                yield Miss(
                    "greeting", f"{quoted(key.text)} is in the greeting, which RisuAI never scans", marks
                )

    def _said_too_early(self, key: LoadedKey) -> Miss | None:
        miss = super()._said_too_early(key)
        if miss and self.window.stop < self.depth:
            scanned = counted(len(self.window), "message")
            return miss._replace(sentence=f"{miss.sentence}. In a chat this short, RisuAI scans {scanned}")
        return miss

    def _scan_of_line(self, line: int) -> Scanned:
        return Scanned(self._chat, [line])

    def _why_unread(self, source: LoadedEntry) -> str:
        return self._why_scan_ended() if source in self._turn.feeders else super()._why_unread(source)

    def _why_scan_ended(self) -> str:
        return "Only the chat can fire this entry"


class Explainer:
    def __init__(self, turn: Turn, chat: RisuChat) -> None:
        self._turn, self._chat = turn, chat
        self._causes: dict[ScanEntry, MatchLocation | None] = {}

    def explain(self, item: ScanEntry, detail: Detail) -> Explanation:
        turn = self._turn
        if item not in turn.matched and item not in turn.blocked:
            miss, *others = (
                RisuMisses(turn, self._chat, item).all() if item.is_on and item.keys else [_why_off(item)]
            )
            notes = (*(f"{other.sentence}." for other in others), *_entry_notes(item))
            return miss.explanation(item, item.cost, notes)
        outcome, reason, sentence = self._word(item)
        cause = self._cause(item)
        verdict = Explanation(
            entry_id=item.entry.id,
            outcome=outcome,
            reason=reason,
            sentence=sentence,
            tokens=turn.source(item).cost,
            key=cause.key if cause else None,
            feeder_id=cause.feeder.entry.id if cause and cause.feeder else "",
        )
        if detail is Detail.SENTENCE:
            return verdict
        ahead = self._kept_before(item)[::-1] if outcome is Outcome.CUT else []
        related = (
            *ahead[:MOST_RELATED],
            turn.source(item),
            *islice(chain_of(item, self._cause), MOST_RELATED),
        )
        return replace(
            verdict,
            marks=() if item.is_constant else self._scanned(item).marks(item.all_keys),
            related=tuple(dict.fromkeys(each.entry.id for each in related if each is not item)),
            notes=(*self._evidence(item, outcome), *_entry_notes(item)) if detail is Detail.NOTES else (),
        )

    def _word(self, item: ScanEntry) -> tuple[Outcome, str, str]:
        turn = self._turn
        if item in turn.blocked:
            return Outcome.BLOCKED, *self._word_stop(item, turn.blocked[item])
        if item in self._shortfalls:
            return Outcome.CUT, "over-budget", cut_by(*self._shortfalls[item])
        if turn.forced.get(item) == KEEP:
            return Outcome.STICKY, "sticky", "Stays on, because it has matched before"
        if item in turn.borrowed:
            return Outcome.FIRED, "child", f"Fires in place of {turn.source(item).label}"
        if item.is_always_active:
            return Outcome.FIRED, "constant", "Constant"
        if turn.forced.get(item) == ACTIVATE:
            return Outcome.FIRED, "decorator-on", "Forced on by @@activate"
        cause = self._cause(item)
        sentence = cause.as_cause() if cause else "A key matched"
        return Outcome.FIRED, "recursion" if cause and cause.feeder else "key", sentence

    def _word_stop(self, item: ScanEntry, stop: Stop) -> tuple[str, str]:
        if stop.cause != TEST:
            reason, sentence = _STOPS[stop.cause]
            return reason, sentence.format(number=figure(stop.number), length=figure(self._turn.lines + 1))
        test, keys = item.tests[int(stop.number)]
        names = [quoted(key.text) for key in keys] or ["an empty list of keys"]
        if test is Test.NEEDED:
            return "secondary-keys", f"Also needs {listed(names, 'or')}"
        if test is Test.EXCLUDED_TOGETHER and not item.uses_regex:
            return "secondary-keys", f"Blocked by {listed(names)} in every scanned text"
        return "secondary-keys", f"Blocked by {self._scanned(item).locate(*keys) or names[0]}"

    def _evidence(self, item: ScanEntry, outcome: Outcome) -> Iterator[str]:
        turn, rules = self._turn, self._turn.source(item).rules
        if not outcome.fired and (cause := self._cause(item)):
            yield f"Its key matched: {cause}."
        if len(chain := list(chain_of(item, self._cause))) > 1:
            yield f"Chain: {self._cause(chain[-1]) or 'the chat'} → {chain_names(item, chain)}."
        if chain and chain[0] in self._shortfalls:
            yield f"{QUIRK}the budget comes last, so {chain[0].label} fires others although it is cut."
        if (
            (stop := turn.blocked.get(item))
            and stop.cause == TEST
            and item.tests[int(stop.number)][0] is Test.NEEDED
        ):
            misses = RisuMisses(turn, self._chat, item).of_keys(item.tests[int(stop.number)][1])
            yield from (f"{miss.sentence}." for miss in misses)
        if outcome is Outcome.CUT:
            yield f"The budget is {figure(turn.lore.settings.budget)}. RisuAI still tries later entries."
        if not outcome.fired:
            return
        if item in turn.injected:
            target = target_of(item, turn)
            yield (
                f"Its text goes into {target.label}."
                if target
                else "The entry that it goes into did not fire."
            )
        elif not part_of(rules):
            yield "Its text is not shown: RisuAI places it by the prompt template, or nowhere."
        elif rules.place == DEPTH and rules.depth:
            yield f"{QUIRK}its depth counts from the oldest message."

    @cached_property
    def _shortfalls(self) -> dict[ScanEntry, tuple[int, ScanEntry | None]]:
        """Maps each entry that was cut to the tokens that it lacked, and the last one kept before it."""
        turn, last = self._turn, None
        found: dict[ScanEntry, tuple[int, ScanEntry | None]] = {}
        left, cut = int(turn.lore.settings.budget), set(turn.cut)
        for item in turn.ranked:
            if item in cut:
                found[item] = turn.source(item).cost - left, last
            else:
                left, last = left - turn.source(item).cost, item
        return found

    def _kept_before(self, item: ScanEntry) -> list[ScanEntry]:
        ranked = self._turn.ranked
        return [each for each in ranked[: ranked.index(item)] if each not in self._shortfalls]

    def _cause(self, item: ScanEntry) -> MatchLocation | None:
        if item not in self._causes:
            turn = self._turn
            is_in_play = item in turn.matched or item in turn.blocked
            has_cause = is_in_play and not (
                item.is_always_active or item in turn.forced or item in turn.borrowed
            )
            self._causes[item] = self._locate_key(item) if has_cause else None
        return self._causes[item]

    def _locate_key(self, item: ScanEntry) -> MatchLocation | None:
        scanned = self._scanned(item)
        if not item.uses_regex:
            return scanned.locate(*item.keys)
        lines, feeders = scanned.lines[::-1], scanned.feeders
        texts = [*(self._chat.lines[line] for line in lines), *(each.text for each in feeders)]
        if not (found := self._turn.lore.index.first_regex_match(item.keys, texts)):
            return None
        key, at = found
        return Scanned(self._chat, lines[at : at + 1], feeders[max(at - len(lines), 0) :]).locate(key)

    def _scanned(self, item: ScanEntry) -> Scanned:
        turn = self._turn
        fed = turn.matched[item] if item in turn.matched else turn.blocked[item].fed
        fed = 0 if item.excludes_recursion else fed
        firsts = (
            range(fed)
            if item.uses_regex
            else sorted({self._first_fed.get(key, fed) for key in item.all_keys})
        )
        return Scanned(self._chat, turn.window(item)[::-1], [turn.feeders[at] for at in firsts if at < fed])

    @cached_property
    def _first_fed(self) -> dict[Key, int]:
        """Maps each key to the first recursion text that holds it."""
        found: dict[Key, int] = {}
        for at, feeder in enumerate(self._turn.feeders):
            for key in self._turn.lore.index.hits(feeder.text):
                found.setdefault(key, at)
        return found


def _why_off(item: ScanEntry) -> Miss:
    if miss := SWITCHED_OFF if item.entry.get(fields.DISABLED) else shut_off(item):
        return miss
    return Miss(*_STOPS[DONT_ACTIVATE]) if item.is_tried and not item.is_on else NO_KEYS


def _entry_notes(item: ScanEntry) -> Iterator[str]:
    yield from item.key_problems()
    if item.is_on and not item.lorebook.is_on(item.entry):
        yield f"{QUIRK}it ignores the switch in a card. After any edit, an export blocks the entry."
    yield from (
        f"{each}." for each in (*unfollowed("RisuAI", item.features, item.entry), *lesser_rules(item.entry))
    )
    if not item.tests:
        yield from unused_secondary_notes(item)
