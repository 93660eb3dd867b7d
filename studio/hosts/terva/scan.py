"""One turn: the passes, and then the budget."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, islice
from typing import NamedTuple

from studio.common.english import quoted
from studio.engine.explanations import MOST_MARKS, MatchLocation
from studio.engine.loaded_lore import logic_holds
from studio.engine.results import Mark
from studio.engine.turns import Generation
from studio.formats.terva.golang import SPACES, trim, valid
from studio.hosts.terva.keys import JOINT, Key
from studio.hosts.terva.loaded_lore import ScanEntry, TervaLore
from studio.lore.chat import Message

MOST_PASSES = 100
SECONDARY = "secondary-keys"
CHAT_ONLY = "excluded-from-recursion"


class ChatText:
    """The messages that terva scans. One with no text is left out, and does not count toward depth."""

    def __init__(self, visible: Sequence[Message]) -> None:
        self.messages = visible
        self.lines: list[str] = []
        self.numbers: list[int] = []  # each line's place among the messages
        self.lines_before = [0]  # by count of messages
        for number, message in enumerate(visible):
            if line := trim(valid(message.text)):
                self.lines.append(line)
                self.numbers.append(number)
            self.lines_before.append(len(self.lines))

    def mark(self, line: int, start: int, end: int) -> Mark:
        message = self.messages[self.numbers[line]]
        indent = len(message.text) - len(message.text.lstrip(SPACES))
        return Mark(message.id, indent + start, indent + end)


@dataclass(slots=True)
class Turn:
    lore: TervaLore
    generation: Generation
    lines: int
    active: dict[ScanEntry, int] = field(default_factory=dict)  # in order, each with its pass, from 0
    blocked: dict[ScanEntry, tuple[str, int]] = field(default_factory=dict)  # the reason and the pass
    kept: list[ScanEntry] = field(default_factory=list)  # in budget order, as are the cut
    cut: list[ScanEntry] = field(default_factory=list)

    def feeders(self, before_pass: int) -> list[ScanEntry]:
        """Returns the entries whose text is scanned in a pass."""
        fired = self.active.items() if self.lore.settings.recursive else ()
        return [item for item, number in fired if number < before_pass and not item.prevents_recursion]

    def window(self, item: ScanEntry) -> range:
        """Returns the lines that are scanned for an entry, newest first."""
        return range(self.lines - 1, max(self.lines - item.depth, 0) - 1, -1)


class Scanned(NamedTuple):
    """The messages and entries in which one entry's keys were sought, on one pass."""

    chat: ChatText
    lines: Sequence[int]
    feeders: Sequence[ScanEntry]

    def locate(self, *keys: Key) -> MatchLocation | None:
        in_chat = ((key, self.chat.lines[line], line, None) for key in keys for line in self.lines)
        in_lore = ((key, feeder.text, 0, feeder) for feeder in self.feeders for key in keys)
        for key, text, line, feeder in chain(in_chat, in_lore):
            if span := next(key.spans_in(text), None):
                where = (
                    f"the text of {feeder.label}" if feeder else f"message {self.chat.numbers[line] + 1:,}"
                )
                return MatchLocation(quoted(key.text), f"in {where}", text, span, feeder, key.text)
        return None

    def marks(self, keys: Iterable[Key]) -> tuple[Mark, ...]:
        wanted = set(keys)
        return tuple(
            self.chat.mark(line, *span)
            for line in self.lines
            for span in sorted(
                {span for key in wanted for span in islice(key.spans_in(self.chat.lines[line]), MOST_MARKS)}
            )
        )


class Scanner:
    """Takes a chat's turns in order, and reads each message once."""

    def __init__(self, lore: TervaLore, chat: ChatText) -> None:
        self._lore, self._chat = lore, chat
        self._lines_read = 0
        self._last_said: dict[Key, int] = {}
        self._last_named: dict[int, int] = {}  # by entry: the last line with one of its primary keys
        self._fed: set[Key] = set()

    def scan(self, generation: Generation) -> Turn:
        turn = Turn(self._lore, generation, self._chat.lines_before[generation.message_count])
        self._read_up_to(turn.lines)
        self._run_passes(turn)
        _apply_budget(turn)
        return turn

    def _read_up_to(self, lines: int) -> None:
        entries, named = self._lore.entries, self._last_named
        for line in range(self._lines_read, lines):
            for key in self._lore.index.hits(self._chat.lines[line]):
                self._last_said[key] = line
                for rank in key.owners:
                    named[rank] = line
        self._lines_read = lines
        self._last_named = {rank: line for rank, line in named.items() if line >= lines - entries[rank].depth}

    def _run_passes(self, turn: Turn) -> None:
        lore = self._lore
        fed = self._fed = set()
        waiting = lore.unindexed.union(self._last_named)
        for number in range(MOST_PASSES):
            new = self._run_pass(turn, number, waiting)
            feeders = [item for item in new if not item.prevents_recursion]
            if not (lore.settings.recursive and feeders):
                return
            for item in feeders:
                for key in lore.index.hits(item.text) - fed:
                    fed.add(key)
                    waiting.update(key.owners)

    def _run_pass(self, turn: Turn, number: int, waiting: set[int]) -> list[ScanEntry]:
        """Leaves in `waiting` the entries that a later pass could still fire."""
        entries, unindexed = self._lore.entries, self._lore.unindexed
        new = []
        for rank in sorted(waiting):
            item = entries[rank]
            if item in turn.active:
                waiting.remove(rank)
            elif rank in unindexed and not any(self._matches(item.keys, item, turn, number)):
                continue
            elif number and item.excludes_recursion:
                turn.blocked.setdefault(item, (CHAT_ONLY, number))
            elif item.secondary and not logic_holds(
                item.logic, self._matches(item.secondary, item, turn, number)
            ):
                turn.blocked[item] = (SECONDARY, number)
            else:
                new.append(item)
                turn.active[item] = number
                turn.blocked.pop(item, None)
                waiting.remove(rank)
        return new

    def _matches(self, keys: Sequence[Key], item: ScanEntry, turn: Turn, number: int) -> list[bool]:
        if item.rank in self._lore.unindexed:
            text = scan_text(turn, self._chat, item, number)
            return [key.is_in(text) for key in keys]
        oldest = max(turn.lines - item.depth, 0)
        return [key in self._fed or self._last_said.get(key, -1) >= oldest for key in keys]


def scan_text(turn: Turn, chat: ChatText, item: ScanEntry, number: int) -> str:
    recent = JOINT.join(chat.lines[line] for line in turn.window(item))
    buffer = "".join(JOINT + feeder.text for feeder in turn.feeders(number))
    return recent + JOINT + buffer if buffer else recent


def keys_found(lore: TervaLore, turns: list[Turn], chat: ChatText) -> Iterator[tuple[ScanEntry, set[Key]]]:
    """Yields each keyed entry, with the keys in all that was scanned for it on these turns."""
    fed = {feeder.text for turn in turns for feeder in turn.feeders(MOST_PASSES - 1)}
    by_depth: dict[int, set[Key]] = {}
    for item in lore.keyed:
        if item.depth not in by_depth:
            texts = fed.union(chat.lines[line] for turn in turns for line in turn.window(item))
            by_depth[item.depth] = set().union(*map(lore.index.hits, texts))
        yield item, by_depth[item.depth]


def _apply_budget(turn: Turn) -> None:
    turn.kept = ranked = sorted(turn.active, key=lambda item: -item.parsed.order)
    budget, used = turn.lore.settings.budget, 0
    for count, item in enumerate(ranked if budget else ()):
        used += item.cost
        if count and used > budget:
            turn.kept, turn.cut = ranked[:count], ranked[count:]
            return
