"""The chat as Agnai reads it, and one turn: the matches, the budget and the order."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from operator import itemgetter

from studio.engine.chat_text import ChatText
from studio.engine.javascript.values import trim
from studio.engine.keys import Span
from studio.engine.request import ReplayRequest
from studio.engine.turns import Generation
from studio.hosts.agnai.keys import Key
from studio.hosts.agnai.loaded_lore import AgnaiLore, ScanEntry
from studio.hosts.agnai.macros import MACRO, expand_names
from studio.lore.chat import Message

_Match = tuple[float, int, int]  # sorts in budget order: priority and line negated, and the rank


class AgnaiChat(ChatText):
    """Agnai stores who spoke and not under what name, so a line has the card's name or the user's."""

    def __init__(self, request: ReplayRequest, character: str) -> None:
        self._character, self._user = character, request.persona.name
        self._is_group = len(request.cards) > 1
        super().__init__(request.visible_messages())

    def line_of(self, message: Message) -> str:
        return trim(self._expanded(f"{self._speaker(message)}: {message.text}"))

    def in_message(self, message: Message, span: Span) -> Span:
        start, end = (max(at - self._label_length(message), 0) for at in span)
        for macro in MACRO.finditer(message.text):
            filled_end = macro.start() + len(self._expanded(macro[0]))
            shift = macro.end() - filled_end
            start = start + shift if start >= filled_end else min(start, macro.start())
            end = max(end, filled_end) + shift if end > macro.start() else end
        return start, min(end, len(message.text))

    def where(self, line: int, span: Span) -> str:
        if span[1] <= self._label_length(self.messages[line]):
            return f"in the speaker’s name before message {line + 1:,}"
        return super().where(line, span)

    def _speaker(self, message: Message) -> str:
        return self._user if message.is_user else message.name if self._is_group else self._character

    def _label_length(self, message: Message) -> int:
        return len(trim(self._expanded(f"{self._speaker(message)}:"))) + 1

    def _expanded(self, text: str) -> str:
        return expand_names(self._character, self._user, text)


@dataclass
class Turn:
    lore: AgnaiLore
    chat: AgnaiChat
    generation: Generation
    matches: Sequence[_Match]
    fired: list[ScanEntry]  # as they are printed
    blocked = ()

    @property
    def window(self) -> range:
        """These are the lines that were scanned, oldest first."""
        return range(max(self.generation.message_count - self.lore.depth, 0), self.generation.message_count)

    @cached_property
    def ranked(self) -> list[ScanEntry]:
        """Lists the matches in the order in which they take the budget."""
        return [self.lore.entries[rank] for _, _, rank in self.matches]

    @property
    def cut(self) -> list[ScanEntry]:
        return self.ranked[len(self.fired) :]


class Scanner:
    """Takes a chat's turns in order, and reads each message once."""

    def __init__(self, lore: AgnaiLore, chat: AgnaiChat) -> None:
        self._lore, self._chat = lore, chat
        self._lines_read = 0
        self._newest: dict[int, _Match] = {}  # by rank
        self._costs: dict[int, int] = {}
        self._unindexed = {key for item in lore.entries for key in item.keys if not key.is_indexed}
        self.found: set[Key] = set()  # in any line that was scanned

    def scan(self, generation: Generation) -> Turn:
        lore, count = self._lore, generation.message_count
        self._read(range(max(self._lines_read, count - lore.depth), count))
        self._lines_read = count
        matches = [match for match in self._newest.values() if -match[1] >= count - lore.depth]
        self._newest = {match[2]: match for match in matches}
        matches.sort()
        kept, used = [], 0
        for _, age, rank in matches:
            item = lore.entries[rank]
            used += self._costs.get(rank) or self._costs.setdefault(rank, lore.cost(item))
            if used >= lore.budget:
                break
            kept.append((-item.weight, age, item))
        kept.sort(key=itemgetter(0, 1))
        return Turn(lore, self._chat, generation, matches, [item for _, _, item in reversed(kept)])

    def _read(self, lines: range) -> None:
        entries, newest = self._lore.entries, self._newest
        for line in lines:
            text = self._chat.lines[line]
            keys = (*self._lore.index.hits(text), *(key for key in self._unindexed if key.is_in(text)))
            self.found.update(keys)
            for key in keys:
                for rank in key.owners:
                    newest[rank] = -entries[rank].priority, -line, rank
