"""The record of one turn's scan."""

from dataclasses import dataclass, field
from enum import Enum, auto

from studio.activation.sillytavern.cast import Cast
from studio.activation.sillytavern.rules import Rule
from studio.activation.sillytavern.scan_text import Feed, ScanText
from studio.activation.sillytavern.timers import Ends
from studio.activation.sillytavern.verdicts import Verdict


class PassKind(Enum):
    FIRST = auto()
    RECURSION = auto()
    DEEPER = auto()  # for minimum activations


@dataclass(slots=True)
class Pass:
    kind: PassKind
    depth: float  # for entries with none of their own
    feeds: int  # how many of the turn's recursion texts it scans
    queue: list[Rule] = field(default_factory=list)  # as the groups left it
    earlier: int = 0  # the tokens charged for recursion text


@dataclass(slots=True)
class Turn:
    cast: Cast
    messages: int
    sticky: Ends
    cooling: Ends
    passes: list[Pass] = field(default_factory=list)
    feeds: list[Feed] = field(default_factory=list)
    verdicts: dict[Rule, Verdict] = field(default_factory=dict)
    fired: list[Rule] = field(default_factory=list)
    overflowed_at: Rule | None = None


class ScanTexts:
    """A turn's scan texts, each joined when first needed."""

    def __init__(self, turn: Turn) -> None:
        self._turn = turn
        self._texts: dict[tuple[float, tuple[str, ...], int], ScanText] = {}

    def of(self, rule: Rule, scan_pass: Pass) -> ScanText:
        depth = scan_pass.depth if rule.scan_depth is None else rule.scan_depth
        shape = depth, rule.sources, scan_pass.feeds
        if shape not in self._texts:
            turn, cast = self._turn, self._turn.cast
            sources = {name: cast.macros.card_texts[name] for name in rule.sources}
            self._texts[shape] = ScanText(
                cast.chat, turn.messages, depth, sources, turn.feeds[: scan_pass.feeds]
            )
        return self._texts[shape]
