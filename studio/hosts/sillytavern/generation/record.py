"""What a speaker brings to a generation, and what is kept of each one."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from studio.engine.results import TurnSummary
from studio.engine.runtime import Runtime
from studio.hosts.sillytavern.generation.injections import Injection
from studio.hosts.sillytavern.generation.messages import PromptTexts, StoredChat
from studio.hosts.sillytavern.generation.scripts import Scripts
from studio.hosts.sillytavern.generation.timers import Timers
from studio.hosts.sillytavern.generation.vectors import VectorSearch
from studio.hosts.sillytavern.macros.moment import Moment
from studio.hosts.sillytavern.macros.usage import preset_texts
from studio.hosts.sillytavern.macros.variables import Variables
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.turn import Turn


class Speaker:
    def __init__(
        self, lore: SpeakerLore, chat: StoredChat, missing_vectors: dict[str, None], runtime: Runtime
    ) -> None:
        self.lore, self.macros, self.chat = lore, lore.macros, chat
        self.scripts = Scripts(self.macros, runtime)
        self.texts = PromptTexts(chat, self.macros, self.scripts, lore.settings.include_names)
        self.vectors = VectorSearch(lore.entries, self.macros, missing_vectors)
        cards = (self.macros.card_outlines[name] for name in ("persona", "personality", "scenario"))
        self.preset_writes = any(map(self.macros.writes, preset_texts(self.macros))) or any(
            each.writes for each in cards
        )
        self.rewritten: set[ScanEntry] = set()  # the entries that its scripts have been tried on


class State(NamedTuple):
    """All that one generation leaves for the next. Whoever changes a part copies it first."""

    timers: Timers
    variables: Variables
    outlets: Mapping[str, Sequence[str]]  # those that a preview has just left


@dataclass(slots=True, kw_only=True)
class Generated:
    """The prompt is not kept. It is made again from `after_scan` for whoever asks."""

    speaker: Speaker
    turn: Turn
    injections: Sequence[Injection]
    is_note_due: bool
    scores: Sequence[float]
    after_scan: Moment
    before: State
    after: State
    summary: TurnSummary | None = None
    sent: str | None = None
    received: str | None = None
