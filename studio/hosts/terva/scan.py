"""One turn: the passes, and then the budget."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field

from studio.engine.results import Mark
from studio.formats.terva.golang import SPACES, trim, valid
from studio.hosts.terva.keys import JOINT, Key
from studio.hosts.terva.loaded_lore import LoadedEntry, TervaLore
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
    collection: TervaLore
    messages: int
    lines: int
    active: dict[LoadedEntry, int] = field(default_factory=dict)  # in order, each with its pass, from 0
    blocked: dict[LoadedEntry, tuple[str, int]] = field(default_factory=dict)  # the reason and the pass
    kept: list[LoadedEntry] = field(default_factory=list)  # in budget order, as are the cut
    cut: list[LoadedEntry] = field(default_factory=list)

    def feeders(self, before_pass: int) -> list[LoadedEntry]:
        """The entries whose text is scanned in a pass."""
        fired = self.active.items() if self.collection.settings.recursive else ()
        return [rule for rule, number in fired if number < before_pass and not rule.lore.prevent_recursion]

    def window(self, rule: LoadedEntry) -> range:
        """The lines that are scanned for an entry, newest first."""
        return range(self.lines - 1, max(self.lines - rule.depth, 0) - 1, -1)


class Scanner:
    """Takes a chat's turns in order, and reads each message once."""

    def __init__(self, collection: TervaLore, chat: ChatText) -> None:
        self._collection, self._chat = collection, chat
        self._lines_read = 0
        self._last_said: dict[Key, int] = {}
        self._last_named: dict[int, int] = {}  # by entry: the last line with one of its primary keys
        self._fed: set[Key] = set()

    def scan(self, messages: int) -> Turn:
        turn = Turn(self._collection, messages, self._chat.lines_before[messages])
        self._read_up_to(turn.lines)
        self._run_passes(turn)
        _apply_budget(turn)
        return turn

    def _read_up_to(self, lines: int) -> None:
        rules, named = self._collection.rules, self._last_named
        for line in range(self._lines_read, lines):
            for key in self._collection.index.hits(self._chat.lines[line]):
                self._last_said[key] = line
                for place in key.owners:
                    named[place] = line
        self._lines_read = lines
        self._last_named = {
            place: line for place, line in named.items() if line >= lines - rules[place].depth
        }

    def _run_passes(self, turn: Turn) -> None:
        collection = self._collection
        fed = self._fed = set()
        waiting = collection.unindexed.union(self._last_named)
        for number in range(MOST_PASSES):
            new = self._run_pass(turn, number, waiting)
            feeders = [rule for rule in new if not rule.lore.prevent_recursion]
            if not (collection.settings.recursive and feeders):
                return
            for rule in feeders:
                for key in collection.index.hits(rule.lore.content) - fed:
                    fed.add(key)
                    waiting.update(key.owners)

    def _run_pass(self, turn: Turn, number: int, waiting: set[int]) -> list[LoadedEntry]:
        """Leaves in `waiting` the entries that a later pass could still fire."""
        rules, unindexed = self._collection.rules, self._collection.unindexed
        new = []
        for place in sorted(waiting):
            rule = rules[place]
            if rule in turn.active:
                waiting.remove(place)
            elif place in unindexed and not any(self._matches(rule.keys, rule, turn, number)):
                continue
            elif number and rule.lore.exclude_recursion:
                turn.blocked.setdefault(rule, (CHAT_ONLY, number))
            elif rule.secondary and not logic_holds(rule, self._matches(rule.secondary, rule, turn, number)):
                turn.blocked[rule] = (SECONDARY, number)
            else:
                new.append(rule)
                turn.active[rule] = number
                turn.blocked.pop(rule, None)
                waiting.remove(place)
        return new

    def _matches(self, keys: Sequence[Key], rule: LoadedEntry, turn: Turn, number: int) -> list[bool]:
        if rule.place in self._collection.unindexed:
            text = scan_text(turn, self._chat, rule, number)
            return [key.is_in(text) for key in keys]
        oldest = max(turn.lines - rule.depth, 0)
        return [key in self._fed or self._last_said.get(key, -1) >= oldest for key in keys]


def scan_text(turn: Turn, chat: ChatText, rule: LoadedEntry, number: int) -> str:
    recent = JOINT.join(chat.lines[line] for line in turn.window(rule))
    buffer = "".join(JOINT + feeder.lore.content for feeder in turn.feeders(number))
    return recent + JOINT + buffer if buffer else recent


def keys_heard(
    collection: TervaLore, turns: list[Turn], chat: ChatText
) -> Iterator[tuple[LoadedEntry, set[Key]]]:
    """Each keyed entry, with the keys in all that was scanned for it on these turns."""
    fed = {feeder.lore.content for turn in turns for feeder in turn.feeders(MOST_PASSES - 1)}
    by_depth: dict[int, set[Key]] = {}
    for rule in (rule for rule in collection.rules if rule.keys):
        if rule.depth not in by_depth:
            texts = fed.union(chat.lines[line] for turn in turns for line in turn.window(rule))
            by_depth[rule.depth] = set().union(*map(collection.index.hits, texts))
        yield rule, by_depth[rule.depth]


def logic_holds(rule: LoadedEntry, matches: list[bool]) -> bool:
    match rule.lore.logic:
        case "and_all":
            return all(matches)
        case "not_any":
            return not any(matches)
        case "not_all":
            return not all(matches)
    return any(matches)


def _apply_budget(turn: Turn) -> None:
    turn.kept = ranked = sorted(turn.active, key=lambda rule: -rule.lore.order)
    budget, used = turn.collection.settings.budget, 0
    for count, rule in enumerate(ranked if budget else ()):
        used += rule.cost
        if count and used > budget:
            turn.kept, turn.cut = ranked[:count], ranked[count:]
            return
