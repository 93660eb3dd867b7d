"""Puts one turn's verdicts into words."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property
from itertools import accumulate

from studio.common.english import counted, listed, quoted
from studio.engine.results import MOST_RELATED, Detail, Explanation, Outcome
from studio.formats.terva.unsupported import card_changes, lacks, unsupported_in_file
from studio.hosts.terva.keys import Key
from studio.hosts.terva.loaded_lore import LoadedEntry
from studio.hosts.terva.match_locations import MatchLocation, Scanned, name_of
from studio.hosts.terva.near_misses import Miss, NearMisses, why_not_loaded
from studio.hosts.terva.scan import CHAT_ONLY, MOST_PASSES, ChatText, Turn, scan_text
from studio.lore import fields

QUIRK = "terva quirk: "
IGNORED = "Ignored here: "
_LONGEST_CHAIN = 8


class Explainer:
    def __init__(self, turn: Turn, chat: ChatText) -> None:
        self.turn, self._chat = turn, chat
        self._budget = turn.collection.settings.budget
        self._cut = set(turn.cut)
        self._causes: dict[LoadedEntry, MatchLocation | None] = {}

    def explain(self, rule: LoadedEntry, detail: Detail) -> Explanation:
        if not rule.is_loaded:
            return _silent(rule, why_not_loaded(rule, self.turn.collection))
        if rule.lore.constant:
            verdict = _verdict(rule, Outcome.FIRED, "constant", "Always on, in the cached prefix")
            note = "It is outside the budget, and its text fires no others."
            return (
                replace(verdict, notes=(note, *_standing_notes(rule))) if detail is Detail.NOTES else verdict
            )
        if rule not in self.turn.active and rule not in self.turn.blocked:
            return _silent(rule, *NearMisses(self.turn, self._chat, rule).all())
        verdict = self._word(rule)
        if detail is Detail.SENTENCE:
            return verdict
        ahead = [*self.turn.kept[-MOST_RELATED:][::-1], self.turn.cut[0]] if rule in self._cut else []
        related = (each for each in (*ahead, *self._chain(rule)[:MOST_RELATED]) if each is not rule)
        notes = (
            (self._evidence(rule, verdict.outcome), _standing_notes(rule)) if detail is Detail.NOTES else ()
        )
        return replace(
            verdict,
            marks=self._scanned(rule).marks((*rule.keys, *rule.secondary)),
            related=tuple(dict.fromkeys(each.entry.id for each in related)),
            notes=tuple(note for each in notes for note in each),
        )

    def explain_absent(self, rule: LoadedEntry) -> Explanation:
        sentence = f"Its book does not apply when {self.turn.collection.card.name} replies"
        return _verdict(rule, Outcome.SILENT, "other-character", sentence)

    def _word(self, rule: LoadedEntry) -> Explanation:
        if rule in self.turn.blocked:
            reason = self.turn.blocked[rule][0]
            if reason == CHAT_ONLY:
                sentence = f"Only the chat can fire it, not {self._cause(rule) or 'recursion'}"
                return _verdict(rule, Outcome.BLOCKED, reason, sentence)
            return _verdict(rule, Outcome.BLOCKED, reason, self._word_secondary(rule))
        if rule in self._cut:
            over = counted(self._running_totals[rule] - self._budget, "token")
            reason = "over-budget" if rule is self.turn.cut[0] else "after-overflow"
            sentence = f"Cut: {over} over, behind {name_of(self.turn.kept[-1])}"
            return _verdict(rule, Outcome.CUT, reason, sentence)
        cause, number = self._cause(rule), self.turn.active[rule]
        feeder = cause and cause.feeder
        sentence = str(cause or "A key matched across two messages")
        if cause and feeder:
            sentence = f"Through {name_of(feeder)} ({quoted(cause.key.text)})"
        sentence += f", pass {number + 1}" if number else ""
        return _verdict(rule, Outcome.FIRED, "recursion" if feeder else "key", sentence)

    def _word_secondary(self, rule: LoadedEntry) -> str:
        if rule.place in self.turn.collection.unindexed:
            text = scan_text(self.turn, self._chat, rule, self._pass_of(rule))
            found = [key for key in rule.secondary if key.is_in(text)]
        else:
            found = [key for key in rule.secondary if self._scanned(rule).sight([key])]
        missing = [quoted(key.text) for key in rule.secondary if key not in found]
        match rule.lore.logic:
            case "and_any":
                return f"Also needs {listed(missing, 'or')}"
            case "and_all":
                return f"Also needs {listed(missing)}"
            case "not_any":
                return f"Ruled out by {self._scanned(rule).sight(found) or quoted(found[0].text)}"
        return f"Ruled out by {listed([quoted(key.text) for key in found])}{' together' * (len(found) > 1)}"

    def _evidence(self, rule: LoadedEntry, outcome: Outcome) -> Iterator[str]:
        if outcome is not Outcome.FIRED and (cause := self._cause(rule)):
            yield f"Its key matched: {cause}."
        if len(chain := self._chain(rule)) > 1:
            links = [name_of(each) for each in (*reversed(chain), rule)]
            if len(links) > _LONGEST_CHAIN:
                links[2 : 3 - _LONGEST_CHAIN] = ["…"]
            yield f"Chain: {' → '.join([str(self._cause(chain[-1]) or 'the chat'), *links])}."
        if chain and chain[0] in self._cut:
            yield f"{QUIRK}the budget comes last, so {name_of(chain[0])} fires others although it is cut."
        yield from self._secondary_notes(rule, outcome)
        if outcome is Outcome.CUT:
            yield from self._cut_notes(rule)
        elif outcome is Outcome.FIRED and 0 < self._budget < rule.cost:
            yield f"{QUIRK}the first entry is always kept, though it is larger than the whole budget."

    def _secondary_notes(self, rule: LoadedEntry, outcome: Outcome) -> Iterator[str]:
        scanned = self._scanned(rule)
        locations = {key: scanned.sight([key]) for key in rule.secondary}
        if found := [str(seen) for seen in locations.values() if seen]:
            yield f"Secondary keys found: {listed(found)}."
        failed = outcome is Outcome.BLOCKED and self.turn.blocked[rule][0] != CHAT_ONLY
        if failed and rule.lore.logic.startswith("and"):
            missing = [key for key, seen in locations.items() if seen is None]
            yield from (
                f"{miss.sentence}." for miss in NearMisses(self.turn, self._chat, rule).of_keys(missing)
            )

    def _cut_notes(self, rule: LoadedEntry) -> Iterator[str]:
        what = "it" if rule is self.turn.cut[0] else "it and those cut before it,"
        yield f"With {what} the count is {self._running_totals[rule]:,}; the budget is {self._budget:,}."
        if rule is not self.turn.cut[0]:
            yield f"{name_of(self.turn.cut[0])} was the first not to fit; all after it are cut too."
            if self._running_totals[self.turn.kept[-1]] + rule.cost <= self._budget:
                yield f"{QUIRK}it would fit in what is left, but nothing after the first cut is tried."

    @cached_property
    def _running_totals(self) -> dict[LoadedEntry, int]:
        ranked = [*self.turn.kept, *self.turn.cut]
        return dict(zip(ranked, accumulate(rule.cost for rule in ranked), strict=True))

    def _chain(self, rule: LoadedEntry) -> list[LoadedEntry]:
        """The entries that it came through, nearest first."""
        chain = []
        while (cause := self._cause(rule)) and cause.feeder:
            chain.append(rule := cause.feeder)
        return chain

    def _cause(self, rule: LoadedEntry) -> MatchLocation | None:
        if rule not in self._causes:
            self._causes[rule] = self._scanned(rule).sight(rule.keys)
        return self._causes[rule]

    def _pass_of(self, rule: LoadedEntry) -> int:
        return self.turn.active[rule] if rule in self.turn.active else self.turn.blocked[rule][1]

    def _scanned(self, rule: LoadedEntry) -> Scanned:
        firsts = dict(self._first_fed[key] for key in (*rule.keys, *rule.secondary) if key in self._first_fed)
        number = self._pass_of(rule)
        feeders = [firsts[at] for at in sorted(firsts) if self.turn.active[firsts[at]] < number]
        return Scanned(self._chat, self.turn.window(rule), feeders)

    @cached_property
    def _first_fed(self) -> dict[Key, tuple[int, LoadedEntry]]:
        """For each key: the first entry whose text holds it, with its place in the recursion text."""
        found: dict[Key, tuple[int, LoadedEntry]] = {}
        for at, feeder in enumerate(self.turn.feeders(MOST_PASSES)):
            for key in self.turn.collection.index.hits(feeder.lore.content):
                found.setdefault(key, (at, feeder))
        return found


def _verdict(rule: LoadedEntry, outcome: Outcome, reason: str, sentence: str) -> Explanation:
    return Explanation(
        entry_id=rule.entry.id, outcome=outcome, reason=reason, sentence=sentence, tokens=rule.cost
    )


def _silent(rule: LoadedEntry, miss: Miss, *others: Miss) -> Explanation:
    verdict = _verdict(rule, Outcome.SILENT, miss.reason, miss.sentence)
    notes = (*(f"{other.sentence}." for other in others), *_standing_notes(rule))
    return replace(verdict, marks=miss.marks, related=miss.related, notes=notes)


def _standing_notes(rule: LoadedEntry) -> Iterator[str]:
    entry = rule.entry
    for thing, result in lacks(entry) if rule.is_in_card else unsupported_in_file(entry):
        yield f"{IGNORED}terva has no {thing}, so {result}."
    if entry.get(fields.SECONDARY_KEYS) and not entry.get(fields.SELECTIVE):
        yield f"Its secondary keys are ignored, because “{fields.SELECTIVE.label}” is off."
    if entry.get(fields.CASE_SENSITIVE) is False and any(key.case_sensitive for key in rule.keys):
        yield f"{QUIRK}lore.json matches letter case for every entry, and none can opt out."
    if rule.is_in_card:
        yield from (f"{QUIRK}{change.replace('terva', 'it', 1)}." for change in card_changes(entry))
        if entry.values.get(fields.ORDER.name) is None and rule.lore.order == 0:
            yield f"{QUIRK}in a card, an entry without an order has 0, not 100."
        if rule.lore.enabled and entry.get(fields.DISABLED):
            yield "The card leaves out “enabled”, which terva reads as on and SillyTavern as off."
