"""The record of one turn's scan."""

from collections.abc import Iterable, Mapping, Sequence, Set
from copy import copy
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from studio.hosts.sillytavern.generation.steps import Step
from studio.hosts.sillytavern.generation.timers import Ends
from studio.hosts.sillytavern.macros.cards import LABELS
from studio.hosts.sillytavern.scan.entries import ScanEntry
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import ChatText, Feed, ScanText, oldest_scanned
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.verdicts import Verdict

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


@dataclass(slots=True, kw_only=True)
class Turn:
    lore: SpeakerLore
    generation: Step
    chat: ChatText
    settled: int  # how many of the oldest messages read the same on every later turn
    card_texts: Mapping[str, str]
    injected: Sequence[tuple[str, str]]  # the further texts that are scanned, each after what it is called
    sticky: Ends
    cooling: Ends
    similar: Set[ScanEntry]  # matched by their vectors
    # The scan fills in the rest.
    passes: list[Pass] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    verdicts: dict[ScanEntry, Verdict] = field(default_factory=dict)
    fired: list[ScanEntry] = field(default_factory=list)
    overflowed_at: ScanEntry | None = None
    # What macros have made of the texts and keys that vary.
    texts: dict[ScanEntry, str] = field(default_factory=dict)
    keys: dict[ScanEntry, list[Key]] = field(default_factory=dict)
    secondary: dict[ScanEntry, list[Key | None]] = field(default_factory=dict)

    @property
    def messages(self) -> int:
        return self.generation.message_count

    def text_of(self, item: ScanEntry) -> str:
        return self.texts.get(item, item.text)

    def may_involve(self, item: ScanEntry) -> bool:
        """Returns False only if an entry that took no part would have stayed silent."""
        if not item.is_on:
            return False
        if item.unkeyed or item.varying_keys or not all(key.is_indexed for key in item.keys):
            return True
        depth = max(_depth(item, each) for each in self.passes)
        texts = [text for feed in self.feeds for _, text in feed]
        texts += [text for _, text in self.injected] + [self.card_texts[name] for name in item.sources]
        if depth > 0:
            texts += map(self.chat.__getitem__, range(oldest_scanned(self.messages, depth), self.messages))
        return not all(map(frozenset(item.keys).isdisjoint, map(self.lore.index.hits, texts)))

    def as_read(self, item: ScanEntry) -> ScanEntry:
        """Returns the entry, or a copy with the text and keys that it had on this turn."""
        if not (item.text_varies or item.varying_keys or item.varying_secondary):
            return item
        read = copy(item)
        read.text, read.keys = self.text_of(item), self.keys.get(item, item.keys)
        read.secondary = tuple(self.secondary.get(item, item.secondary))
        return read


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
                return ScanText(self._turn.chat, 0, _depth(item, scan_pass), (), [piece])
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
            turn = self._turn
            sources = [*((LABELS[name], turn.card_texts[name]) for name in item.sources), *turn.injected]
            self._texts[shape] = ScanText(turn.chat, turn.messages, depth, sources, turn.feeds[:feeds])
        return self._texts[shape]


def _depth(item: ScanEntry, scan_pass: Pass) -> float:
    return scan_pass.depth if item.scan_depth is None else item.scan_depth
