"""SillyTavern as a host."""

from studio.engine.host import Host
from studio.engine.replay import Replay
from studio.engine.request import ReplayRequest
from studio.engine.runtime import Runtime
from studio.formats.books.world_info import AS_STORED, as_stored
from studio.formats.sillytavern.chat_file import GROUP, METADATA, for_replay
from studio.formats.sillytavern.generation_settings import GENERATION_SETTINGS
from studio.formats.sillytavern.scan_settings import BUDGET_CAP, BUDGET_PERCENT, DEPTH, SCAN_SETTINGS
from studio.hosts.sillytavern import checks
from studio.hosts.sillytavern.generation.generator import Generator
from studio.hosts.sillytavern.generation.scripts import Script
from studio.hosts.sillytavern.macros import names
from studio.hosts.sillytavern.macros.expansion import Macros, Outline
from studio.hosts.sillytavern.replay import SillyTavernReplay
from studio.hosts.sillytavern.scan.entries import FEATURES
from studio.hosts.sillytavern.scan.ranking import TIERS
from studio.hosts.sillytavern.scan.settings import budget_of
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.sillytavern.setup import Setup
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.record import JsonObject, Record
from studio.tokens.tokenizer import Tokenizer


class SillyTavern(Host):
    name = "sillytavern"
    label = "SillyTavern"
    features = FEATURES
    tiers = TIERS
    checks = checks
    settings = SCAN_SETTINGS
    more_settings = GENERATION_SETTINGS
    macro_names = names.SPELLED
    options = ("context", "seed", "trigger")
    budget_help = "A number of tokens to use instead of the percentage and the cap."
    budget_settings = (BUDGET_PERCENT, BUDGET_CAP)
    depth_setting = DEPTH
    over_budget_note = (
        "it does not count entries from earlier passes that fire no others, "
        "and never cuts entries that ignore the budget."
    )

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        if isinstance(record, Entry) and (record.get(fields.STICKY) or record.get(fields.COOLDOWN)):
            return {AS_STORED: as_stored(record)}
        if isinstance(record, Chat):
            return {key: value for key, value in record.carried.items() if key in (METADATA, GROUP)}
        return for_replay(record.carried) if isinstance(record, Message) else {}

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> SpeakerLore:
        return SpeakerLore(Setup(request), card, runtime)

    def budget(self, request: ReplayRequest) -> int:
        return budget_of(request.profile)

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay:
        setup = Setup(request)
        counter = TokenCounter(tokenizer, runtime, is_chat_completion=setup.is_chat_completion)
        return SillyTavernReplay(request, Generator(setup, counter, runtime))

    def try_script(
        self, script: JsonObject, text: str, request: ReplayRequest, runtime: Runtime
    ) -> tuple[str, str]:
        loaded = Script(script, Macros(Setup(request), request.cards[0]), runtime)
        return loaded.run(text, Outline()), loaded.problem

    def knows_macro(self, name: str) -> bool:
        return names.is_known(name)

    def nearest_macro(self, name: str) -> str:
        return names.nearest(name)
