"""Puts one turn's verdicts into words, and gives the facts from which near misses are found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import accumulate, islice

from studio.common.english import listed, quoted
from studio.engine.chat_text import ChatText, Scanned
from studio.engine.explanations import (
    MatchLocation,
    chain_names,
    chain_of,
    cut_by,
    in_pass,
    secondary_sentence,
    unused_secondary_notes,
)
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.engine.results import MOST_RELATED, Detail, Explanation, Outcome
from studio.formats.terva.entry import ENCODING_ERROR, FILE_ERROR
from studio.formats.terva.unsupported import card_changes, lacks, unsupported_in_file
from studio.hosts.terva.keys import Key
from studio.hosts.terva.loaded_lore import ScanEntry, TervaLore
from studio.hosts.terva.scan import CHAT_ONLY, MOST_PASSES, Turn, scan_text
from studio.lore import fields
from studio.lore.fields import Logic


def why_not_loaded(item: ScanEntry, lore: TervaLore) -> Miss:
    entry = item.entry
    if lore.discovery.is_untrusted(item.bound):
        return Miss("untrusted", "Not loaded: its book belongs to the workspace, which is not trusted")
    if item.is_in_card and lore.card_fault:
        culprit, field = lore.card_fault
        sentence = f"terva refuses the whole card: “{field}” of {quoted(culprit.label)} has the wrong type"
        return Miss("card-rejected", sentence, related=(culprit.id,))
    if not item.parsed.enabled:
        if error := entry.values.get(FILE_ERROR):
            return Miss("file-rejected", f"Switched off, because terva rejected its file: {error}")
        return SWITCHED_OFF
    if miss := shut_off(item):
        return miss
    if not item.is_in_card and (error := entry.values.get(ENCODING_ERROR)):
        return Miss("file-rejected", f"terva skips its file: {error}")
    return NO_KEYS if item.text else Miss("no-text", "Has no text, so terva does not load it")


class TervaMisses(NearMisses):
    def __init__(self, turn: Turn, chat: ChatText, item: ScanEntry) -> None:
        self._chat, newest_first = chat, turn.window(item)
        scanned = Scanned(chat, newest_first, turn.feeders(MOST_PASSES - 1))
        fired = (*turn.active, *turn.lore.constants)
        super().__init__(turn.lore, item, scanned, chat.lines, newest_first[::-1], item.depth, fired)

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        yield from super().of_keys(keys)
        speakers = [self._chat.messages[self._chat.numbers[line]].name for line in self.window]
        for key in dict.fromkeys(keys):
            if any(map(key.is_in, speakers)):
                yield Miss(
                    "speaker-name", f"{quoted(key.text)} is a speaker’s name, and terva scans no names"
                )

    def _scan_of_line(self, line: int) -> Scanned:
        return Scanned(self._chat, [line], ())

    def _why_unread(self, source: LoadedEntry) -> str:
        if source.is_constant:
            return "terva never scans a constant entry"
        return super()._why_unread(source)

    def _why_scan_ended(self) -> str:
        if self.item.excludes_recursion:
            return "Only the chat can fire this entry"
        return f"The scan ends after pass {MOST_PASSES}"


QUIRK = "Unusual rule in terva: "
IGNORED = "Ignored here: "


class Explainer:
    def __init__(self, turn: Turn, chat: ChatText) -> None:
        self.turn, self._chat = turn, chat
        self._budget = turn.lore.settings.budget
        self._cut = set(turn.cut)
        self._causes: dict[ScanEntry, MatchLocation | None] = {}

    def explain(self, item: ScanEntry, detail: Detail) -> Explanation:
        if not item.is_on:
            return _silent(item, why_not_loaded(item, self.turn.lore))
        if item.is_constant:
            verdict = _verdict(item, Outcome.FIRED, "constant", "Constant, in the cached prefix")
            note = "It is outside the budget, and its text fires no others."
            return replace(verdict, notes=(note, *_entry_notes(item))) if detail is Detail.NOTES else verdict
        if item not in self.turn.active and item not in self.turn.blocked:
            return _silent(item, *TervaMisses(self.turn, self._chat, item).all())
        verdict = self._word(item)
        if cause := self._cause(item):
            verdict = replace(verdict, key=cause.key, feeder_id=cause.feeder.entry.id if cause.feeder else "")
        if detail is Detail.SENTENCE:
            return verdict
        ahead = [*self.turn.kept[-MOST_RELATED:][::-1], self.turn.cut[0]] if item in self._cut else []
        related = (
            each for each in (*ahead, *islice(chain_of(item, self._cause), MOST_RELATED)) if each is not item
        )
        notes = (self._evidence(item, verdict.outcome), _entry_notes(item)) if detail is Detail.NOTES else ()
        return replace(
            verdict,
            marks=self._scanned(item).marks((*item.keys, *item.secondary)),
            related=tuple(dict.fromkeys(each.entry.id for each in related)),
            notes=tuple(note for each in notes for note in each),
        )

    def _word(self, item: ScanEntry) -> Explanation:
        if item in self.turn.blocked:
            reason = self.turn.blocked[item][0]
            if reason == CHAT_ONLY:
                sentence = f"Only the chat can fire it, not {self._cause(item) or 'recursion'}"
                return _verdict(item, Outcome.BLOCKED, reason, sentence)
            return _verdict(item, Outcome.BLOCKED, reason, self._word_secondary(item))
        if item in self._cut:
            reason = "over-budget" if item is self.turn.cut[0] else "after-overflow"
            sentence = cut_by(self._running_totals[item] - self._budget, self.turn.kept[-1])
            return _verdict(item, Outcome.CUT, reason, sentence)
        cause, number = self._cause(item), self.turn.active[item]
        sentence = in_pass(cause.as_cause() if cause else "A key matched across two messages", number)
        return _verdict(item, Outcome.FIRED, "recursion" if cause and cause.feeder else "key", sentence)

    def _word_secondary(self, item: ScanEntry) -> str:
        locate = self._scanned(item).locate
        if item.rank in self.turn.lore.unindexed:
            text = scan_text(self.turn, self._chat, item, self._pass_of(item))
            return secondary_sentence(item, [key.is_in(text) for key in item.secondary], locate)
        return secondary_sentence(item, [bool(locate(key)) for key in item.secondary], locate)

    def _evidence(self, item: ScanEntry, outcome: Outcome) -> Iterator[str]:
        if outcome is not Outcome.FIRED and (cause := self._cause(item)):
            yield f"Its key matched: {cause}."
        if len(chain := list(chain_of(item, self._cause))) > 1:
            yield f"Chain: {self._cause(chain[-1]) or 'the chat'} → {chain_names(item, chain)}."
        if chain and chain[0] in self._cut:
            yield f"{QUIRK}the budget comes last, so {chain[0].label} fires others although it is cut."
        yield from self._secondary_notes(item, outcome)
        if outcome is Outcome.CUT:
            yield from self._cut_notes(item)
        elif outcome is Outcome.FIRED and 0 < self._budget < item.cost:
            yield f"{QUIRK}the first entry is always kept, though it is larger than the whole budget."

    def _secondary_notes(self, item: ScanEntry, outcome: Outcome) -> Iterator[str]:
        scanned = self._scanned(item)
        locations = {key: scanned.locate(key) for key in item.secondary}
        if found := [str(seen) for seen in locations.values() if seen]:
            yield f"Secondary keys found: {listed(found)}."
        failed = outcome is Outcome.BLOCKED and self.turn.blocked[item][0] != CHAT_ONLY
        if failed and item.logic in (Logic.AND_ANY, Logic.AND_ALL):
            missing = [key for key, seen in locations.items() if seen is None]
            yield from (
                f"{miss.sentence}." for miss in TervaMisses(self.turn, self._chat, item).of_keys(missing)
            )

    def _cut_notes(self, item: ScanEntry) -> Iterator[str]:
        total = self._running_totals[item]
        if item is self.turn.cut[0]:
            yield f"With it the count is {total:,}; the budget is {self._budget:,}."
        else:
            yield f"With it and those cut before it, the count is {total:,}; the budget is {self._budget:,}."
            yield f"{self.turn.cut[0].label} was the first not to fit; all after it are cut too."
            if self._running_totals[self.turn.kept[-1]] + item.cost <= self._budget:
                yield f"{QUIRK}it would fit in what is left, but nothing after the first cut is tried."

    @cached_property
    def _running_totals(self) -> dict[ScanEntry, int]:
        ranked = [*self.turn.kept, *self.turn.cut]
        return dict(zip(ranked, accumulate(item.cost for item in ranked), strict=True))

    def _cause(self, item: ScanEntry) -> MatchLocation | None:
        if item not in self._causes:
            self._causes[item] = self._scanned(item).locate(*item.keys)
        return self._causes[item]

    def _pass_of(self, item: ScanEntry) -> int:
        return self.turn.active[item] if item in self.turn.active else self.turn.blocked[item][1]

    def _scanned(self, item: ScanEntry) -> Scanned:
        firsts = dict(self._first_fed[key] for key in (*item.keys, *item.secondary) if key in self._first_fed)
        number = self._pass_of(item)
        feeders = [firsts[at] for at in sorted(firsts) if self.turn.active[firsts[at]] < number]
        return Scanned(self._chat, self.turn.window(item), feeders)

    @cached_property
    def _first_fed(self) -> dict[Key, tuple[int, ScanEntry]]:
        """Maps each key to the first entry whose text holds it, and its place in the recursion text."""
        found: dict[Key, tuple[int, ScanEntry]] = {}
        for at, feeder in enumerate(self.turn.feeders(MOST_PASSES)):
            for key in self.turn.lore.index.hits(feeder.text):
                found.setdefault(key, (at, feeder))
        return found


def _verdict(item: ScanEntry, outcome: Outcome, reason: str, sentence: str) -> Explanation:
    return Explanation(
        entry_id=item.entry.id, outcome=outcome, reason=reason, sentence=sentence, tokens=item.cost
    )


def _silent(item: ScanEntry, miss: Miss, *others: Miss) -> Explanation:
    return miss.explanation(
        item, item.cost, (*(f"{other.sentence}." for other in others), *_entry_notes(item))
    )


def _entry_notes(item: ScanEntry) -> Iterator[str]:
    entry = item.entry
    for sentence in lacks(entry) if item.is_in_card else unsupported_in_file(entry):
        yield f"{IGNORED}{sentence}."
    yield from unused_secondary_notes(item)
    if (
        entry.get(fields.CASE_SENSITIVE) is False
        and item.case_sensitive
        and item.is_on
        and not item.is_constant
    ):
        yield f"{QUIRK}lore.json matches letter case for every entry, and no entry can change that."
    if item.is_in_card:
        yield from (f"{QUIRK}{change.replace('terva', 'it', 1)}." for change in card_changes(entry))
        if entry.values.get(fields.ORDER.name) is None and item.parsed.order == 0:
            yield f"{QUIRK}in a card, an entry without an order has 0, not 100."
        if item.parsed.enabled and entry.get(fields.DISABLED):
            yield "The card leaves out “enabled”, which terva reads as on and SillyTavern as off."
