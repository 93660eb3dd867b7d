"""Puts one turn's verdicts into words, and gives the facts from which near misses are found."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from studio.common.english import figure, quoted
from studio.engine.chat_text import Scanned
from studio.engine.explanations import cut_by
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.near_misses import NO_KEYS, SWITCHED_OFF, Miss, NearMisses, shut_off
from studio.engine.results import MOST_RELATED, Detail, Explanation, Outcome
from studio.formats.apps.agnai import FEATURES
from studio.formats.apps.agnai_keys import Fault, fault_of
from studio.formats.apps.unsupported import unfollowed
from studio.hosts.agnai.key_faults import fault_sentence
from studio.hosts.agnai.loaded_lore import ScanEntry
from studio.hosts.agnai.scan import Turn
from studio.lore import fields

QUIRK = "Unusual rule in Agnai: "
_REASONS = {Fault.REGEX: "regex-key", Fault.EDGE: "word-rule", Fault.SIGNS: "deleted-signs"}


class AgnaiMisses(NearMisses):
    def __init__(self, turn: Turn, item: ScanEntry) -> None:
        self._chat, window = turn.chat, turn.window
        scanned = Scanned(turn.chat, window[::-1])
        super().__init__(turn.lore, item, scanned, turn.chat.lines, window, turn.lore.depth, turn.fired)

    def of_keys(self, keys: Sequence[LoadedKey]) -> Iterator[Miss]:
        yield from super().of_keys(keys)
        for key in dict.fromkeys(keys):
            fault = fault_of(key.text)
            if fault in (Fault.REGEX, Fault.EDGE) and not self.scanned.locate(self._as_written(key)):
                yield Miss(_REASONS[fault], fault_sentence(key.text, fault))

    def _nearly_spelled(self, key: LoadedKey) -> Miss | None:
        if not key.text or not (seen := self.scanned.locate(written := self._as_written(key))):
            return self._spelled_otherwise(key) if key.text else None
        marks = self.scanned.marks([written])
        if (fault := fault_of(key.text)) and fault in _REASONS:
            sentence = f"{fault_sentence(key.text, fault)}. It is {seen.where}"
            return Miss(_REASONS[fault], sentence, marks)
        sentence = (
            f"{self._word_at(seen)} {seen.where} does not match {quoted(key.text)} because of whole words"
        )
        return Miss("whole-words", sentence, marks)

    def _as_written(self, key: LoadedKey) -> LoadedKey:
        plain: LoadedKey = self.lore.index.new_key(key.text, False, False)
        return plain

    def _scan_of_line(self, line: int) -> Scanned:
        return Scanned(self._chat, [line])

    def _why_unread(self, source: LoadedEntry) -> str:
        return self._why_scan_ended()

    def _why_scan_ended(self) -> str:
        return "Agnai has no recursion"


class Explainer:
    def __init__(self, turn: Turn) -> None:
        self._turn, self._lore = turn, turn.lore
        self._places = {item: place for place, item in enumerate(turn.ranked)}
        self._totals = list(accumulate(map(turn.lore.cost, turn.ranked)))

    def explain(self, item: ScanEntry, detail: Detail) -> Explanation:
        turn, place = self._turn, self._places.get(item)
        if place is None:
            miss, *others = self._misses(item)
            notes = (*(f"{other.sentence}." for other in others), *_entry_notes(item))
            return miss.explanation(item, self._lore.cost(item), notes)
        line, kept = -turn.matches[place][1], len(turn.fired)
        hits = self._lore.index.hits(turn.chat.lines[line])
        cause = Scanned(turn.chat, [line]).locate(
            *(key for key in item.keys if key in hits or not key.needle)
        )
        assert cause is not None
        outcome, reason, sentence = Outcome.FIRED, "key", str(cause)
        if self._lore.index.keys([cause.key], False, True)[0].matches_any_word:
            sentence = (
                f"Its key {cause.words} matches any word" if cause.key else "Its blank key matches any word"
            )
        if place >= kept:
            outcome, reason = Outcome.CUT, "over-budget" if place == kept else "after-overflow"
            over = self._totals[place] - self._lore.budget + 1
            sentence = cut_by(over, turn.ranked[kept - 1] if kept else None)
        verdict = Explanation(
            entry_id=item.entry.id,
            outcome=outcome,
            reason=reason,
            sentence=sentence,
            tokens=self._lore.cost(item),
            key=cause.key,
        )
        if detail is Detail.SENTENCE:
            return verdict
        ahead = turn.ranked[max(kept - MOST_RELATED, 0) : kept + 1][::-1] if place >= kept else []
        said = (key for key in item.keys if not key.matches_any_word)
        verdict = replace(
            verdict,
            marks=Scanned(turn.chat, turn.window[::-1]).marks(said),
            related=tuple(each.entry.id for each in ahead if each is not item),
        )
        if detail is Detail.MARKS:
            return verdict
        cut_notes = (f"Its key matched: {cause}.", *self._cut_notes(item)) if place >= kept else ()
        return replace(verdict, notes=(*cut_notes, *_entry_notes(item)))

    def _misses(self, item: ScanEntry) -> list[Miss]:
        if item.entry.get(fields.DISABLED):
            return [SWITCHED_OFF]
        if miss := shut_off(item):
            return [miss]
        if item.is_dropped:
            return [Miss("dropped", "Agnai drops it on import, as it has no text or no list of keys")]
        if not item.is_on:
            return [SWITCHED_OFF]
        if not self._lore.depth:
            return [Miss("no-depth", "The scan depth is below 1, so no message is searched")]
        misses = AgnaiMisses(self._turn, item).all() if item.keys else []
        if item.entry.get(fields.CONSTANT) and not item.is_constant:
            return [
                Miss("constant-ignored", "Agnai has no constant entries, so only a key can fire it"),
                *misses,
            ]
        return misses or [NO_KEYS]

    def _cut_notes(self, item: ScanEntry) -> Iterator[str]:
        place, kept, budget = self._places[item], len(self._turn.fired), self._lore.budget
        total = self._totals[place]
        yield (
            f"With it the count is {total:,}; it must stay below {budget:,}."
            if place == kept
            else f"With it and those cut before it, the count is {total:,}; it must stay below {budget:,}."
        )
        yield "Higher priority goes first, and then the newer mention."
        if place > kept:
            yield f"{self._turn.ranked[kept].label} was the first not to fit; all after it are cut too."
            if (self._totals[kept - 1] if kept else 0) + self._lore.cost(item) < budget:
                yield f"{QUIRK}it would fit in what is left, but nothing after the first cut is tried."


def _entry_notes(item: ScanEntry) -> Iterator[str]:
    if item.priority != item.weight:
        yield f"The budget goes by its priority, {figure(item.priority)}, and not by its order."
    yield from (f"{each}." for each in unfollowed("Agnai", FEATURES, item.entry))
