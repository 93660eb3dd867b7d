"""One turn: the passes, and then the budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from studio.engine.chat_text import ChatText
from studio.engine.keys import Span
from studio.engine.loaded_lore import logic_holds
from studio.engine.turns import Generation
from studio.formats.terva.golang import SPACES, trim, valid
from studio.hosts.terva.keys import JOINT, Key
from studio.hosts.terva.loaded_lore import ScanEntry, TervaLore
from studio.lore.chat import Message

MOST_PASSES = 100
SECONDARY = "secondary-keys"
CHAT_ONLY = "excluded-from-recursion"


class TervaChat(ChatText):
    def line_of(self, message: Message) -> str | None:
        return trim(valid(message.text)) or None

    def in_message(self, message: Message, span: Span) -> Span:
        indent = len(message.text) - len(message.text.lstrip(SPACES))
        return indent + span[0], indent + span[1]


@dataclass(slots=True)
class Turn:
    lore: TervaLore
    generation: Generation
    lines: int
    active: dict[ScanEntry, int] = field(default_factory=dict)  # in order, each with its pass, from 0
    blocked: dict[ScanEntry, tuple[str, int]] = field(default_factory=dict)  # the reason and the pass
    kept: list[ScanEntry] = field(default_factory=list)  # in budget order, as are the cut
    cut: list[ScanEntry] = field(default_factory=list)

    @property
    def fired(self) -> list[ScanEntry]:
        return [*self.lore.constants, *self.kept]

    def feeders(self, before_pass: int) -> list[ScanEntry]:
        """Returns the entries whose text is scanned in a pass."""
        fired = self.active.items() if self.lore.settings.recursive else ()
        return [item for item, number in fired if number < before_pass and not item.prevents_recursion]

    def window(self, item: ScanEntry) -> range:
        """Returns the lines that are scanned for an entry, newest first."""
        return range(self.lines - 1, max(self.lines - item.depth, 0) - 1, -1)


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
