"""Agnai as a host, and a whole chat replayed by its rules."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

from studio.common.english import listed, quoted
from studio.engine.host import Host
from studio.engine.plain_replay import PlainReplay, keys_not_in
from studio.engine.prompt_layout import Block, history_blocks, lore_block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Overview, TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.scenario import ScenarioBook
from studio.engine.turns import generations
from studio.formats.apps.agnai import FEATURES
from studio.formats.apps.agnai_rows import SPELLING, spelling_of
from studio.hosts.agnai import checks, macros
from studio.hosts.agnai.explainer import Explainer
from studio.hosts.agnai.loaded_lore import AgnaiLore, ScanEntry
from studio.hosts.agnai.scan import AgnaiChat, Scanner, Turn
from studio.hosts.agnai.scenario import read_scenario
from studio.hosts.agnai.settings import DEPTH, LIMIT, budget_of
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import Tokenizer


class Agnai(Host):
    name = "agnai"
    label = "Agnai"
    features = FEATURES
    tiers = (Tier.CHARACTER, Tier.CHAT)
    checks = checks
    settings = (DEPTH, LIMIT)
    macro_names = macros.NAMES
    budget_help = "A number of tokens to use instead of the preset’s budget."
    budget_settings = (LIMIT,)
    depth_setting = DEPTH
    over_budget_note = ""  # it never goes over

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        spelling = dict(spelling_of(record)) if isinstance(record, Entry) else {}
        if not is_in_card:
            spelling.pop("at", None)  # only a card's export goes by it
        return {SPELLING: spelling} if spelling else {}

    def read_scenario(
        self, request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
    ) -> ReplayRequest:
        return read_scenario(request, books, settings)

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> AgnaiLore:
        return AgnaiLore(request, card, runtime)

    def budget(self, request: ReplayRequest) -> int:
        return budget_of(request.profile)

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay:
        return AgnaiReplay(request, runtime)

    def knows_macro(self, name: str) -> bool:
        return name in macros.NAMES


class AgnaiReplay(PlainReplay[Turn]):
    def __init__(self, request: ReplayRequest, runtime: Runtime) -> None:
        self._all_lore = [AgnaiLore(request, card, runtime) for card in request.cards]
        entries = (item for lore in self._all_lore for item in lore.entries)
        ranked = sorted(entries, key=lambda item: -item.priority)
        super().__init__(request, self._all_lore, ranked, generations(request))
        self._scanners = {
            lore.card.id: Scanner(lore, AgnaiChat(request, lore.card.name)) for lore in self._all_lore
        }
        self.turns = []
        for generation in self.generations:
            runtime.checkpoint()
            self.turns.append(self._scanners[generation.speaker.id].scan(generation))
        self.summaries = [self._summarise(turn) for turn in self.turns]

    def prompt(self, index: int) -> JsonObject:
        memory = "\n".join(item.text for item in self.turns[index].fired)
        return {"memory": memory} if memory else {}

    def blocks(self, index: int) -> list[Block]:
        card = partial(self._card_blocks, index, macros.expand_names)
        return [
            *card("system_prompt", "description", "personality", "scenario"),
            lore_block(self.prompt(index).get("memory", ""), "at {{memory}} in the prompt template"),
            *card("mes_example"),
            *history_blocks(self.request, self.generations[index]),
            *card("post_history_instructions"),
        ]

    def budget_needed(self) -> int:
        return super().budget_needed() + 1  # reaching the budget is already too much

    def overview(self) -> Overview:
        caveats = []
        for lore in self._all_lore:
            if len(names := [quoted(each.book.name) for each in lore.memory_books if each.book.enabled]) > 1:
                caveats.append(
                    f"Agnai takes one book besides the card’s. {listed(names)} are replayed as one book."
                )
            if lore.has_priorities_from_order and any(summary.cut for summary in self.summaries):
                caveats.append(
                    "The card is replayed as it is exported for Agnai, where order decides what is cut. "
                    "In another export, an entry without a priority of its own has 100."
                )
        return replace(super().overview(), caveats=tuple(dict.fromkeys(caveats)))

    def _explainer(self, turn: Turn) -> Explainer:
        return Explainer(turn)

    def _cost(self, item: ScanEntry, index: int) -> int:
        return self.turns[index].lore.cost(item)

    def _unmatched(self) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
        for lore in self._all_lore:
            found = self._scanners[lore.card.id].found
            keyed = (item for item in lore.entries if item.is_on and not item.is_constant)
            yield from ((item, keys_not_in(found, item)) for item in keyed)

    def _summarise(self, turn: Turn) -> TurnSummary:
        cut = len(turn.matches) - len(turn.fired)
        return self._summary(
            turn.generation,
            turn.fired,
            budget=turn.lore.budget,
            overflowed=bool(cut),
            fired=len(turn.fired),
            cut=cut,
        )
