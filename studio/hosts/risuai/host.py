"""RisuAI as a host, and a whole chat replayed by its rules."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate

from studio.engine.host import Host
from studio.engine.landing import Landing
from studio.engine.plain_replay import PlainReplay, keys_not_in
from studio.engine.prompt_layout import Block, history_blocks, lore_block
from studio.engine.replay import Replay, UnmatchedKeys
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, TurnSummary
from studio.engine.runtime import Runtime
from studio.engine.scenario import ScenarioBook
from studio.engine.turns import Dice, generations
from studio.formats.risu.decorators import AFTER, BEFORE, KEEP, trimmed
from studio.formats.risu.given import SOURCE, source_data
from studio.formats.risu.unsupported import FEATURES
from studio.hosts.risuai import checks, macros
from studio.hosts.risuai.explainer import Explainer
from studio.hosts.risuai.keys import Key
from studio.hosts.risuai.loaded_lore import RisuLore, ScanEntry
from studio.hosts.risuai.placement import AT_DEPTH, END, LOREBOOK, Placed, landings, lay_out
from studio.hosts.risuai.scan import RisuChat, Scanner, Turn
from studio.hosts.risuai.scenario import read_scenario
from studio.hosts.risuai.settings import BUDGET, OWN_BUDGET, OWN_DEPTH, SETTINGS, books_for, settle
from studio.lore.card import Card
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import Tokenizer


class RisuAI(Host):
    name, label = "risuai", "RisuAI"
    features = FEATURES
    tiers = (Tier.CHARACTER, Tier.CHAT, Tier.GLOBAL)
    checks = checks
    settings = SETTINGS
    options = ("seed",)
    macro_names = macros.NAMES
    budget_help = "A number of tokens to use instead of RisuAI’s lore tokens, and of the character’s own."
    budget_settings = (BUDGET, OWN_BUDGET)
    depth_setting = OWN_DEPTH
    over_budget_note = "RisuAI counts the tokens before it expands macros."

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        return {SOURCE: needed} if (needed := source_data(record, is_in_card=is_in_card)) else {}

    def read_scenario(
        self, request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
    ) -> ReplayRequest:
        return read_scenario(request, books, settings)

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> RisuLore:
        return RisuLore(request, card, runtime)

    def budget(self, request: ReplayRequest) -> int:
        card = request.cards[0]
        return int(settle(books_for(request.books, card), card, request.profile).budget)

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay:
        return RisuReplay(request, tokenizer, runtime)

    def knows_macro(self, name: str) -> bool:
        """RisuAI has far more macros than are simulated. Only a comment is known to stay as written."""
        return not name.startswith("//")


class RisuReplay(PlainReplay[Turn]):
    def __init__(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> None:
        self._tokenizer = tokenizer
        self._counts: dict[str, int] = runtime.memo(f"counts/{tokenizer.name}")
        self._all_lore = [RisuLore(request, card, runtime) for card in request.cards]
        entries = (item for lore in self._all_lore for item in lore.entries)
        super().__init__(
            request, self._all_lore, sorted(entries, key=lambda item: -item.order), generations(request)
        )
        self._chats = {
            lore: RisuChat(self._messages, lore.character, request.persona.name) for lore in self._all_lore
        }
        self._spoken = [0, *accumulate(bool(trimmed(message.text)) for message in self._messages)]
        dice = Dice(request.profile.seed, request.roll)
        scanners = {
            lore.card.id: Scanner(lore, chat, dice, self._own_cost) for lore, chat in self._chats.items()
        }
        self.turns = []
        for generation in self.generations:
            runtime.checkpoint()
            self.turns.append(scanners[generation.speaker.id].scan(generation))
        self.summaries = [self._summarise(turn) for turn in self.turns]

    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        outcomes = super().outcomes(index)
        if not (held := {item.row for item, force in self.turns[index].forced.items() if force == KEEP}):
            return outcomes
        return [(row, Outcome.STICKY if each.fired and row in held else each) for row, each in outcomes]

    def prompt(self, index: int) -> dict[str, list[Placed]]:
        turn = self.turns[index]
        return lay_out(turn, self._chats[turn.lore], self._spoken[turn.generation.message_count])

    def landings(self, index: int) -> dict[int, Landing]:
        return landings(self.turns[index], self._chats[self.turns[index].lore])

    def blocks(self, index: int) -> list[Block]:
        turn, prompt = self.turns[index], self.prompt(index)

        def card(*names: str) -> Iterator[Block]:
            return self._card_blocks(
                index, lambda _, user, text: macros.expand(turn.lore.character, user, text), *names
            )

        def lore(part: str, where: str) -> Block:
            return lore_block([each["text"] for each in prompt.get(part, ())], where)

        in_chat = [
            (each["depth"], lore_block(each["text"], f"at depth {each['depth']:,}, as {each['role']}"))
            for each in prompt.get(AT_DEPTH, ())
        ]
        return [
            *card("system_prompt"),
            lore(BEFORE, "before the description"),
            *card("description", "personality", "scenario"),
            lore(AFTER, "after the description"),
            *card("persona"),
            lore(LOREBOOK, "in the template’s lorebook part"),
            *card("mes_example"),
            *history_blocks(self.request, turn.generation, in_chat),
            *card("post_history_instructions"),
            lore(END, "at the end"),
        ]

    def messages_searched(self, item: ScanEntry, index: int) -> int:
        return len(self.turns[index].window(item))

    def involves_chance(self) -> bool:
        items = (item for lore in self._all_lore for item in lore.entries)
        return any(chance < 100 for item in items for chance in item.rules.chances)

    def _explainer(self, turn: Turn) -> Explainer:
        return Explainer(turn, self._chats[turn.lore])

    def _explain(self, row: int, index: int, detail: Detail) -> Explanation:
        self.tokens_of(row, index)  # an entry is counted only once it is needed
        return super()._explain(row, index, detail)

    def _cost(self, item: ScanEntry, index: int) -> int:
        return self._own_cost(self.turns[index].source(item))

    def _own_cost(self, item: ScanEntry) -> int:
        if item.cost < 0:
            if item.text not in self._counts:
                self._counts[item.text] = self._tokenizer.count(item.text) if item.text else 0
            item.cost = self._counts[item.text]
        return item.cost

    def _unmatched(self) -> Iterator[tuple[ScanEntry, UnmatchedKeys]]:
        for lore, chat in self._chats.items():
            turns = [turn for turn in self.turns if turn.lore is lore]
            fed = {feeder.text for turn in turns for feeder in turn.feeders}
            known: dict[object, tuple[set[str], set[Key]]] = {}
            for item in (item for item in lore.entries if item.is_on and not item.is_constant):
                if (scan := (item.depth, item.excludes_recursion)) not in known:
                    texts = {chat.lines[line] for turn in turns for line in turn.window(item)}
                    texts |= set() if item.excludes_recursion else fed
                    known[scan] = texts, set().union(*map(lore.index.hits, texts))
                texts, found = known[scan]
                if item.uses_regex:
                    found = {key for key in item.all_keys if key.is_regex and any(map(key.is_in, texts))}
                yield item, keys_not_in(found, item)

    def _summarise(self, turn: Turn) -> TurnSummary:
        fired = turn.fired
        budget = int(turn.lore.settings.budget)
        return self._summary(
            turn.generation,
            fired,
            budget=budget,
            overflowed=bool(turn.cut),
            fired=len(fired),
            cut=len(turn.cut),
        )
