"""One turn: the passes, and then the budget."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from heapq import heappop, heappush
from itertools import chain
from typing import NamedTuple

from studio.engine.chat_text import ChatText
from studio.engine.keys import Span
from studio.engine.turns import Dice, Generation
from studio.formats.risu.decorators import ACTIVATE, DELAY, DONT_ACTIVATE, EVERY, KEEP, Test
from studio.hosts.risuai.keys import Key
from studio.hosts.risuai.loaded_lore import RisuLore, ScanEntry
from studio.hosts.risuai.macros import expand
from studio.lore.chat import Message

CHANCE, CHILD, TEST = "probability", "child", "test"


class RisuChat(ChatText):
    """The messages but the greeting, with their macros expanded."""

    def __init__(self, visible: Sequence[Message], character: str, user: str) -> None:
        self._names = character, user
        self.greeting = visible[0] if visible and not visible[0].is_user else None
        super().__init__(visible)

    def line_of(self, message: Message) -> str | None:
        return None if message is self.greeting else self.expanded(message.text)

    def expanded(self, text: str) -> str:
        return expand(*self._names, text)

    def in_message(self, message: Message, span: Span) -> Span:
        if (line := self.expanded(message.text)) == message.text:
            return span
        words = line[span[0] : span[1]]
        start = -1
        for _ in range(line.count(words, 0, span[1])):
            start = max(message.text.find(words, start + 1), start)
        return (0, 0) if start < 0 else (start, start + len(words))


class Stop(NamedTuple):
    """What held back an entry that came into play."""

    cause: str  # a decorator's name, or CHILD or TEST
    number: float = 0  # the decorator's, or the test's place among the entry's
    fed: int = 0  # how many recursion texts there were


@dataclass(slots=True)
class Turn:
    lore: RisuLore
    generation: Generation
    lines: int
    matched: dict[ScanEntry, int] = field(default_factory=dict)  # each with the recursion texts before it
    forced: dict[ScanEntry, str] = field(default_factory=dict)  # by this decorator
    borrowed: dict[ScanEntry, ScanEntry] = field(default_factory=dict)  # whose content a child has taken
    feeders: list[ScanEntry] = field(default_factory=list)  # those whose own text was added, in order
    blocked: dict[ScanEntry, Stop] = field(default_factory=dict)
    ranked: list[ScanEntry] = field(default_factory=list)  # the matches, in budget order
    cut: list[ScanEntry] = field(default_factory=list)
    placed: list[ScanEntry] = field(default_factory=list)  # the highest order first
    injected: list[ScanEntry] = field(default_factory=list)

    @property
    def fired(self) -> list[ScanEntry]:
        return self.placed[::-1] + self.injected

    def source(self, item: ScanEntry) -> ScanEntry:
        return self.borrowed.get(item, item)

    def window(self, item: ScanEntry) -> range:
        """Returns the lines that are scanned for an entry, oldest first."""
        return range(_window_start(self.lines, item.depth), self.lines)


def _window_start(lines: int, depth: float) -> int:
    """A depth above the count of messages wraps around, as a negative index does."""
    if depth >= 2 * lines:
        return 0
    start = int(lines - max(depth, 0))
    return start + lines if start < 0 else start


class Scanner:
    """Takes a chat's turns in order, and reads each message once."""

    def __init__(self, lore: RisuLore, chat: RisuChat, dice: Dice, cost: Callable[[ScanEntry], int]) -> None:
        self._lore, self.chat, self._dice, self._cost = lore, chat, dice, cost
        self._lines_read = 0
        self._last_said: dict[Key, int] = {}
        self._last_named: dict[int, int] = {}  # by entry: the last line with one of its primary keys
        self._marks: set[object] = set()
        self._fed: set[Key] = set()
        self._pass = 0

    def scan(self, generation: Generation) -> Turn:
        turn = Turn(self._lore, generation, self.chat.lines_before[generation.message_count])
        self._read_up_to(turn.lines)
        self._fed, self._pass = set(), 0
        woken = {*self._last_named, *self._lore.always_tried}
        waiting = sorted(woken)
        while True:
            before = len(turn.feeders)
            waiting = self._run_pass(turn, waiting, woken)
            if len(turn.feeders) == before:
                break
            self._pass += 1
        self._apply_budget(turn)
        return turn

    def _read_up_to(self, lines: int) -> None:
        entries, named = self._lore.entries, self._last_named
        for line in range(self._lines_read, lines):
            for key in self._lore.index.hits(self.chat.lines[line]):
                self._last_said[key] = line
                for rank in key.wakes:
                    named[rank] = line
        self._lines_read = lines
        self._last_named = {
            rank: line for rank, line in named.items() if line + 1 > lines - entries[rank].depth
        }

    def _run_pass(self, turn: Turn, waiting: list[int], woken: set[int]) -> list[int]:
        """Returns the ranks for the next pass. A text wakes the rows below it in this one."""
        entries, hits, fed, later = self._lore.entries, self._lore.index.hits, self._fed, []
        while waiting:
            item = entries[rank := heappop(waiting)]
            if not self._matches(item, turn):
                later.append(rank)
                continue
            source = turn.source(item) if item.is_child else item
            turn.matched[item] = len(turn.feeders)
            turn.blocked.pop(item, None)
            self._marks.add(item.mark if item.row_id else source.mark)
            if source.feeds:
                turn.feeders.append(source)
                for key in hits(source.text) - fed:
                    fed.add(key)
                    for other in key.wakes:
                        if other not in woken:
                            woken.add(other)
                            if other > rank:
                                heappush(waiting, other)
                            else:
                                later.append(other)
        return sorted(later)

    def _matches(self, item: ScanEntry, turn: Turn) -> bool:
        source, stop = item, None
        if item.is_child:
            if item.parent and item.parent not in turn.matched:
                turn.borrowed[item] = turn.source(item.parent)
            else:
                stop = Stop(CHILD)
            source = turn.source(item)
        rules = source.rules
        force = self._force(item, source) if rules.forces else ""
        if force in (ACTIVATE, KEEP):
            turn.forced[item] = force
            return True
        needs_keys = not item.is_always_active and source is item
        if needs_keys and not self._holds(item.keys, item, turn):
            return False
        if force:
            stop = Stop(force)
        elif rules.bars or rules.chances:
            stop = stop or self._bar(item, source, turn)
        if needs_keys and item.tests and not stop:
            stop = self._failed_test(item, turn)
        if stop:
            turn.blocked[item] = stop._replace(fed=len(turn.feeders))
        return stop is None

    def _force(self, item: ScanEntry, source: ScanEntry) -> str:
        is_marked = (item.mark if item.row_id else source.mark) in self._marks
        acting = (
            name for name in reversed(source.rules.forces) if is_marked or name in (ACTIVATE, DONT_ACTIVATE)
        )
        return next(acting, "")

    def _bar(self, item: ScanEntry, source: ScanEntry, turn: Turn) -> Stop | None:
        length = turn.lines + 1
        for name, number in source.rules.bars:
            if name == DELAY:
                passes = length >= number
            else:
                passes = (
                    bool(number) and not length % number if name == EVERY else number == self._lore.greeting
                )
            if not passes:
                return Stop(name, number)
        for at, chance in enumerate(source.rules.chances):
            if (
                self._dice.draw(turn.generation.message_count, f"{item.name}/{at}/{self._pass}") * 100
                > chance
            ):
                return Stop(CHANCE, chance)
        return None

    def _failed_test(self, item: ScanEntry, turn: Turn) -> Stop | None:
        for at, (test, keys) in enumerate(item.tests):
            if test is Test.EXCLUDED_TOGETHER and not item.uses_regex:
                holds = all(self._lore.index.hits(text).issuperset(keys) for text in self._texts(item, turn))
            else:
                holds = self._holds(keys, item, turn)
            if holds is not (test is Test.NEEDED):
                return Stop(TEST, at)
        return None

    def _holds(self, keys: Sequence[Key], item: ScanEntry, turn: Turn) -> bool:
        if item.uses_regex:
            return self._lore.index.first_regex_match(keys, self._texts(item, turn)) is not None
        if not item.excludes_recursion and not self._fed.isdisjoint(keys):
            return True
        start, said = _window_start(turn.lines, item.depth), self._last_said
        return any(said.get(key, -1) >= start for key in keys)

    def _texts(self, item: ScanEntry, turn: Turn) -> "chain[str]":
        feeders = () if item.excludes_recursion else turn.feeders
        return chain((self.chat.lines[line] for line in turn.window(item)), (each.text for each in feeders))

    def _apply_budget(self, turn: Turn) -> None:
        source = turn.source

        def priority(item: ScanEntry) -> float:
            own = source(item).rules.priority
            return item.order if own is None else own

        turn.ranked = sorted(turn.matched, key=priority, reverse=True)
        left, kept = self._lore.settings.budget, []
        for item in turn.ranked:
            if (cost := self._cost(source(item))) <= left:
                left -= cost
                kept.append(item)
            else:
                turn.cut.append(item)
        for item in sorted(kept, key=lambda item: -item.order):
            injection = source(item).rules.injection
            (turn.injected if injection and injection.is_into_lore else turn.placed).append(item)
