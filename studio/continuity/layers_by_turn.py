"""What each layer has to offer on each turn of a chat. Nothing is known before its time."""

from bisect import bisect_left, bisect_right, insort
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import takewhile

from studio.continuity.layers import LayerLine
from studio.continuity.ledger import apply_change
from studio.continuity.memories.recall import Recalled, RecallIndex
from studio.continuity.minds import MindHistory, MindState, advance
from studio.continuity.records import Category, Entity, Mind, MindTurn, StateChange
from studio.continuity.scenes import Storyline
from studio.continuity.search_words import words_of
from studio.lore.chat import Message

Offer = tuple[LayerLine, ...]  # most wanted first


class TurnTimeline:
    """A chat's turns, in a story's time. `turns` says how many visible messages precede each reply."""

    def __init__(
        self, line: Storyline, chat_id: str, messages: Sequence[Message], turns: Sequence[int], depth: int
    ) -> None:
        self.line, self._chat_id, self._turns, self._depth = line, chat_id, turns, depth
        self._visible = [each for each in messages if not each.hidden]
        self._stored = line.chats.get(chat_id, ())
        # A file may have left the project's copy of the chat. The story knows nothing of it from there on.
        pairs = zip(messages, self._stored, strict=False)
        shared = sum(1 for _ in takewhile(lambda pair: pair[0].text == pair[1].text, pairs))
        replies = [*(row for row, each in enumerate(messages) if not each.hidden), len(messages)]
        self._last_rows = [min(replies[count], shared) - 1 for count in turns]
        self._rows = {each.id: row for row, each in enumerate(self._stored)}

    def __len__(self) -> int:
        return len(self._turns)

    @cached_property
    def scenes_over(self) -> list[int]:
        ids = (self._stored[row].id if row >= 0 else "" for row in self._last_rows)
        return [self.line.scenes_over_by(self._chat_id, each) for each in ids]

    @cached_property
    def queries(self) -> list[str]:
        """Returns each turn's latest messages, `depth` of them."""
        recent = (self._visible[max(count - self._depth, 0) : count] for count in self._turns)
        return ["\n".join(each.text for each in messages) for messages in recent]

    def first_turn(self, scene_id: str | None, message_id: str | None = None) -> int:
        """Returns the first turn that knows of it, or one past the last if none does."""
        if message_id in self._rows:
            return bisect_left(self._last_rows, self._rows[message_id])
        if scene_id is None:
            return 0
        return bisect_right(self.scenes_over, self.line.numbers.get(scene_id, len(self.line.scenes)))


def summary_offers(clock: TurnTimeline, window: int) -> Iterator[Offer]:
    written = [(number, each) for number, each in enumerate(clock.line.scenes) if each.summary.strip()]
    numbers = [number for number, _ in written]
    pieces = [
        LayerLine(scene.id, _line(scene.summary), f"scene {number + 1}, {scene.name}", (number,))
        for number, scene in written
    ]
    for over in clock.scenes_over:
        end = bisect_left(numbers, over)
        yield tuple(reversed(pieces[max(end - window, 0) : end]))


class Recaller:
    """Keeps its last answers, so that a chat that grows by a turn costs one more recall."""

    def __init__(self, index: RecallIndex) -> None:
        self._index = index
        self._answers: dict[tuple[str, bytes | None, frozenset[str | None], int], Offer] = {}

    def offers(self, clock: TurnTimeline, most: int, vectors: Mapping[str, bytes]) -> Iterator[Offer]:
        """`vectors` are those of the clock's queries."""
        arriving: dict[int, list[str | None]] = defaultdict(list)
        for scene_id in {each.scene_id for each in self._index.memories}:
            arriving[clock.first_turn(scene_id)].append(scene_id)
        known: frozenset[str | None] = frozenset()
        earlier, answers = self._answers, {}
        for turn, query in enumerate(clock.queries):
            known = known.union(arriving[turn]) if arriving[turn] else known
            asked = (query, vectors.get(query), known, most)
            answers[asked] = earlier[asked] if asked in earlier else self._recall(*asked)
            yield answers[asked]
        self._answers = answers

    def _recall(self, query: str, vector: bytes | None, known: frozenset[str | None], most: int) -> Offer:
        found = self._index.recall(query, vector, lambda memory: memory.scene_id in known, most)
        return tuple(
            LayerLine(each.memory.id, _line(each.memory.text), _why_recalled(each), (rank,))
            for rank, each in enumerate(found)
        )


def ledger_offers(
    clock: TurnTimeline, entities: Sequence[Entity], changes: Iterable[StateChange]
) -> Iterator[Offer]:
    subjects = {each.id: _Subject(each, row, clock.line) for row, each in enumerate(entities)}
    arriving: dict[int, list[StateChange]] = defaultdict(list)
    for each in changes:
        if each.entity_id in subjects and each.scene_id in clock.line.numbers:
            arriving[clock.first_turn(each.scene_id, each.message_id)].append(each)
    names = _Names(entities)
    pieces: dict[str, LayerLine] = {}  # the latest to change comes last
    for turn, query in enumerate(clock.queries):
        for each in arriving[turn]:
            subjects[each.entity_id].learn(each)
        for entity_id in dict.fromkeys(each.entity_id for each in arriving[turn]):
            pieces.pop(entity_id, None)
            if piece := subjects[entity_id].piece(f"last changed before turn {turn + 1}"):
                pieces[entity_id] = piece
        named, latest_first = names.found_in(query), list(reversed(pieces.values()))
        yield (
            *(
                each._replace(why="named in the latest messages")
                for each in latest_first
                if each.record_id in named
            ),
            *(each for each in latest_first if each.record_id not in named),
        )


def mind_offers(clock: TurnTimeline, minds: Sequence[Mind], turns: Sequence[MindTurn]) -> Iterator[Offer]:
    states = [_mind_states(clock, MindHistory(clock.line, mind, turns)) for mind in minds]
    shown: list[MindState] = []
    offer: Offer = ()
    for _ in range(len(clock)):
        if (now := [next(each) for each in states]) != shown:
            ranked = (pair for row, state in enumerate(now) for pair in _thoughts(minds[row], row, state))
            shown, offer = now, tuple(piece for _, piece in sorted(ranked))
        yield offer


class _Subject:
    """An entity's cells, from those of its changes that are known so far."""

    def __init__(self, entity: Entity, row: int, line: Storyline) -> None:
        self._entity, self._row, self._numbers = entity, row, line.numbers
        self._changes: dict[Category, list[StateChange]] = defaultdict(list)
        self._cells: dict[Category, dict[str, str]] = {category: {} for category in Category}

    def learn(self, change: StateChange) -> None:
        known, held = self._changes[change.category], self._cells[change.category]
        insort(known, change, key=lambda each: (self._numbers[each.scene_id], each.place))
        is_latest = known[-1] is change
        if not is_latest:
            held.clear()
        for each in [change] if is_latest else known:
            apply_change(held, each.verb, each.value)

    def piece(self, why: str) -> LayerLine | None:
        cells = "; ".join(f"{name}: {', '.join(held.values())}" for name, held in self._cells.items() if held)
        line = _line(f"{self._entity.name}: {cells}")
        return LayerLine(self._entity.id, line, why, (self._row,)) if cells else None


class _Names:
    """An entity is named where all the words of its name, or of an alias, are."""

    def __init__(self, entities: Iterable[Entity]) -> None:
        self._by_word: dict[str, list[tuple[set[str], str]]] = defaultdict(list)
        for entity in entities:
            for words in filter(None, map(words_of, (entity.name, *entity.aliases))):
                self._by_word[max(words, key=len)].append((set(words), entity.id))

    def found_in(self, text: str) -> set[str]:
        words = set(words_of(text))
        return {found for word in words for wanted, found in self._by_word.get(word, ()) if wanted <= words}


def _mind_states(clock: TurnTimeline, history: MindHistory) -> Iterator[MindState]:
    turns = [step.turn for step in history.steps]
    arriving: dict[int, list[int]] = defaultdict(list)
    for row, each in enumerate(turns):
        arriving[clock.first_turn(each.scene_id, each.message_id)].append(row)
    known: list[int] = []
    state = MindState()
    for turn in range(len(clock)):
        new = arriving[turn]
        if new and known and new[0] < known[-1]:  # scenes are out of their chat's order
            new, known, state = sorted([*known, *new]), [], MindState()
        for row in new:
            state = advance(history.mind, state, turns[row]).after
        known += new
        yield state


def _thoughts(mind: Mind, row: int, state: MindState) -> Iterator[tuple[tuple[int, int, int], LayerLine]]:
    """Gives each thought a rank, by which several minds share the budget evenly."""
    name = " ".join(mind.name.split())
    for at, text in enumerate(state.mindspace):
        group = f"At the back of {name}’s mind:\n"
        yield (0, at, row), LayerLine(mind.id, _line(text), f"{name}’s mindspace", (row, 0, at), group)
    for age, text in enumerate(reversed(state.impressions)):
        group = f"{name}’s latest impressions:\n"
        yield (1, age, row), LayerLine(mind.id, _line(text), f"{name}’s impression", (row, 1, -age), group)


def _why_recalled(found: Recalled) -> str:
    words = [", ".join(f"“{word}”" for word in found.words[:3])] if found.words else []
    meaning = [] if found.similarity is None else [f"similarity {found.similarity:.2f}"]
    return f"score {found.score:.2f}: {'; '.join([*words, *meaning])}"


def _line(text: str) -> str:
    return f"- {' '.join(text.split())}\n"
