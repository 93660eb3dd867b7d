"""A whole chat, replayed by terva's rules."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from studio.engine.replay import Replay, Row, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.turns import find_turns
from studio.hosts.terva.explainer import Explainer
from studio.hosts.terva.loaded_lore import TervaLore, render
from studio.hosts.terva.scan import ChatText, Scanner, Turn, keys_heard
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import Tokenizer


class TervaReplay(Replay):
    """Every count is terva's own, a token for four bytes, whatever the tokenizer."""

    def __init__(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> None:
        self._chat = ChatText([message for message in request.messages if not message.hidden])
        collections = [TervaLore(request, card) for card in request.cards]
        self._rank(collections)
        self._rules = {each: {rule.row: rule for rule in each.rules} for each in collections}
        self._explainer: Explainer | None = None
        self._turns: list[Turn] = []
        scanners = [Scanner(each, self._chat) for each in collections]
        for messages, speaker in find_turns(self._chat.messages, request.cards):
            runtime.checkpoint()
            self._turns.append(scanners[speaker].scan(messages))
        self.summaries = [self._summarise(turn) for turn in self._turns]

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        turn = self._turns[index]
        groups = (
            (turn.collection.constants, Outcome.FIRED),
            (turn.kept, Outcome.FIRED),
            (turn.cut, Outcome.CUT),
            (turn.blocked, Outcome.BLOCKED),
        )
        return sorted((rule.row, outcome) for rules, outcome in groups for rule in rules)

    def fired(self, index: int) -> list[int]:
        turn = self._turns[index]
        return [rule.row for rule in (*turn.collection.constants, *turn.kept)]

    def prompt(self, index: int) -> JsonObject:
        turn = self._turns[index]
        parts = {"prefix": turn.collection.prefix, "tail": render(turn.kept)}
        return {name: text for name, text in parts.items() if text}

    def describe(self, row: int, index: int, detail: Detail) -> Explanation:
        turn = self._turns[index]
        if self._explainer is None or self._explainer.turn is not turn:
            self._explainer = Explainer(turn, self._chat)
        if rule := self._rules[turn.collection].get(row):
            return self._explainer.explain(rule, detail)
        return self._explainer.explain_absent(next(each[row] for each in self._rules.values() if row in each))

    def key_problems(self) -> Mapping[str, tuple[str, ...]]:
        return {}  # terva runs no regex

    def tokens_of(self, row: int, index: int) -> int:
        return self._rules[self._turns[index].collection][row].cost

    def charged(self, index: int) -> list[int]:
        return [rule.row for rule in self._turns[index].kept]

    def unmatched_keys(self) -> Mapping[int, UnmatchedKeys]:
        """In a group chat, a key must miss on every character's turns."""
        found: dict[int, UnmatchedKeys] = {}
        for collection in self._rules:
            turns = [turn for turn in self._turns if turn.collection is collection]
            for rule, heard in keys_heard(collection, turns, self._chat):
                missed = [
                    tuple(dict.fromkeys(key.text for key in keys if key not in heard))
                    for keys in (rule.keys, rule.secondary)
                ]
                pairs = zip(missed, found.get(rule.row, missed), strict=True)
                found[rule.row] = UnmatchedKeys(*(tuple(k for k in now if k in then) for now, then in pairs))
        return found

    def turns_json(self) -> Iterator[dict[str, Any]]:
        for turn, summary in zip(super().turns_json(), self.summaries, strict=True):
            prompt = {"prefix": "", "tail": "", **turn["prompt"]}
            yield turn | {"prompt": prompt, "prefix_tokens": summary.prefix_tokens}

    def _rank(self, collections: list[TervaLore]) -> None:
        rules = [rule for each in collections for rule in each.rules]
        rows: dict[str, int] = {}
        ranked: list[Row] = []
        for rule in sorted(rules, key=lambda rule: (not rule.lore.constant, -rule.lore.order)):
            rule.row = rows.setdefault(rule.entry.id, len(rows))
            if rule.row == len(ranked):
                ranked.append(Row(rule.entry, rule.name))
        self.rows = ranked

    def _summarise(self, turn: Turn) -> TurnSummary:
        by_tier: dict[Tier, int] = {}
        for rule in turn.kept:
            by_tier[rule.bound.tier] = by_tier.get(rule.bound.tier, 0) + rule.cost
        return TurnSummary(
            messages=turn.messages,
            last_message_id=self._chat.messages[turn.messages - 1].id,
            tokens=sum(by_tier.values()),
            tokens_by_tier=by_tier,
            budget=turn.collection.settings.budget,
            overflowed=bool(turn.cut),
            fired=len(turn.collection.constants) + len(turn.kept),
            cut=len(turn.cut),
            prefix_tokens=turn.collection.prefix_tokens,
        )
