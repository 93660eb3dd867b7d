"""Puts one turn's verdicts into words."""

from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import islice

from studio.common.english import counted, figure, listed, quoted
from studio.engine.results import MOST_RELATED, Detail, Explanation, Mark, Outcome
from studio.hosts.sillytavern.explain.match_locations import MatchLocation, marks_of, name_of
from studio.hosts.sillytavern.explain.near_misses import NearMisses
from studio.hosts.sillytavern.explain.notes import QUIRK, standing_notes, timeout_notes
from studio.hosts.sillytavern.explain.wording import Wording, word_group_loss, word_roll
from studio.hosts.sillytavern.generation.placement import position_of
from studio.hosts.sillytavern.scan import verdicts
from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.groups import GroupLoss
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import ScanText
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import Pass, PassKind, ScanTexts, Turn
from studio.lore import fields
from studio.lore.fields import Logic

_FIXED_SENTENCES = {
    verdicts.CONSTANT: "Always on",
    verdicts.DECORATOR: "Always on, by @@activate",
    verdicts.FORBIDDEN: "Held back by @@dont_activate",
}
_LONGEST_CHAIN = 8


class Explainer:
    def __init__(self, turn: Turn, counter: TokenCounter) -> None:
        self.turn = turn
        self._counter = counter
        self._texts = ScanTexts(turn)
        self._chat = turn.lore.chat
        self._budget = turn.lore.settings.budget
        self._locations: dict[tuple[LoadedEntry, Key], MatchLocation] = {}

    def explain(self, rule: LoadedEntry, detail: Detail) -> Explanation:
        if rule not in self.turn.verdicts:
            return self._explain_silent(rule)
        reason, _, key, _ = self.turn.verdicts[rule]
        wording = self._word(rule)
        if reason.outcome.fired and rule.text and position_of(rule) is None:
            wording.sentence += ", but has nowhere to be inserted"
        marked = [*rule.keys, *rule.secondary] if detail >= Detail.MARKS and key else []
        if detail >= Detail.MARKS:
            wording.related += islice(self._chain(rule), MOST_RELATED)
        if detail is Detail.NOTES:
            wording.notes += self._evidence(rule)
        return Explanation(
            entry_id=rule.entry.id,
            outcome=reason.outcome,
            reason="recursion" if reason is verdicts.KEY and self._feeder(rule) else reason.name,
            sentence=wording.sentence,
            tokens=self._counter.count(rule.text),
            marks=self._marks(rule, marked) if marked else (),
            related=tuple(dict.fromkeys(each.entry.id for each in wording.related if each is not rule)),
            notes=tuple(wording.notes),
        )

    def explain_absent(self, rule: LoadedEntry) -> Explanation:
        return Explanation(
            entry_id=rule.entry.id,
            outcome=Outcome.SILENT,
            reason="other-character",
            sentence=f"Its book does not apply when {self.turn.lore.card.name} replies",
            tokens=self._counter.count(rule.text),
            notes=tuple(timeout_notes(rule)),
        )

    def _explain_silent(self, rule: LoadedEntry) -> Explanation:
        miss, *others = NearMisses(self.turn, self._texts, rule).all()
        if miss.reason == "no-match" and timeout_notes(rule):
            miss = miss._replace(
                reason="regex-set-aside", sentence="Its regex was set aside, as it could run for too long"
            )
        notes = [f"{other.sentence}." for other in others]
        if rule in self.turn.cooling:
            notes.append(f"It is also cooling down for {self._remaining(self.turn.cooling[rule])}.")
        return Explanation(
            entry_id=rule.entry.id,
            outcome=Outcome.SILENT,
            reason=miss.reason,
            sentence=miss.sentence,
            tokens=self._counter.count(rule.text),
            marks=miss.marks,
            related=miss.related,
            notes=(*notes, *standing_notes(rule, self.turn.lore.macros)),
        )

    def _word(self, rule: LoadedEntry) -> Wording:
        reason, _, _, detail = self.turn.verdicts[rule]
        if isinstance(detail, GroupLoss):
            return word_group_loss(reason, detail)
        if reason.outcome is Outcome.CUT:
            return self._word_cut(rule)
        match reason:
            case verdicts.KEY:
                return Wording(self._cause(rule))
            case verdicts.STICKY:
                return Wording(f"Sticky for {self._remaining(self.turn.sticky[rule])}")
            case verdicts.SECONDARY:
                return self._word_secondary(rule, detail)
            case verdicts.ROLL:
                return word_roll(rule, detail)
        return Wording(_FIXED_SENTENCES.get(reason) or self._obstacle(rule))

    def _obstacle(self, rule: LoadedEntry) -> str:
        lore = self.turn.lore
        match self.turn.verdicts[rule][0]:
            case verdicts.TRIGGER:
                kinds = listed([str(kind) for kind in rule.entry.get(fields.TRIGGERS)], "or", most=6)
                return f"Only for {kinds} generations; this one is {lore.settings.trigger}"
            case verdicts.CHARACTER:
                return f"Its character filter leaves out {lore.card.file_name or lore.card.name}"
            case verdicts.DELAY:
                return f"Waits for {counted(rule.delay, 'message')}; the chat has {self.turn.messages:,}"
            case verdicts.COOLDOWN:
                return f"Cooling down for {self._remaining(self.turn.cooling[rule])}"
            case verdicts.CHAT_ONLY:
                return f"Only the chat can fire it, not {self._location_of(rule) or 'recursion'}"
        if self._had_recursion:
            return f"Waits for recursion level {figure(rule.recursion_level or 1)}, not reached on this turn"
        return "Waits for recursion, and this turn had none"

    @cached_property
    def _had_recursion(self) -> bool:
        return any(each.kind is PassKind.RECURSION for each in self.turn.passes)

    def _word_secondary(self, rule: LoadedEntry, matches: list[bool]) -> Wording:
        found = [key for key, matched in zip(rule.secondary, matches, strict=True) if key and matched]
        missing = [key for key, matched in zip(rule.secondary, matches, strict=True) if not matched]
        names = [quoted(key.text if key else "") for key in missing]
        match rule.logic:
            case Logic.AND_ANY:
                return Wording(f"Also needs {listed(names, 'or')}")
            case Logic.AND_ALL:
                return Wording(f"Also needs {listed(names)}")
            case Logic.NOT_ANY:
                return Wording(f"Ruled out by {self._sight(rule, found[0])}")
            case Logic.NOT_ALL:
                together = " together" if len(found) > 1 else ""
                return Wording(f"Ruled out by {listed([quoted(key.text) for key in found])}{together}")
        return Wording("Its secondary logic is none that SillyTavern knows")

    def _word_cut(self, rule: LoadedEntry) -> Wording:
        first_cut = self.turn.overflowed_at or rule
        ahead = self._fired_ahead_of(rule)
        total = self.turn.verdicts[rule][3] or self._counts_had_they_gone_on.get(rule, 0)
        behind = f", behind {name_of(ahead[0])}" if ahead else ""
        over = total - self._budget + 1  # reaching the budget is already too much
        if over > 0:
            wording = Wording(f"Cut: {counted(over, 'token')} over{behind}", ahead)
            what = "it" if rule is first_cut else "it and those cut before it,"
            wording.notes.append(f"With {what} the count is {total:,}; it must stay below {self._budget:,}.")
        else:
            wording = Wording(f"Cut: the budget ran out at {name_of(first_cut)}", ahead)
        if total == self._budget:
            wording.notes.append(f"{QUIRK}reaching the budget exactly is too much.")
        if rule is not first_cut:
            wording.related.append(first_cut)
            wording.notes.append(f"{name_of(first_cut)} was the first not to fit; all after it are cut too.")
        return wording

    def _fired_ahead_of(self, rule: LoadedEntry) -> list[LoadedEntry]:
        """Nearest first."""
        count = self._fired_before[rule]
        return self.turn.fired[max(count - MOST_RELATED, 0) : count][::-1]

    @cached_property
    def _fired_before(self) -> Mapping[LoadedEntry, int]:
        counts: dict[LoadedEntry, int] = {}
        fired = 0
        for scan_pass in self.turn.passes:
            for rule in scan_pass.queue:
                counts.setdefault(rule, fired)
                fired += self.turn.verdicts[rule][0].outcome.fired
        return counts

    @cached_property
    def _counts_had_they_gone_on(self) -> Mapping[LoadedEntry, int]:
        """For the entries after the first cut, which the scan itself never counts."""
        counts: dict[LoadedEntry, int] = {}
        for scan_pass in self.turn.passes if self._counter.joins_cheaply else ():
            pending = self._counter.running_count()
            for rule in scan_pass.queue:
                if self.turn.verdicts[rule][0] is not verdicts.ROLL:
                    counts.setdefault(rule, scan_pass.earlier + pending.add(rule.text))
        return counts

    def _evidence(self, rule: LoadedEntry) -> Iterator[str]:
        reason, number, key, _ = self.turn.verdicts[rule]
        if key and reason not in (verdicts.KEY, verdicts.CHAT_ONLY):
            yield f"Its key matched: {self._location_of(rule)}."
        if key and len(chain := list(self._chain(rule))) > 1:
            yield self._chain_note(rule, chain)
        if key and reason.stage >= verdicts.SECONDARY.stage and reason is not verdicts.FORBIDDEN:
            yield from self._secondary_notes(rule)
        if key and self.turn.passes[number].kind is PassKind.DEEPER:
            depth = self.turn.passes[number].depth
            yield f"The scan went {counted(depth, 'message')} back, for minimum activations."
        if reason is verdicts.ROLL and rule.group:
            yield f"{QUIRK}groups are settled before the roll, so no other member takes its place."
        if reason.outcome.fired:
            yield from self._firing_notes(rule)
        if reason is verdicts.OVER_BUDGET and self._counter.framing:
            yield f"{QUIRK}with a chat model, every count is {self._counter.framing} tokens higher."
        yield from standing_notes(rule, self.turn.lore.macros)

    def _secondary_notes(self, rule: LoadedEntry) -> Iterator[str]:
        keys = [key for key in rule.secondary if key]
        missing = [key for key in keys if not key.find(self._text(rule, key))]
        if found := [str(self._sight(rule, key)) for key in keys if key not in missing]:
            yield f"Secondary keys found: {listed(found)}."
        if self.turn.verdicts[rule][0] is verdicts.SECONDARY and rule.logic in (Logic.AND_ANY, Logic.AND_ALL):
            for miss in NearMisses(self.turn, self._texts, rule).of_keys(missing):
                yield f"{miss.sentence}."

    def _firing_notes(self, rule: LoadedEntry) -> Iterator[str]:
        if rule.probability is not None and rule not in self.turn.sticky:
            yield f"It passed its roll, with a chance of {figure(rule.probability)}%."
        for loser, (_, _, _, loss) in self.turn.verdicts.items() if rule.group else ():
            if isinstance(loss, GroupLoss) and loss.rival is rule and loss.group in loser.group_names:
                yield f"It won the group {quoted(loss.group)} over {name_of(loser)}."
        if rule.sticky > 0 and rule not in self.turn.sticky:
            yield f"It now stays on for {counted(rule.sticky, 'message')}."
        if rule.cooldown > 0:
            when = "After that it" if rule.sticky > 0 else "It now"
            yield f"{when} rests for {counted(rule.cooldown, 'message')}."
        if rule.ignores_budget and self.turn.overflowed_at:
            yield "It ignores the budget, which ran out on this turn."

    def _cause(self, rule: LoadedEntry) -> str:
        number = self.turn.verdicts[rule][1]
        location = self._location_of(rule)
        feeder = self._feeder(rule)
        cause = f"Through {name_of(feeder)} ({location.words})" if feeder and location else str(location)
        return f"{cause}, pass {number + 1}" if number else cause

    def _chain(self, rule: LoadedEntry) -> Iterator[LoadedEntry]:
        """The entries that it came through, nearest first."""
        seen = set()
        while (feeder := self._feeder(rule)) and feeder not in seen:
            seen.add(rule := feeder)
            yield rule

    def _chain_note(self, rule: LoadedEntry, chain: list[LoadedEntry]) -> str:
        links = [name_of(each) for each in (*reversed(chain), rule)]
        if len(links) > _LONGEST_CHAIN:
            links[2 : 3 - _LONGEST_CHAIN] = ["…"]
        if start := self._location_of(chain[-1]):
            links.insert(0, str(start))
        else:
            links[0] += " (always on)" if chain[-1].unkeyed else " (sticky)"
        return f"Chain: {' → '.join(links)}."

    def _feeder(self, rule: LoadedEntry) -> LoadedEntry | None:
        location = self._location_of(rule)
        return location.origin if location and isinstance(location.origin, LoadedEntry) else None

    def _location_of(self, rule: LoadedEntry) -> MatchLocation | None:
        key = self.turn.verdicts[rule][2]
        return self._sight(rule, key) if key else None

    def _sight(self, rule: LoadedEntry, key: Key) -> MatchLocation:
        if (rule, key) not in self._locations:
            self._locations[rule, key] = MatchLocation(key, self._text(rule, key), self._chat)
        return self._locations[rule, key]

    def _marks(self, rule: LoadedEntry, keys: list[Key | None]) -> tuple[Mark, ...]:
        return marks_of(keys, self._texts.for_marks(keys, rule, self._pass_of(rule)), self._chat)

    def _text(self, rule: LoadedEntry, key: Key) -> ScanText:
        return self._texts.for_key(key, rule, self._pass_of(rule))

    def _pass_of(self, rule: LoadedEntry) -> Pass:
        return self.turn.passes[self.turn.verdicts[rule][1]]

    def _remaining(self, end: float) -> str:
        return counted(end - self.turn.messages, "more message")
