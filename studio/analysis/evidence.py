"""What each key did over a chat: where it matched, what it fired, and what that cost."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from html import escape
from itertools import islice
from typing import NamedTuple

from studio.analysis.naming import Naming
from studio.engine.keys import LoadedKey, Span
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.replay import Replay
from studio.engine.results import Detail, Explanation, Outcome
from studio.lore import fields

MOST_QUOTES = 20  # for one key, from the chat and again from other entries
_AROUND = 90  # characters on each side of a match
_SENTENCE_END = re.compile(r"[.!?…][\"'”’»)*_]*\s+|[。！？\n]+")


class Quote(NamedTuple):
    """A sentence in which some words were found."""

    record_id: str  # of a message or an entry
    where: str
    span: Span  # of the words, in the record's text
    before: str
    words: str
    after: str

    @property
    def sentence(self) -> str:
        return self.before + self.words + self.after

    @property
    def html(self) -> str:
        return f"{escape(self.before)}<b>{escape(self.words)}</b>{escape(self.after)}"


def quote(record_id: str, where: str, text: str, span: Span) -> Quote:
    start, end = span
    head, tail = text[max(start - _AROUND, 0) : start], text[end : end + _AROUND]
    before = _SENTENCE_END.split(head)[-1]
    if before == head and start > _AROUND:
        before = "…" + head.split(" ", 1)[-1]
    if stop := _SENTENCE_END.search(tail):
        tail = tail[: stop.end()]
    elif end + _AROUND < len(text):
        tail = tail.rsplit(" ", 1)[0] + "…"
    return Quote(record_id, where, span, before.lstrip(), text[start:end][: 2 * _AROUND], tail.rstrip())


@dataclass(slots=True)
class KeyEvidence:
    """Where several of an entry's keys match, the one that the host met first is charged."""

    entry_id: str
    title: str
    key: str
    hits: int = 0  # the messages that contain it
    fired: int = 0  # turns, with the sticky ones that followed
    direct: int = 0  # its own entry's tokens
    by_recursion: int = 0  # the tokens of all that its entry then fired
    crowding: int = 0  # of those two, the filler on turns that overflowed
    quotes: list[Quote] = field(default_factory=list)

    @property
    def tokens(self) -> int:
        return self.direct + self.by_recursion


class Evidence:
    """Filler is an entry that a key fired, although the newest messages do not name it."""

    def __init__(self, replay: Replay, checkpoint: Callable[[], None]) -> None:
        self._replay, self._checkpoint = replay, checkpoint
        self._row_of = {item.entry.id: row for row, item in enumerate(replay.rows)}
        self._keys: defaultdict[str, dict[str, KeyEvidence]] = defaultdict(dict)
        self._started_by: dict[int, KeyEvidence] = {}  # by row, for the sticky turns that may follow
        self._fed: dict[tuple[str, str], dict[str, int]] = {}  # by entry and key: each feeder's first turn
        self.named: list[set[int]] = []  # rows, by turn
        self.filler: list[set[int]] = []
        self._count_hits()
        naming = Naming(replay)
        for index in range(len(replay.summaries)):
            self.named.append({self._row_of[entry_id] for entry_id in naming.on_turn(index)})
            self._charge_turn(index)
        self._quote_feeders()

    def keys_of(self, entry_id: str) -> tuple[KeyEvidence, ...]:
        return tuple(self._keys[entry_id].values())

    def _of(self, entry_id: str, key: str) -> KeyEvidence:
        known = self._keys[entry_id]
        if key not in known:
            known[key] = KeyEvidence(entry_id, self._replay.rows[self._row_of[entry_id]].entry.label, key)
        return known[key]

    def _count_hits(self) -> None:
        messages = self._replay.request.visible_messages()
        for lore in dict.fromkeys(map(self._replay.lore_on, range(len(self._replay.summaries)))):
            keyed = [item for item in lore.entries if item.is_on and not item.is_constant]
            unindexed = {key for item in keyed for key in item.keys if not key.is_indexed}
            found: defaultdict[LoadedKey, list[int]] = defaultdict(list)
            for number, message in enumerate(messages):
                self._checkpoint()
                for key in unindexed.union(lore.index.hits(message.text)):
                    if lore.holds(message.text, key, lore.text_before):
                        found[key].append(number)
            quotes: dict[LoadedKey, list[Quote]] = {}
            for item in keyed:
                self._checkpoint()
                for key in item.keys:
                    if key not in quotes:
                        quotes[key] = [
                            quote(messages[at].id, f"Message {at + 1:,}", text, first_span(key, text))
                            for at in found[key][:MOST_QUOTES]
                            for text in (messages[at].text,)
                        ]
                    evidence = self._of(item.entry.id, key.text)
                    evidence.hits, evidence.quotes = len(found[key]), list(quotes[key])

    def _charge_turn(self, index: int) -> None:
        replay, filler = self._replay, set()
        # By entry id: the tokens of all that it pulled in, and the filler among them.
        pulled: defaultdict[str, int] = defaultdict(int)
        pulled_filler: defaultdict[str, int] = defaultdict(int)
        for verdict in reversed(list(self._feeders_first(index))):
            entry_id, row = verdict.entry_id, self._row_of[verdict.entry_id]
            own = replay.tokens_of(row, index) if verdict.outcome.fired else 0
            key = verdict.key
            if key is not None and verdict.outcome is Outcome.FIRED and row not in self.named[index]:
                filler.add(row)
            crowding = own * (row in filler) + pulled_filler[entry_id]
            if verdict.feeder_id:
                pulled[verdict.feeder_id] += own + pulled[entry_id]
                pulled_filler[verdict.feeder_id] += crowding
                self._fed.setdefault((entry_id, key or ""), {}).setdefault(verdict.feeder_id, index)
            if key is not None:
                self._started_by[row] = self._of(entry_id, key)
            elif verdict.outcome is not Outcome.STICKY:
                self._started_by.pop(row, None)
            if evidence := self._started_by.get(row):
                evidence.fired += verdict.outcome.fired
                evidence.direct += own
                evidence.by_recursion += pulled[entry_id]
                if row in filler and replay.summaries[index].overflowed:
                    evidence.crowding += crowding
        self.filler.append(filler)

    def _feeders_first(self, index: int) -> Iterator[Explanation]:
        """Yields the verdicts that fired. A host may also let an entry that it cuts fire others."""
        seen: set[int] = set()
        for first in self._replay.fired(index):
            chain = []
            row: int | None = first
            while row is not None and row not in seen:
                self._checkpoint()
                seen.add(row)
                chain.append(self._replay.describe(row, index, Detail.SENTENCE))
                row = self._row_of.get(chain[-1].feeder_id)
            yield from reversed(chain)

    def _quote_feeders(self) -> None:
        by_id: dict[LoadedLore, dict[str, LoadedEntry]] = {}
        for (entry_id, text), feeders in self._fed.items():
            self._checkpoint()
            for feeder_id, index in islice(feeders.items(), MOST_QUOTES):
                if (lore := self._replay.lore_on(index)) not in by_id:
                    by_id[lore] = {item.entry.id: item for item in lore.entries}
                item, feeder = by_id[lore][entry_id], by_id[lore][feeder_id]
                if key := next((each for each in item.keys if each.text == text), None):
                    written = feeder.entry.get(fields.CONTENT)
                    found = quote(feeder_id, feeder.label, written, first_span(key, written))
                    self._of(entry_id, text).quotes.append(found)


def first_span(key: LoadedKey, text: str) -> Span:
    """A key may match only in what a host makes of the text, and then the text's start is quoted."""
    return next(key.spans_in(text), (0, 0))
