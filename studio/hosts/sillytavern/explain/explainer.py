"""Puts one turn's verdicts into words."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import replace
from functools import cached_property, partial
from itertools import islice

from studio.common.english import counted, figure, listed, quoted
from studio.engine.explanations import (
    MatchLocation,
    chain_names,
    chain_of,
    cut_by,
    in_pass,
    secondary_sentence,
)
from studio.engine.near_misses import NO_KEYS, Miss
from studio.engine.results import MOST_RELATED, Detail, Explanation, Mark, Outcome
from studio.formats.sillytavern import generation_settings as declared
from studio.hosts.sillytavern.explain.insertion import Insertion
from studio.hosts.sillytavern.explain.misses import SillyTavernMisses
from studio.hosts.sillytavern.explain.notes import QUIRK, Wording, entry_notes, word_group_loss, word_roll
from studio.hosts.sillytavern.generation.record import Generated
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.groups import GroupLoss
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import IN_NO_TEXT, ScanText
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import Pass, PassKind, ScanTexts
from studio.lore import fields
from studio.lore.fields import Logic

_FIXED_SENTENCES = {
    verdicts.CONSTANT: "Constant",
    verdicts.DECORATOR: "Constant, by @@activate",
    verdicts.FORBIDDEN: "Blocked by @@dont_activate",
}


class Explainer:
    def __init__(self, generated: Generated, counter: TokenCounter) -> None:
        self._generated, self.turn = generated, (turn := generated.turn)
        self._insertion = Insertion(generated, counter)
        self._counter = counter
        self._texts = ScanTexts(turn)
        self._budget = turn.lore.settings.budget
        self._locations: dict[tuple[ScanEntry, Key], MatchLocation] = {}

    def explain(self, item: ScanEntry, detail: Detail) -> Explanation:
        if item not in self.turn.verdicts:
            return self._explain_silent(item)
        reason, _, key, _ = self.turn.verdicts[item]
        wording = self._word(item)
        if reason.outcome.fired and (obstacle := self._insertion.obstacle(item)):
            wording.sentence = f"{wording.sentence}. {obstacle}"
        cause = self._location_of(item) if reason is verdicts.KEY else None
        marks: tuple[Mark, ...] = ()
        if detail >= Detail.MARKS and key:
            read = self.turn.as_read(item)
            keys = [*read.keys, *read.secondary]
            marks = self._texts.for_marks(keys, item, self._pass_of(item)).marks(keys)
            wording.related += islice(chain_of(item, self._location_of), MOST_RELATED)
        if detail is Detail.NOTES:
            wording.notes += self._evidence(item)
        return Explanation(
            entry_id=item.entry.id,
            outcome=reason.outcome,
            reason="recursion" if cause and cause.feeder else reason.name,
            sentence=wording.sentence,
            tokens=self._counter.count(self.turn.text_of(item)),
            similarity=self._similarity(item),
            marks=marks,
            related=tuple(dict.fromkeys(each.entry.id for each in wording.related if each is not item)),
            notes=tuple(wording.notes),
            key=key.text if key else None,
            feeder_id=cause.feeder.entry.id if cause and cause.feeder else "",
        )

    def _explain_silent(self, item: ScanEntry) -> Explanation:
        miss, *others = SillyTavernMisses(self._generated, self._texts, item).all()
        if miss.reason == "no-match" and item.key_problems():
            miss = Miss("regex-set-aside", "Its regex is ignored, because it could run for too long")
        notes = [f"{other.sentence}." for other in others]
        if (score := self._similarity(item)) is not None:
            if miss is NO_KEYS:
                miss = Miss("not-similar", self._too_unlike(score))
            else:
                notes.append(f"{self._too_unlike(score)}.")
        if item in self.turn.cooling:
            notes.append(f"It is also cooling down for {self._remaining(self.turn.cooling[item])}.")
        notes += entry_notes(item, self.turn.lore.macros)
        return replace(miss.explanation(item, self._counter.count(item.text), notes), similarity=score)

    def _similarity(self, item: ScanEntry) -> float | None:
        return self._generated.speaker.vectors.score(item, self._generated.scores)

    def _too_unlike(self, score: float) -> str:
        get = self.turn.lore.macros.setup.get
        if score < (threshold := get(declared.VECTOR_THRESHOLD)):
            return (
                f"Its similarity is {math.floor(score * 100) / 100:.2f}, below the threshold of {threshold}"
            )
        most = counted(get(declared.VECTOR_MOST), "entry", "entries")
        return f"Its similarity is {score:.2f}, but others are closer, and the limit is {most}"

    def _word(self, item: ScanEntry) -> Wording:
        reason, _, _, detail = self.turn.verdicts[item]
        if isinstance(detail, GroupLoss):
            return word_group_loss(reason, detail)
        if reason.outcome is Outcome.CUT:
            return self._word_cut(item)
        match reason:
            case verdicts.KEY:
                return Wording(self._cause(item))
            case verdicts.SIMILAR:
                return Wording(f"Matched by similarity, {self._similarity(item) or 0:.2f}")
            case verdicts.STICKY:
                return Wording(f"Sticky for {self._remaining(self.turn.sticky[item])}")
            case verdicts.SECONDARY if item.logic is None:
                return Wording("SillyTavern does not know its secondary logic")
            case verdicts.SECONDARY:
                return Wording(
                    secondary_sentence(self.turn.as_read(item), detail, partial(self._locate, item))
                )
            case verdicts.ROLL:
                return word_roll(item, detail)
        return Wording(_FIXED_SENTENCES.get(reason) or self._obstacle(item))

    def _obstacle(self, item: ScanEntry) -> str:
        lore = self.turn.lore
        match self.turn.verdicts[item][0]:
            case verdicts.TRIGGER:
                kinds = listed([str(kind) for kind in item.entry.get(fields.TRIGGERS)], "or", most=6)
                return f"Only for {kinds} generations; this one is {self.turn.generation.kind}"
            case verdicts.CHARACTER:
                return f"Its character filter leaves out {lore.card.file_name or lore.card.name}"
            case verdicts.DELAY:
                return f"Waits for {counted(item.delay, 'message')}; the chat has {self.turn.messages:,}"
            case verdicts.COOLDOWN:
                return f"Cooling down for {self._remaining(self.turn.cooling[item])}"
            case verdicts.CHAT_ONLY:
                return f"Only the chat can fire it, not {self._location_of(item) or 'recursion'}"
        if self._had_recursion:
            return f"Waits for recursion level {figure(item.recursion_level or 1)}, not reached on this turn"
        return "Waits for recursion, and this turn had none"

    @cached_property
    def _had_recursion(self) -> bool:
        return any(each.kind is PassKind.RECURSION for each in self.turn.passes)

    def _word_cut(self, item: ScanEntry) -> Wording:
        first_cut = self.turn.overflowed_at or item
        ahead = self._fired_ahead_of(item)
        total = self.turn.verdicts[item][3] or self._counts_had_they_gone_on.get(item, 0)
        over = total - self._budget + 1  # reaching the budget is already too much
        if over > 0:
            limit = f"{self._budget:,}"
            wording = Wording(cut_by(over, ahead[0] if ahead else None), ahead)
            wording.notes.append(
                f"With it the count is {total:,}; it must stay below {limit}."
                if item is first_cut
                else f"With it and those cut before it, the count is {total:,}; it must stay below {limit}."
            )
        else:
            wording = Wording(f"Cut: the budget ran out at {first_cut.label}", ahead)
        if total == self._budget:
            wording.notes.append(f"{QUIRK}reaching the budget exactly is too much.")
        if item is not first_cut:
            wording.related.append(first_cut)
            wording.notes.append(f"{first_cut.label} was the first not to fit; all after it are cut too.")
        return wording

    def _fired_ahead_of(self, item: ScanEntry) -> list[ScanEntry]:
        """Returns the entries that fired before this one, nearest first."""
        count = self._fired_before[item]
        return self.turn.fired[max(count - MOST_RELATED, 0) : count][::-1]

    @cached_property
    def _fired_before(self) -> Mapping[ScanEntry, int]:
        counts: dict[ScanEntry, int] = {}
        fired = 0
        for scan_pass in self.turn.passes:
            for item in scan_pass.queue:
                counts.setdefault(item, fired)
                fired += self.turn.verdicts[item][0].outcome.fired
        return counts

    @cached_property
    def _counts_had_they_gone_on(self) -> Mapping[ScanEntry, int]:
        """Counts the entries after the first cut, which the scan itself never does."""
        counts: dict[ScanEntry, int] = {}
        for scan_pass in self.turn.passes if self._counter.joins_cheaply else ():
            pending = self._counter.running_count()
            for item in scan_pass.queue:
                if self.turn.verdicts[item][0] is not verdicts.ROLL:
                    counts.setdefault(item, scan_pass.earlier + pending.add(self.turn.text_of(item)))
        return counts

    def _evidence(self, item: ScanEntry) -> Iterator[str]:
        reason, number, key, _ = self.turn.verdicts[item]
        if key and reason not in (verdicts.KEY, verdicts.CHAT_ONLY):
            yield f"Its key matched: {self._location_of(item)}."
        if key and len(chain := list(chain_of(item, self._location_of))) > 1:
            yield self._chain_note(item, chain)
        if key and reason.stage >= verdicts.SECONDARY.stage and reason is not verdicts.FORBIDDEN:
            yield from self._secondary_notes(item)
        if key and self.turn.passes[number].kind is PassKind.DEEPER:
            depth = self.turn.passes[number].depth
            yield f"The scan went {counted(depth, 'message')} back, for minimum activations."
        if reason is verdicts.ROLL and item.group:
            yield f"{QUIRK}groups are decided before the roll, so no other member takes its place."
        if reason.outcome.fired:
            yield from self._insertion.notes(item)
            yield from self._firing_notes(item)
        if reason is verdicts.OVER_BUDGET and self._counter.framing:
            yield f"{QUIRK}with a chat model, every count is {self._counter.framing} tokens higher."
        yield from entry_notes(item, self.turn.lore.macros)

    def _secondary_notes(self, item: ScanEntry) -> Iterator[str]:
        keys = [key for key in self.turn.as_read(item).secondary if key]
        missing = [key for key in keys if not key.find(self._text(item, key))]
        if found := [str(self._locate(item, key)) for key in keys if key not in missing]:
            yield f"Secondary keys found: {listed(found)}."
        if self.turn.verdicts[item][0] is verdicts.SECONDARY and item.logic in (Logic.AND_ANY, Logic.AND_ALL):
            for miss in SillyTavernMisses(self._generated, self._texts, item).of_keys(missing):
                yield f"{miss.sentence}."

    def _firing_notes(self, item: ScanEntry) -> Iterator[str]:
        if item.probability is not None and item not in self.turn.sticky:
            yield f"It passed its roll, with a chance of {figure(item.probability)}%."
        for loser, (_, _, _, loss) in self.turn.verdicts.items() if item.group else ():
            if isinstance(loss, GroupLoss) and loss.rival is item and loss.group in loser.group_names:
                yield f"It won the group {quoted(loss.group)} over {loser.label}."
        if item.sticky > 0 and item not in self.turn.sticky:
            yield f"It now stays on for {counted(item.sticky, 'message')}."
        if item.cooldown > 0:
            messages = counted(item.cooldown, "message")
            yield (
                f"After that it has a cooldown of {messages}."
                if item.sticky > 0
                else f"It now has a cooldown of {messages}."
            )
        if item.ignores_budget and self.turn.overflowed_at:
            yield "It ignores the budget, which ran out on this turn."

    def _cause(self, item: ScanEntry) -> str:
        number, location = self.turn.verdicts[item][1], self._location_of(item)
        return in_pass(location.as_cause() if location else "", number)

    def _chain_note(self, item: ScanEntry, chain: list[ScanEntry]) -> str:
        names, first = chain_names(item, chain), chain[-1]
        if start := self._location_of(first):
            return f"Chain: {start} → {names}."
        why = "constant" if first.unkeyed else "sticky" if first in self.turn.sticky else "by similarity"
        return f"Chain: {first.label} ({why}){names.removeprefix(first.label)}."

    def _location_of(self, item: ScanEntry) -> MatchLocation | None:
        key = self.turn.verdicts[item][2]
        return self._locate(item, key) if key else None

    def _locate(self, item: ScanEntry, key: Key) -> MatchLocation:
        if (item, key) not in self._locations:
            found = self._text(item, key).locate(key)
            self._locations[item, key] = found or MatchLocation(quoted(key.text), IN_NO_TEXT)
        return self._locations[item, key]

    def _text(self, item: ScanEntry, key: Key) -> ScanText:
        return self._texts.for_key(key, item, self._pass_of(item))

    def _pass_of(self, item: ScanEntry) -> Pass:
        return self.turn.passes[self.turn.verdicts[item][1]]

    def _remaining(self, end: float) -> str:
        return counted(end - self.turn.messages, "more message")
