"""The record of one turn's scan, and the state that carries over to the next."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from studio.engine.turns import Generation
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import Feed, ScanText
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.verdicts import Verdict

Ends = dict[ScanEntry, float]  # the message count at which each running timer ends
# By an entry's identity: the row that started the timer, and its end. Rows are the same for every character.
Timers = dict[object, tuple[int, float]]


@dataclass
class ChatState:
    """All that one turn leaves for the next. A turn depends on nothing else but the request."""

    sticky: Timers = field(default_factory=dict)
    cooldown: Timers = field(default_factory=dict)

    def check_timers(self, messages: int, by_row: Mapping[int, ScanEntry]) -> tuple[Ends, Ends]:
        """Ends the timers that have run out, and returns the sticky and the cooling entries."""
        sticky: Ends = {}
        cooling: Ends = {}
        for identity, (row, end) in list(self.sticky.items()):
            item = by_row.get(row)
            if messages >= end:
                del self.sticky[identity]
                if item and item.cooldown:
                    cooling[item] = messages + item.cooldown
                    self.cooldown[identity] = row, cooling[item]
            elif item:
                sticky[item] = end
        for identity, (row, end) in list(self.cooldown.items()):
            if messages >= end:
                del self.cooldown[identity]
            elif item := by_row.get(row):
                cooling[item] = end
        return sticky, cooling

    def start_timers(self, messages: int, fired: Iterable[ScanEntry]) -> None:
        for item in fired:
            if item.sticky:
                self.sticky.setdefault(item.identity, (item.row, messages + item.sticky))
            if item.cooldown:
                self.cooldown.setdefault(item.identity, (item.row, messages + item.cooldown))


_MOST_TEXTS = 100  # a long chain has one for each of its passes


class PassKind(Enum):
    FIRST = auto()
    RECURSION = auto()
    DEEPER = auto()  # for minimum activations


@dataclass(slots=True)
class Pass:
    kind: PassKind
    depth: float  # for entries with none of their own
    feeds: int  # how many of the turn's recursion texts it scans
    queue: list[ScanEntry] = field(default_factory=list)  # as the groups left it
    earlier: int = 0  # the tokens charged for recursion text


@dataclass(slots=True)
class Turn:
    lore: SpeakerLore
    generation: Generation
    sticky: Ends
    cooling: Ends
    passes: list[Pass] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    verdicts: dict[ScanEntry, Verdict] = field(default_factory=dict)
    fired: list[ScanEntry] = field(default_factory=list)
    overflowed_at: ScanEntry | None = None

    @property
    def messages(self) -> int:
        return self.generation.message_count


class ScanTexts:
    """A turn's scan texts, each joined when first needed."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._texts: dict[tuple[float, tuple[str, ...], int], ScanText] = {}

    def of(self, item: ScanEntry, scan_pass: Pass) -> ScanText:
        return self._joined(item, scan_pass, scan_pass.feeds)

    def for_marks(self, keys: Iterable[Key | None], item: ScanEntry, scan_pass: Pass) -> ScanText:
        """Returns as much of the text as it takes to find the keys' matches in the chat."""
        needs_all = any(key and not key.is_settled_by_index for key in keys)
        return self._joined(item, scan_pass, scan_pass.feeds if needs_all else 0)

    def for_key(self, key: Key, item: ScanEntry, scan_pass: Pass) -> ScanText:
        """Returns as much of the text as it takes to find the key's first match."""
        text = self.for_marks([key], item, scan_pass)
        if key.is_settled_by_index and scan_pass.feeds and not key.find(text):
            number, piece = self._first_fed.get(key, (scan_pass.feeds, []))
            if number < scan_pass.feeds:
                return ScanText(self._turn.lore.chat, 0, _depth(item, scan_pass), {}, [piece])
        return text

    @cached_property
    def _first_fed(self) -> dict[Key, tuple[int, Feed]]:
        """Maps each key to the number of the first feed that holds it, and the entry there that does."""
        found: dict[Key, tuple[int, Feed]] = {}
        for number, feed in enumerate(self._turn.feeds):
            for item, text in feed:
                for key in self._turn.lore.index.hits(text):
                    found.setdefault(key, (number, [(item, text)]))
        return found

    def _joined(self, item: ScanEntry, scan_pass: Pass, feeds: int) -> ScanText:
        depth = _depth(item, scan_pass)
        shape = depth, item.sources, feeds
        if shape not in self._texts:
            if len(self._texts) >= _MOST_TEXTS:
                self._texts.clear()
            turn, lore = self._turn, self._turn.lore
            sources = {name: lore.macros.card_texts[name] for name in item.sources}
            self._texts[shape] = ScanText(lore.chat, turn.messages, depth, sources, turn.feeds[:feeds])
        return self._texts[shape]


def _depth(item: ScanEntry, scan_pass: Pass) -> float:
    return scan_pass.depth if item.scan_depth is None else item.scan_depth
