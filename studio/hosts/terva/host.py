"""terva as a host, and a whole chat replayed by its rules."""

from collections.abc import Iterator, Sequence
from functools import partial
from typing import Any

from studio.engine.host import Host
from studio.engine.landing import Landing, Spot
from studio.engine.plain_replay import PlainReplay, keys_not_in
from studio.engine.prompt_layout import Block, history_blocks, lore_block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.scenario import ScenarioBook
from studio.engine.turns import generations
from studio.formats.terva.card import SPELLING, card_spelling
from studio.formats.terva.entry import expand_names
from studio.formats.terva.lore_json import BUDGET
from studio.hosts.terva import checks
from studio.hosts.terva.explainer import Explainer
from studio.hosts.terva.loaded_lore import FEATURES, ScanEntry, TervaLore, render
from studio.hosts.terva.scan import Scanner, TervaChat, Turn, keys_found
from studio.hosts.terva.scenario import read_scenario
from studio.hosts.terva.settings import TRUSTED, LoreJson, discover, settle
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import TervaEstimate, Tokenizer


class Terva(Host):
    name = label = "terva"
    features = FEATURES
    tiers = (Tier.PROJECT, Tier.PERSONAL, Tier.BUNDLE)
    checks = checks
    settings = (TRUSTED,)
    trust_setting = TRUSTED
    settings_file = LoreJson()
    fixed_tokenizer = TervaEstimate.name
    budget_help = "A number of tokens to use instead of the one in lore.json. 0 means no limit."
    budget_settings = (BUDGET,)
    over_budget_note = "the first entry is always kept, whatever its size."

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        return {SPELLING: card_spelling(record)} if is_in_card and isinstance(record, Entry) else {}

    def read_scenario(
        self, request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
    ) -> ReplayRequest:
        return read_scenario(request, books, settings)

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> TervaLore:
        return TervaLore(request, card, runtime)

    def budget(self, request: ReplayRequest) -> int | None:
        return (
            settle(discover(request.books, request.cards[0], request.profile), request.profile).budget or None
        )

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay:
        return TervaReplay(request, runtime)

    def knows_macro(self, name: str) -> bool:
        return name in ("char", "user")


class TervaReplay(PlainReplay[Turn]):
    def __init__(self, request: ReplayRequest, runtime: Runtime) -> None:
        self._chat = TervaChat(request.visible_messages())
        self._all_lore = [TervaLore(request, card, runtime) for card in request.cards]
        entries = (item for lore in self._all_lore for item in lore.entries)
        ranked = sorted(entries, key=lambda item: (not item.is_constant, -item.parsed.order))
        super().__init__(request, self._all_lore, ranked, generations(request))
        self.turns = []
        scanners = {lore.card.id: Scanner(lore, self._chat) for lore in self._all_lore}
        for generation in self.generations:
            runtime.checkpoint()
            self.turns.append(scanners[generation.speaker.id].scan(generation))
        self.summaries = [self._summarise(turn) for turn in self.turns]

    def prompt(self, index: int) -> JsonObject:
        turn = self.turns[index]
        parts = {"prefix": turn.lore.prefix, "tail": render(turn.kept)}
        return {name: text for name, text in parts.items() if text}

    def blocks(self, index: int) -> list[Block]:
        generation, prompt = self.generations[index], self.prompt(index)
        card = partial(self._card_blocks, index, expand_names)
        return [
            *card("system_prompt", "persona", "description", "personality", "scenario"),
            lore_block(prompt.get("prefix", ""), "in the cached prefix"),
            *card("mes_example"),
            *history_blocks(self.request, generation),
            lore_block(prompt.get("tail", ""), "in this turn’s tail"),
            *card("post_history_instructions"),
        ]

    def landings(self, index: int) -> dict[int, Landing]:
        tail = {item.row: Landing(item.text, Spot.FROM_NEWEST) for item in self.turns[index].kept}
        return super().landings(index) | tail

    def charged(self, index: int) -> list[int]:
        return [item.row for item in self.turns[index].kept]

    def turns_json(self) -> Iterator[dict[str, Any]]:
        for turn, summary in zip(super().turns_json(), self.summaries, strict=True):
            prompt = {"prefix": "", "tail": "", **turn["prompt"]}
            yield turn | {"prompt": prompt, "prefix_tokens": summary.prefix_tokens}

    def _explainer(self, turn: Turn) -> Explainer:
        return Explainer(turn, self._chat)

    def _cost(self, item: ScanEntry, index: int) -> int:
        return item.cost

    def _unmatched(self) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
        for lore in self._all_lore:
            turns = [turn for turn in self.turns if turn.lore is lore]
            for item, found in keys_found(lore, turns, self._chat):
                yield item, keys_not_in(found, item)

    def _summarise(self, turn: Turn) -> TurnSummary:
        return self._summary(
            turn.generation,
            turn.kept,
            budget=turn.lore.settings.budget,
            is_limited=bool(turn.lore.settings.budget),
            overflowed=bool(turn.cut),
            fired=len(turn.lore.constants) + len(turn.kept),
            cut=len(turn.cut),
            prefix_tokens=turn.lore.prefix_tokens,
        )
