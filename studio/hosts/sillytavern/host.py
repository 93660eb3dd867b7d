"""SillyTavern as a host, and a whole chat replayed by its rules."""

from collections.abc import Iterable, Iterator
from functools import partial

from studio.engine.host import Host
from studio.engine.prompt_layout import Block, card_blocks, history_blocks, lore_block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.turns import Dice, Generation
from studio.formats.sillytavern.chat_file import EXTRAS, METADATA, chat_metadata, message_extras
from studio.formats.sillytavern.generation_settings import GENERATION_SETTINGS
from studio.formats.sillytavern.scan_settings import SCAN_SETTINGS
from studio.hosts.sillytavern import checks
from studio.hosts.sillytavern.explain import chat_statistics
from studio.hosts.sillytavern.explain.explainer import Explainer
from studio.hosts.sillytavern.generation import macros
from studio.hosts.sillytavern.generation.placement import place
from studio.hosts.sillytavern.scan.entries import FEATURES, ScanEntry
from studio.hosts.sillytavern.scan.ranking import TIERS
from studio.hosts.sillytavern.scan.scan import Scan
from studio.hosts.sillytavern.scan.scan_text import ChatText
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.scan.turn import ChatState, Turn
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.chat import Chat, Message
from studio.lore.record import JsonObject, Record
from studio.tokens.tokenizer import Tokenizer

_NOTE_DEPTH = 4  # where the author's note goes unless the user says otherwise


class SillyTavern(Host):
    name = "sillytavern"
    label = "SillyTavern"
    features = FEATURES
    tiers = TIERS
    checks = checks
    settings = SCAN_SETTINGS
    more_settings = GENERATION_SETTINGS
    macro_names = sorted(macros._KNOWN)
    options = ("context", "seed", "trigger")
    budget_help = "Tokens, in place of the percentage and cap."
    over_budget_note = (
        "it forgets earlier passes’ entries that fire no others, and spares those that ignore it."
    )

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        if isinstance(record, Message) and (extras := message_extras(record)):
            return {EXTRAS: extras}
        return {METADATA: chat_metadata(record)} if isinstance(record, Chat) else {}

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> SpeakerLore:
        return SpeakerLore(request, card, runtime, ChatText((), include_names=False))

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay:
        return SillyTavernReplay(request, tokenizer, runtime)

    def prompt_blocks(
        self, request: ReplayRequest, generation: Generation, prompt: JsonObject
    ) -> list[Block]:
        def lore(part: str, where: str) -> Block:
            return lore_block(prompt.get(part, ""), where)

        expand = macros.Macros(generation.speaker, request.persona, request.cards).expand
        card = partial(card_blocks, request, generation.speaker, expand)
        at_depths = [
            (_NOTE_DEPTH, lore(f"{side}_note", f"{side} the author’s note")) for side in ("before", "after")
        ]
        for each in prompt.get("at_depth", ()):
            role = dict(fields.ROLE.choices).get(each["role"], "System").lower()
            at_depths.append(
                (each["depth"], lore_block(each["entries"], f"at depth {each['depth']}, as {role}"))
            )
        outlets = prompt.get("outlets", {})
        return [
            *card("system_prompt"),
            lore("before_char", "before the character"),
            *card("persona", "description", "personality", "scenario"),
            lore("after_char", "after the character"),
            lore("before_examples", "before the examples"),
            *card("mes_example"),
            lore("after_examples", "after the examples"),
            *history_blocks(request, generation, at_depths),
            *card("post_history_instructions"),
            *(lore_block(outlets[name], f"wherever {{{{outlet::{name}}}}} stands") for name in outlets),
        ]

    def knows_macro(self, name: str) -> bool:
        return macros.is_known(name)

    def nearest_macro(self, name: str) -> str:
        return macros.nearest(name)


class SillyTavernReplay(Replay):
    def __init__(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> None:
        self._runtime, self._counter = runtime, TokenCounter(tokenizer, runtime)
        chat = ChatText(request.visible_messages(), ScanSettings(request.profile).include_names)
        self._by_speaker = {card.id: SpeakerLore(request, card, runtime, chat) for card in request.cards}
        lores = list(self._by_speaker.values())
        super().__init__(request, lores, (item for lore in lores for item in lore.entries))
        self._explainer: Explainer | None = None
        dice, state = Dice(request.profile.seed, request.roll), ChatState()
        self._turns = [self._generate(generation, state, dice) for generation in self.generations]
        self.summaries = [self._summarise(turn) for turn in self._turns]

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        return sorted((item.row, verdict[0].outcome) for item, verdict in self._turns[index].verdicts.items())

    def fired(self, index: int) -> list[int]:
        return [item.row for item in self._turns[index].fired]

    def prompt(self, index: int) -> JsonObject:
        return place(self._turns[index].fired)

    def charged(self, index: int) -> list[int]:
        return [item.row for item in chat_statistics.charged_entries(self._turns[index])]

    def budget_needed(self) -> int:
        counts = (chat_statistics.highest_count(turn, self._counter) for turn in self._turns)
        return max(counts, default=0) + 1  # reaching the budget is already too much

    def involves_chance(self) -> bool:
        return any(map(chat_statistics.may_have_drawn, self._turns))

    def _generate(self, generation: Generation, state: ChatState, dice: Dice) -> Turn:
        lore = self._by_speaker[generation.speaker.id]
        turn = Turn(lore, generation, *state.check_timers(generation.message_count, lore.by_row))
        Scan(turn, self._counter, dice, self._runtime).run()
        state.start_timers(generation.message_count, turn.fired)
        return turn

    def _explain(self, row: int, index: int, detail: Detail) -> Explanation:
        turn = self._turns[index]
        if self._explainer is None or self._explainer.turn is not turn:
            self._explainer = Explainer(turn, self._counter)
        return self._explainer.explain(turn.lore.by_row[row], detail)

    def _cost(self, item: ScanEntry) -> int:
        return self._counter.count(item.text)

    def _unmatched(self) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
        for lore in self._by_speaker.values():
            turns = [turn for turn in self._turns if turn.lore is lore]
            yield from chat_statistics.unmatched_keys(lore, turns, self._runtime.checkpoint)

    def _summarise(self, turn: Turn) -> TurnSummary:
        outcomes = [verdict[0].outcome for verdict in turn.verdicts.values()] if turn.overflowed_at else []
        return self._summary(
            turn.generation,
            turn.fired,
            budget=turn.lore.settings.budget,
            overflowed=turn.overflowed_at is not None,
            fired=len(turn.fired),
            cut=outcomes.count(Outcome.CUT),
        )
