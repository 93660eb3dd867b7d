"""One entry on one turn of a trial: what was said, what fired, and how the entry's keys stand to that."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any, NamedTuple

from studio.analysis.tuning.goals import Values
from studio.analysis.tuning.trials import Bench, Trial
from studio.common.english import quoted
from studio.common.word_frequency import commonness
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry
from studio.engine.results import Outcome
from studio.lore import fields
from studio.lore.features import Feature
from studio.lore.field import Field

# What a change costs. The search takes the cheapest that does the job.
REPAIR = 0.5  # it undoes what can hardly have been meant
SMALL, MEDIUM, LARGE = 1.5, 3.0, 4.5
BY_HAND = 9.0  # it overrules the author, so only a remedy offers it


class Move(NamedTuple):
    cost: float
    title: str
    reason: str
    values: Values


class Chats:
    """What holds for all the cases, whatever is changed."""

    def __init__(self, bench: Bench) -> None:
        self.namings = bench.namings
        self.messages = [case.request.visible_messages() for case in bench.cases]
        self._entries = bench.entries
        self._books: dict[str, list[tuple[str, float]]] = {}

    def book_of(self, item: LoadedEntry) -> list[tuple[str, float]]:
        """Returns the ids and first orders of its book's entries, from top to bottom."""
        if (book_id := item.entry.book_id) not in self._books:
            entries = (self._entries[each.id] for each in item.lorebook.entries_in_tree_order())
            self._books[book_id] = [(each.id, float(each.get(fields.ORDER))) for each in entries]
        return self._books[book_id]

    @cached_property
    def all_said(self) -> str:
        return "\n".join({each.text: 0 for chat in self.messages for each in chat}).casefold()


class Scene:
    def __init__(self, chats: Chats, trial: Trial, case: int, turn: int, entry_id: str) -> None:
        self.chats, self.trial, self.case, self.turn = chats, trial, case, turn
        self.replay, self.naming = trial.on(case).replay, chats.namings[case]
        self.lore, self.count = self.replay.lore_on(turn), self.replay.generations[turn].message_count
        self.entry, self.row = trial.entry(entry_id), self.replay.row_of(entry_id) or 0
        self.item: LoadedEntry = self.lore.by_row[self.row]
        self.name, self.get = quoted(self.entry.label), self.entry.get

    def of(self, item: LoadedEntry) -> "Scene":
        return Scene(self.chats, self.trial, self.case, self.turn, item.entry.id)

    def has(self, feature: Feature) -> bool:
        return feature in self.item.features

    def move(self, cost: float, title: str, reason: str, *changes: tuple[Field[Any], object]) -> Move:
        return Move(cost, title, reason, {self.entry.id: {field.name: value for field, value in changes}})

    @property
    def outcome(self) -> Outcome:
        return dict(self.replay.outcomes(self.turn)).get(self.row, Outcome.SILENT)

    @cached_property
    def reach(self) -> int:
        """Counts the newest messages that are searched for it."""
        return self.replay.messages_searched(self.item, self.turn)

    def said(self, depth: int | None = None) -> list[str]:
        """Returns the messages that are searched for it, or so many, the newest first."""
        start = max(self.count - (self.reach if depth is None else depth), 0)
        return [each.text for each in self.chats.messages[self.case][start : self.count]][::-1]

    @cached_property
    def others(self) -> list[LoadedEntry]:
        """Returns the other entries that fire, in firing order."""
        return [self.lore.by_row[row] for row in self.replay.fired(self.turn) if row != self.row]

    @cached_property
    def feeders(self) -> list[LoadedEntry]:
        return [each for each in self.others if self.lore.is_recursive and not each.prevents_recursion]

    @cached_property
    def scanned(self) -> list[str]:
        return [*self.said(), *(each.text for each in self.feeders)]

    def holds(self, text: str, key: LoadedKey) -> bool:
        return self.lore.holds(text, key, self.lore.text_before)

    def matches(self, keys: Iterable[LoadedKey | None], texts: list[str]) -> Iterator[tuple[LoadedKey, str]]:
        """Yields each key that matches, with the first text that holds it."""
        for key in dict.fromkeys(filter(None, keys)):
            if (text := next((each for each in texts if self.holds(each, key)), None)) is not None:
                yield key, text

    def written(self, key: LoadedKey, among: Field[list[str]] = fields.KEYS) -> str | None:
        """Returns a loaded key as the entry spells it, or None if a macro made it."""
        return next((each for each in self.get(among) if each.strip() == key.text.strip()), None)

    def commonness(self, word: str) -> float:
        return commonness(word, self.naming.language)

    @cached_property
    def own_words(self) -> str:
        return f"{self.get(fields.TITLE)}\n{self.get(fields.CONTENT)}"

    def is_unheard_of(self, key: str) -> bool:
        """Tells whether a key is in no chat, and not in the entry's own title or text either."""
        return key.casefold() not in self.chats.all_said and key.casefold() not in self.own_words.casefold()
