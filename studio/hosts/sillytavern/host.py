"""A whole chat, replayed by SillyTavern's rules."""

from collections.abc import Iterable, Mapping

from studio.engine.chance import Dice
from studio.engine.replay import Replay, Row, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.turns import find_turns
from studio.hosts.sillytavern.explain import chat_statistics
from studio.hosts.sillytavern.explain.explainer import Explainer
from studio.hosts.sillytavern.explain.notes import timeout_notes
from studio.hosts.sillytavern.generation.placement import place
from studio.hosts.sillytavern.scan.ranking import rank_entries
from studio.hosts.sillytavern.scan.scan import Scan
from studio.hosts.sillytavern.scan.scan_text import ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.timers import Timers
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import Turn
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import Tokenizer


class SillyTavernReplay(Replay):
    def __init__(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> None:
        self._runtime = runtime
        self._counter = TokenCounter(tokenizer, runtime)
        self._settings = ScanSettings(request.profile)
        visible = [message for message in request.messages if not message.hidden]
        self._lore_by_speaker = self._read_books(
            request, ChatText(visible, self._settings.include_names), runtime
        )
        self._turns: list[Turn] = []
        self._explainer: Explainer | None = None
        dice = Dice(request.profile.seed, request.roll)
        timers = Timers()
        for messages, speaker in find_turns(visible, request.cards):
            lore = self._lore_by_speaker[speaker]
            turn = Turn(lore, messages, *timers.check(messages, lore.rule_by_row))
            Scan(turn, self._counter, dice, runtime).run()
            timers.start(messages, turn.fired)
            self._turns.append(turn)
        self.summaries = [self._summarise(turn) for turn in self._turns]

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        return sorted((rule.row, verdict[0].outcome) for rule, verdict in self._turns[index].verdicts.items())

    def fired(self, index: int) -> list[int]:
        return [rule.row for rule in self._turns[index].fired]

    def prompt(self, index: int) -> JsonObject:
        return place(self._turns[index].fired)

    def describe(self, row: int, index: int, detail: Detail) -> Explanation:
        turn = self._turns[index]
        if self._explainer is None or self._explainer.turn is not turn:
            self._explainer = Explainer(turn, self._counter)
        if row in turn.lore.rule_by_row:
            return self._explainer.explain(turn.lore.rule_by_row[row], detail)
        owner = next(lore for lore in self._lore_by_speaker if row in lore.rule_by_row)
        return self._explainer.explain_absent(owner.rule_by_row[row])

    def key_problems(self) -> Mapping[str, tuple[str, ...]]:
        rules = (rule for lore in self._lore_by_speaker if lore.index.has_timed_out for rule in lore.rules)
        return {rule.entry.id: tuple(notes) for rule in rules if (notes := timeout_notes(rule))}

    def tokens_of(self, row: int, index: int) -> int:
        return self._counter.count(self._turns[index].lore.rule_by_row[row].text)

    def charged(self, index: int) -> list[int]:
        return [rule.row for rule in chat_statistics.charged_rules(self._turns[index])]

    def budget_needed(self) -> int:
        # Reaching the budget is already too much.
        return (
            max((chat_statistics.highest_count(turn, self._counter) for turn in self._turns), default=0) + 1
        )

    def involves_chance(self) -> bool:
        return any(map(chat_statistics.may_have_drawn, self._turns))

    def unmatched_keys(self) -> Mapping[int, UnmatchedKeys]:
        return chat_statistics.unmatched_keys(self._lore_by_speaker, self._turns, self._runtime.checkpoint)

    def _read_books(self, request: ReplayRequest, chat: ChatText, runtime: Runtime) -> list[SpeakerLore]:
        rankings = [rank_entries(request.books, card.id, self._settings.strategy) for card in request.cards]
        everything = {ranked.entry.id: ranked for ranking in rankings for ranked in ranking}
        self.rows = [Row(ranked.entry, ranked.name) for ranked in everything.values()]
        rows = {entry_id: row for row, entry_id in enumerate(everything)}
        return [
            SpeakerLore(card, ranking, rows, chat, request, runtime)
            for card, ranking in zip(request.cards, rankings, strict=True)
        ]

    def _summarise(self, turn: Turn) -> TurnSummary:
        by_tier: dict[Tier, int] = {}
        for rule in turn.fired:
            by_tier[rule.tier] = by_tier.get(rule.tier, 0) + self._counter.count(rule.text)
        outcomes = [verdict[0].outcome for verdict in turn.verdicts.values()] if turn.overflowed_at else []
        return TurnSummary(
            messages=turn.messages,
            last_message_id=turn.lore.chat.messages[turn.messages - 1].id,
            tokens=sum(by_tier.values()),
            tokens_by_tier=by_tier,
            budget=self._settings.budget,
            overflowed=turn.overflowed_at is not None,
            fired=len(turn.fired),
            cut=outcomes.count(Outcome.CUT),
        )
