"""What a host must answer about a chat that it has replayed, and the views built from that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from studio.common.errors import StudioError
from studio.engine.results import Detail, Explanation, Outcome, Overview, TurnDetail, TurnSummary
from studio.lore.entry import Entry
from studio.lore.record import JsonObject


class Row(NamedTuple):
    entry: Entry
    name: str  # what the host calls it, such as `book.uid`


class UnmatchedKeys(NamedTuple):
    """As they are written."""

    primary: tuple[str, ...] = ()
    secondary: tuple[str, ...] = ()


class Replay(ABC):
    """A subclass replays the chat when it is made, and puts verdicts into words only when asked."""

    rows: Sequence[Row]  # every entry, in the host's rank order
    summaries: Sequence[TurnSummary]

    @abstractmethod
    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        """The row and outcome of each entry that came into play on a turn, in rank order."""

    @abstractmethod
    def fired(self, index: int) -> list[int]:
        """Rows, in firing order."""

    @abstractmethod
    def prompt(self, index: int) -> JsonObject:
        """The inserted text."""

    @abstractmethod
    def describe(self, row: int, index: int, detail: Detail) -> Explanation:
        """Any row's verdict."""

    @abstractmethod
    def key_problems(self) -> Mapping[str, tuple[str, ...]]:
        """By entry id: sentences on regexes that were set aside."""

    def tokens_of(self, row: int, index: int) -> int:
        """What a row that fired cost. Reports ask this often, so a host may want a quicker way."""
        return self.describe(row, index, Detail.SENTENCE).tokens

    def charged(self, index: int) -> list[int]:
        """The fired rows that took their share of the budget before it ran out."""
        return self.fired(index)

    def budget_needed(self) -> int:
        """A guess at the smallest budget that would do, asked of a replay that cut nothing."""
        return max((summary.tokens for summary in self.summaries), default=0)

    def involves_chance(self) -> bool:
        """False only if every seed would give this same replay."""
        return False

    def unmatched_keys(self) -> Mapping[int, UnmatchedKeys] | None:
        """By row: the keys that match in none of the text scanned for it. None if the host cannot tell."""
        return None

    def overview(self) -> Overview:
        width = len(self.summaries)
        grid = bytearray(len(self.rows) * width)
        for index in range(width):
            for row, outcome in self.outcomes(index):
                grid[row * width + index] = outcome
        return Overview(
            turns=tuple(self.summaries),
            entry_ids=tuple(row.entry.id for row in self.rows),
            grid=bytes(grid),
            key_problems=self.key_problems(),
        )

    def turn(self, index: int) -> TurnDetail:
        self._require_turn(index)
        return TurnDetail(
            index=index,
            summary=self.summaries[index],
            explanations=tuple(self.describe(row, index, Detail.MARKS) for row in self._listed(index)),
            prompt=self.prompt(index),
        )

    def explain(self, entry_id: str, index: int) -> Explanation:
        self._require_turn(index)
        if entry_id not in self._row_by_id:
            raise StudioError("That entry is in none of the books of this replay.")
        return self.describe(self._row_by_id[entry_id], index, Detail.NOTES)

    def turns_json(self) -> Iterator[dict[str, Any]]:
        for index, summary in enumerate(self.summaries):
            yield {
                "messages": summary.messages,
                "fired": [self.rows[row].name for row in self.fired(index)],
                "overflowed": summary.overflowed,
                "prompt": self.prompt(index),
                "tokens": summary.tokens,
                "budget": summary.budget,
                "verdicts": [self._verdict_json(row, index) for row in self._listed(index)],
            }

    def _verdict_json(self, row: int, index: int) -> dict[str, Any]:
        explanation = self.describe(row, index, Detail.SENTENCE)
        return {
            "entry": self.rows[row].name,
            "title": self.rows[row].entry.label,
            "outcome": explanation.outcome.json_name,
            "reason": explanation.reason,
            "why": explanation.sentence,
            "tokens": explanation.tokens,
        }

    def _listed(self, index: int) -> list[int]:
        outcomes = list(self.outcomes(index))
        cut = [row for row, outcome in outcomes if outcome is Outcome.CUT]
        blocked = [row for row, outcome in outcomes if outcome is Outcome.BLOCKED]
        return self.fired(index) + cut + blocked

    def _require_turn(self, index: int) -> None:
        if not 0 <= index < len(self.summaries):
            raise StudioError(f"There is no turn {index + 1}: the replay has {len(self.summaries)}.")

    @cached_property
    def _row_by_id(self) -> dict[str, int]:
        return {row.entry.id: number for number, row in enumerate(self.rows)}
