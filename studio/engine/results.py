"""What a replay shows: small values that cross from the worker process to a front."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from enum import IntEnum

from studio.engine.prompt_layout import Block
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier

MOST_RELATED = 20  # of one kind, in one explanation


class Detail(IntEnum):
    """How much of an explanation is wanted. Each includes those before it."""

    SENTENCE = 0
    MARKS = 1  # and the related entries
    NOTES = 2  # these can take a look at the whole turn, so they are for one entry at a time


class Outcome(IntEnum):
    SILENT = 0  # neither its keys nor its rules came into play
    FIRED = 1
    STICKY = 2  # fired because its sticky timer runs
    CUT = 3  # would have fired, but for the budget
    BLOCKED = 4  # stopped by a secondary key, timer, filter, group or roll

    @property
    def fired(self) -> bool:
        return self in (Outcome.FIRED, Outcome.STICKY)

    @property
    def json_name(self) -> str:
        return "held" if self is Outcome.STICKY else self.name.lower()


@dataclass(frozen=True, slots=True)
class Mark:
    """Where a key matched, in code points of `Message.text`."""

    message_id: str
    start: int
    end: int


@dataclass(frozen=True, slots=True, kw_only=True)
class Explanation:
    """One entry's verdict on one turn, in words."""

    entry_id: str
    outcome: Outcome
    reason: str  # stable and kebab-case
    sentence: str
    tokens: int  # of its text alone
    marks: tuple[Mark, ...] = ()
    related: tuple[str, ...] = ()  # ids of the entries that it came through, or lost to
    notes: tuple[str, ...] = ()  # further evidence: quirks, near misses, what is not simulated
    similarity: float | None = None  # to the newest messages, where vectors were compared
    key: str | None = None  # the primary key that brought it into play, as loaded, which may be empty
    feeder_id: str = ""  # the entry in whose text that key matched, if it was in one


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnSummary:
    messages: int  # how many visible messages came before the reply
    last_message_id: str
    tokens: int  # of the fired entries' texts
    tokens_by_tier: Mapping[Tier, int]
    budget: int
    overflowed: bool
    fired: int
    cut: int
    is_limited: bool = True  # if not, the budget is 0
    # Constant entries in a cached prefix. They are outside `tokens` and `budget`.
    prefix_tokens: int = 0
    kind: str = "normal"  # of generation; several turns can follow the same message
    speaker: str = ""

    @property
    def limit(self) -> int | None:
        return self.budget if self.is_limited else None


@dataclass(frozen=True, slots=True, kw_only=True)
class Variable:
    """A variable's value after a turn."""

    name: str
    is_global: bool
    value: str
    writer: str  # what wrote it last, such as an entry's label or "the author’s note"; empty if nothing has
    entry_id: str = ""  # the writer's, if that is an entry
    turn: int | None = None  # the index of the turn on which it was written


@dataclass(frozen=True, slots=True, kw_only=True)
class TurnDetail:
    index: int
    summary: TurnSummary
    explanations: tuple[Explanation, ...]  # fired in firing order, then cut, then blocked; with no notes
    prompt: JsonObject  # the inserted text, as `simulate --json` prints it
    blocks: tuple[Block, ...] = ()  # the whole prompt
    variables: tuple[Variable, ...] = ()


@dataclass(frozen=True, kw_only=True)
class Overview:
    turns: tuple[TurnSummary, ...]
    entry_ids: tuple[str, ...]  # every entry of the replay, in the host's rank order
    grid: bytes  # an Outcome per entry and turn; one row of len(turns) per entry
    key_problems: Mapping[str, tuple[str, ...]]  # by entry id: sentences on regexes that were set aside
    # Sentences on what cannot be predicted, and on scripts, macros and files that failed.
    caveats: tuple[str, ...] = ()
    missing_vectors: tuple[str, ...] = ()  # the texts to embed before the request is replayed again
    similarities: Mapping[str, tuple[float | None, ...]] = field(default_factory=dict)  # by entry id and turn

    def outcomes(self, row: int) -> bytes:
        return self.grid[row * len(self.turns) : (row + 1) * len(self.turns)]
