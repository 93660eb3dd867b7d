"""What a host must answer about a chat that it has replayed, and the views built from that."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from typing import Any, NamedTuple

from studio.common.errors import StudioError
from studio.engine.landing import Landing
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.near_misses import Miss
from studio.engine.prompt_layout import Block
from studio.engine.request import ReplayRequest
from studio.engine.results import Detail, Explanation, Outcome, Overview, TurnDetail, TurnSummary, Variable
from studio.engine.turns import Generation
from studio.lore.entry import Entry
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier


class UnmatchedKeys(NamedTuple):
    """The keys are given as they are written."""

    primary: tuple[str, ...] = ()
    secondary: tuple[str, ...] = ()


class Replay(ABC):
    """A subclass replays the chat when it is made, and puts verdicts into words only when asked."""

    summaries: Sequence[TurnSummary]

    def __init__(
        self,
        request: ReplayRequest,
        lores: Sequence[LoadedLore],
        ranked: Iterable[LoadedEntry],
        turns: Sequence[Generation],
    ) -> None:
        """There is a lore for each card. `ranked` has the entries of them all, in the host's rank order."""
        self.request, self.generations = request, turns
        self.rows: list[LoadedEntry] = []  # every entry once
        self._row_by_id: dict[str, int] = {}
        self._lores = {lore.card.id: lore for lore in lores}
        self._messages = request.visible_messages()
        for item in ranked:
            item.row = self._row_by_id.setdefault(item.entry.id, len(self.rows))
            if item.row == len(self.rows):
                self.rows.append(item)
        for lore in lores:
            lore.by_row = {item.row: item for item in lore.entries}
        self.ranked_rows: Sequence[int] = range(len(self.rows))
        self.replayed_turns: Sequence[int] = range(len(turns))  # the others are as in the replay before

    def after_edits(self, request: ReplayRequest, edited: Mapping[str, Entry]) -> "Replay | None":
        """Replays only the turns that edited entries can change, or returns None. Rows stay as they are."""
        return None

    @abstractmethod
    def outcomes(self, index: int) -> Iterable[tuple[int, Outcome]]:
        """Yields the row and outcome of each entry that was not silent on a turn, in any order."""

    @abstractmethod
    def fired(self, index: int) -> list[int]:
        """Returns the rows that fired, in firing order."""

    @abstractmethod
    def prompt(self, index: int) -> JsonObject:
        """Returns the inserted text, by its place in the prompt."""

    @abstractmethod
    def blocks(self, index: int) -> Iterable[Block]:
        """Lays out a turn's inserted text among the card's fields and the messages."""

    @abstractmethod
    def _explain(self, row: int, index: int, detail: Detail) -> Explanation:
        """Puts into words the verdict on an entry whose book applies on that turn."""

    @abstractmethod
    def _cost(self, item: Any, index: int) -> int:
        """Returns the tokens of one of the host's loaded entries on a turn."""

    @abstractmethod
    def _unmatched(self) -> Iterable[tuple[LoadedEntry, UnmatchedKeys]]:
        """Yields, for each card's keyed entries, the keys that match on none of that card's turns."""

    def describe(self, row: int, index: int, detail: Detail) -> Explanation:
        speaker, item = self.generations[index].speaker, self.rows[row]
        if row in self._lores[speaker.id].by_row:
            return self._explain(row, index, detail)
        miss = Miss("other-character", f"Its book does not apply when {speaker.name} replies")
        return miss.explanation(item, self._cost(item, index), item.key_problems())

    def row_of(self, entry_id: str) -> int | None:
        return self._row_by_id.get(entry_id)

    def lore_on(self, index: int) -> LoadedLore:
        return self._lores[self.generations[index].speaker.id]

    def tokens_of(self, row: int, index: int) -> int:
        return self._cost(self.lore_on(index).by_row[row], index)

    def key_problems(self) -> Mapping[str, tuple[str, ...]]:
        """Returns, by entry id, sentences on the regexes that were set aside."""
        lores = (lore for lore in self._lores.values() if lore.index.has_timed_out)
        return {
            item.entry.id: notes for lore in lores for item in lore.entries if (notes := item.key_problems())
        }

    def landings(self, index: int) -> dict[int, Landing]:
        """Returns the text and the place of each row that fired."""
        by_row = self.lore_on(index).by_row
        return {row: Landing(by_row[row].text) for row in self.fired(index)}

    def charged(self, index: int) -> list[int]:
        """Returns the fired rows that took their share of the budget before it ran out."""
        return self.fired(index)

    def budget_needed(self) -> int:
        """Guesses the smallest budget that would do. It is asked of a replay that cut nothing."""
        return max((summary.tokens for summary in self.summaries), default=0)

    def involves_chance(self) -> bool:
        """Returns False only if every seed would give this same replay."""
        return False

    def unmatched_keys(self) -> Mapping[int, UnmatchedKeys]:
        """Returns, by row, the keys that match in none of the text scanned for it on anyone's turn."""
        found: dict[int, UnmatchedKeys] = {}
        for item, missed in self._unmatched():
            pairs = zip(missed, found.get(item.row, missed), strict=True)
            found[item.row] = UnmatchedKeys(
                *(tuple(key for key in now if key in then) for now, then in pairs)
            )
        return found

    def overview(self) -> Overview:
        width = len(self.summaries)
        grid = bytearray(len(self.rows) * width)
        starts = {row: place * width for place, row in enumerate(self.ranked_rows)}
        for index in range(width):
            for row, outcome in self.outcomes(index):
                grid[starts[row] + index] = outcome
        return Overview(
            turns=tuple(self.summaries),
            entry_ids=tuple([self.rows[row].entry.id for row in self.ranked_rows]),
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
            blocks=tuple(self.blocks(index)),
            variables=tuple(self.variables(index)),
        )

    def variables(self, index: int) -> Iterable[Variable]:
        return ()

    def explain(self, entry_id: str, index: int) -> Explanation:
        self._require_turn(index)
        if entry_id not in self._row_by_id:
            raise StudioError("That entry is in none of the books of this replay.")
        return self.describe(self._row_by_id[entry_id], index, Detail.NOTES)

    def turns_json(self) -> Iterator[dict[str, Any]]:
        for index, summary in enumerate(self.summaries):
            yield {
                "messages": summary.messages,
                "trigger": summary.kind,
                "speaker": summary.speaker,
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
        } | ({} if explanation.similarity is None else {"similarity": round(explanation.similarity, 4)})

    def _listed(self, index: int) -> list[int]:
        outcomes = sorted(self.outcomes(index), key=lambda each: self._places[each[0]])
        cut = [row for row, outcome in outcomes if outcome is Outcome.CUT]
        blocked = [row for row, outcome in outcomes if outcome is Outcome.BLOCKED]
        return self.fired(index) + cut + blocked

    @cached_property
    def _places(self) -> dict[int, int]:
        return {row: place for place, row in enumerate(self.ranked_rows)}

    def _require_turn(self, index: int) -> None:
        if not 0 <= index < len(self.summaries):
            raise StudioError(f"There is no turn {index + 1}: the replay has {len(self.summaries)}.")

    def messages_searched(self, item: Any, index: int) -> int:
        """Counts the newest messages in which a turn looks for an entry's keys."""
        depth = self.lore_on(index).depth_for(item)
        return int(min(max(depth, 0), self.generations[index].message_count))

    def _summary(self, generation: Generation, counted: Iterable[LoadedEntry], **rest: Any) -> TurnSummary:
        by_tier: dict[Tier, int] = {}
        for item in counted:
            by_tier[item.tier] = by_tier.get(item.tier, 0) + self._cost(item, generation.index)
        return TurnSummary(
            messages=generation.message_count,
            last_message_id=self._messages[generation.message_count - 1].id,
            tokens=sum(by_tier.values()),
            tokens_by_tier=by_tier,
            kind=generation.kind,
            speaker=generation.speaker.name,
            **rest,
        )
