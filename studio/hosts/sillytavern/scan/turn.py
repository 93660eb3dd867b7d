"""The record of one turn's scan."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import cached_property

from studio.hosts.sillytavern.scan.entries import LoadedEntry
from studio.hosts.sillytavern.scan.keys import Key
from studio.hosts.sillytavern.scan.scan_text import Feed, ScanText
from studio.hosts.sillytavern.scan.speaker_lore import SpeakerLore
from studio.hosts.sillytavern.scan.timers import Ends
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
    queue: list[LoadedEntry] = field(default_factory=list)  # as the groups left it
    earlier: int = 0  # the tokens charged for recursion text


@dataclass(slots=True)
class Turn:
    lore: SpeakerLore
    messages: int
    sticky: Ends
    cooling: Ends
    passes: list[Pass] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    verdicts: dict[LoadedEntry, Verdict] = field(default_factory=dict)
    fired: list[LoadedEntry] = field(default_factory=list)
    overflowed_at: LoadedEntry | None = None


class ScanTexts:
    """A turn's scan texts, each joined when first needed."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._texts: dict[tuple[float, tuple[str, ...], int], ScanText] = {}

    def of(self, rule: LoadedEntry, scan_pass: Pass) -> ScanText:
        return self._joined(rule, scan_pass, scan_pass.feeds)

    def for_marks(self, keys: Iterable[Key | None], rule: LoadedEntry, scan_pass: Pass) -> ScanText:
        """As much of the text as it takes to find the keys' matches in the chat."""
        needs_all = any(key and not key.is_settled_by_index for key in keys)
        return self._joined(rule, scan_pass, scan_pass.feeds if needs_all else 0)

    def for_key(self, key: Key, rule: LoadedEntry, scan_pass: Pass) -> ScanText:
        """As much of the text as it takes to find the key's first match."""
        text = self.for_marks([key], rule, scan_pass)
        if key.is_settled_by_index and scan_pass.feeds and not key.find(text):
            number, piece = self._first_fed.get(key, (scan_pass.feeds, []))
            if number < scan_pass.feeds:
                return ScanText(self._turn.lore.chat, 0, _depth(rule, scan_pass), {}, [piece])
        return text

    @cached_property
    def _first_fed(self) -> dict[Key, tuple[int, Feed]]:
        """For each key: the number of the first feed that holds it, and the entry there that does."""
        found: dict[Key, tuple[int, Feed]] = {}
        for number, feed in enumerate(self._turn.feeds):
            for rule, text in feed:
                for key in self._turn.lore.index.hits(text).keys:
                    found.setdefault(key, (number, [(rule, text)]))
        return found

    def _joined(self, rule: LoadedEntry, scan_pass: Pass, feeds: int) -> ScanText:
        depth = _depth(rule, scan_pass)
        shape = depth, rule.sources, feeds
        if shape not in self._texts:
            if len(self._texts) >= _MOST_TEXTS:
                self._texts.clear()
            turn, lore = self._turn, self._turn.lore
            sources = {name: lore.macros.card_texts[name] for name in rule.sources}
            self._texts[shape] = ScanText(lore.chat, turn.messages, depth, sources, turn.feeds[:feeds])
        return self._texts[shape]


def _depth(rule: LoadedEntry, scan_pass: Pass) -> float:
    return scan_pass.depth if rule.scan_depth is None else rule.scan_depth
