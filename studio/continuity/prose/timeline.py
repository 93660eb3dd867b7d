"""A story's passages in order, and what the ledger holds at each."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from studio.continuity.ledger import Ledger, apply_change, folded
from studio.continuity.records import Category, StateChange, Verb
from studio.continuity.scenes import Storyline
from studio.lore.chat import Message


class Passage(NamedTuple):
    """A message, or a scene's own text."""

    id: str
    text: str
    scene_id: str = ""  # empty for a message that is in no scene yet
    chat_id: str = ""
    number: int = 0  # in its chat, from 1
    speaker: str = ""
    addressed: str = ""  # the name of whom "you" stands for


class Timed(NamedTuple):
    """A change happens somewhere from one passage to another, and holds for certain after that."""

    first: int
    last: int
    change: StateChange


class Timeline(NamedTuple):
    passages: list[Passage]
    changes: list[Timed]  # in the story's order


def chat_passages(messages: Sequence[Message]) -> list[Passage]:
    """Hidden messages are left out, and have no number."""
    visible = [each for each in messages if not each.hidden]
    newest = {
        is_user: next((each.name for each in visible if each.is_user == is_user), "")
        for is_user in (True, False)
    }
    passages = []
    for number, each in enumerate(visible, 1):
        newest[each.is_user] = each.name
        passages.append(
            Passage(each.id, each.text, "", each.chat_id, number, each.name, newest[not each.is_user])
        )
    return passages


def story_timeline(ledger: Ledger) -> Timeline:
    passages, scene_rows = story_passages(ledger.line)
    changes = list[Timed]()
    for scene_id, rows in scene_rows.items():
        places = {passages[at].id: at for at in rows}
        for change in ledger.changes_in(scene_id):
            at = places.get(change.message_id or "")
            changes.append(Timed(rows.start, rows.stop - 1, change) if at is None else Timed(at, at, change))
    return Timeline(passages, changes)


@lru_cache(maxsize=1)
def story_passages(line: Storyline) -> tuple[list[Passage], dict[str, range]]:
    """Also returns each scene's rows. A chat's messages after its last scene come at the end."""
    passages, scene_rows, reached = list[Passage](), dict[str, range](), dict[str, int]()
    chats = {
        chat_id: {each.id: each for each in chat_passages(messages)}
        for chat_id, messages in line.chats.items()
    }
    for scene in line.scenes:
        own = [chats[each.chat_id][each.id]._replace(scene_id=scene.id) for each in line.messages(scene)]
        own = own if scene.chat_id else [Passage(scene.id, scene.text, scene.id)]
        scene_rows[scene.id] = range(len(passages), len(passages) + len(own))
        passages += own
        reached |= {each.chat_id: max(each.number, reached.get(each.chat_id, 0)) for each in own[-1:]}
    last_chat = next((each.chat_id for each in reversed(line.scenes) if each.chat_id), None)
    if last_chat and line.scenes[-1].chat_id:
        passages += list(chats[last_chat].values())[reached.get(last_chat, 0) :]
    return passages, scene_rows


def numbered_timeline(ledger: Ledger, messages: Sequence[Message], numbers: Mapping[str, int]) -> Timeline:
    """Lays a ledger from a file beside a chat. `numbers` has the changes' messages, by the changes' ids.

    A change with none goes with the one above it in its scene. At a scene's start it happens between its
    neighbours, and at the story's start it holds from the first message.
    """
    passages, ordered, changes = chat_passages(messages), list(ledger.changes()), list[Timed]()
    following, ahead = {}, len(passages)
    for change in reversed(ordered):
        following[change.id] = ahead = numbers.get(change.id, ahead + 1) - 1
    first, last, scene_id = -1, -1, ordered[0].scene_id if ordered else ""
    for change in ordered:
        if change.id in numbers:
            first = last = numbers[change.id] - 1
        elif change.scene_id != scene_id:
            last = max(following[change.id], first)
        scene_id = change.scene_id
        # Nothing precedes the first message, so what holds from there is how things stand.
        changes.append(Timed(*((-1, -1) if last == 0 else (first, last)), change))
    return Timeline(passages, changes)


class State:
    """The ledger's cells, moved on from passage to passage."""

    def __init__(self, changes: Sequence[Timed]) -> None:
        self.cells: defaultdict[tuple[str, Category], dict[str, str]] = defaultdict(dict)
        self.causes: dict[tuple[str, Category, str], StateChange] = {}  # by cell and folded value
        self.under_way: dict[str, StateChange] = {}  # by id: those that may or may not have happened yet
        self.unsure = Counter[tuple[str, Category]]()  # their cells
        self._starting = sorted(changes, key=lambda each: each.first)[::-1]
        self._ending = sorted(changes, key=lambda each: each.last)[::-1]

    def go_to(self, at: int) -> Iterator[StateChange]:
        """Yields the changes that have come to hold since the passage before."""
        while self._starting and self._starting[-1].first <= at:
            change = self._starting.pop().change
            self.under_way[change.id] = change
            self.unsure[change.entity_id, change.category] += 1
        while self._ending and self._ending[-1].last < at:
            change = self._ending.pop().change
            self.under_way.pop(change.id, None)
            self.unsure[change.entity_id, change.category] -= 1
            apply_change(self.cells[change.entity_id, change.category], change.verb, change.value)
            if change.verb != Verb.REMOVE:
                self.causes[change.entity_id, change.category, folded(change.value)] = change
            yield change

    def sure(self, entity_id: str, category: Category) -> dict[str, str]:
        """Returns nothing while the cell is changing."""
        return {} if self.unsure[entity_id, category] else self.cells[entity_id, category]
