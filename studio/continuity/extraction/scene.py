"""A scene's summary, memories and changes, as proposals."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from typing import Any

from studio.continuity.extraction.answers import Malformed, items_of, line_of, located
from studio.continuity.extraction.requests import (
    TEXT,
    Request,
    answer_tokens,
    first_part,
    fitting,
    listing,
    one_of,
    record,
)
from studio.continuity.ledger import apply_change, folded
from studio.continuity.memories.memory_list import GENERAL, TOPICS
from studio.continuity.records import Category, EntityKind, Verb
from studio.lore.record import JsonObject

_TASK = """\
You keep a story's continuity notes. Read "scene". "state" is what held before it, and "before" is what had \
happened.
summary: two or three sentences on the scene's events, decisions and turning points. If "scene_so_far" is \
given, it summarises the start of this same scene: cover that too.
memories: the few facts worth recalling much later, each one sentence that stands alone, with names.
changes: only what the scene changes for a character, object or place, in order. Spell names and values as \
"state" does. "set" replaces what a category holds; "add" and "remove" are for possession, knowledge and \
relationship. A value is a few words. Leave names of categories, kinds and topics in English.
passage: up to 20 words copied exactly from the scene, which show it."""
_MEMORY = record(passage=TEXT, topic=one_of(TOPICS), text=TEXT)
_CHANGE = record(
    passage=TEXT,
    entity=TEXT,
    kind=one_of(EntityKind),
    category=one_of(Category),
    change=one_of(Verb),
    value=TEXT,
)
_MOST_ITEMS, _ITEM_TOKENS, _SUMMARY_TOKENS = 28, 75, 150
_CATEGORIES = {f"{each}{ending}": each for each in Category for ending in ("", "s")} | {
    "inventory": Category.POSSESSION,
    "emotion": Category.EMOTIONAL,
    "mood": Category.EMOTIONAL,
    "clothing": Category.APPEARANCE,
}


class ProposalKind(StrEnum):
    SUMMARY = "summary"
    MEMORY = "memory"
    CHANGE = "change"


@dataclass(frozen=True, slots=True)
class Proposal:
    kind: ProposalKind
    text: str  # for a change, its value
    passage: str = ""
    topic: str = GENERAL
    entity: str = ""
    entity_kind: EntityKind = EntityKind.CHARACTER
    category: Category = Category.STATUS
    verb: Verb = Verb.SET
    ticked: bool = True
    edited: bool = False  # by the user, whose own it then is

    @property
    def meaning(self) -> tuple[str, ...]:
        return self.kind, folded(self.entity), self.category, self.verb, folded(self.text)


@dataclass(frozen=True)
class Extraction:
    scene_id: str
    basis: str
    model: str
    proposals: tuple[Proposal, ...] = ()  # the summary first
    left_out: tuple[str, ...] = ()  # what could not be read, and why
    instead_of: str = ""  # the user's own summary, if they chose to have it replaced

    def chosen(self, kind: ProposalKind) -> list[Proposal]:
        return [each for each in self.proposals if each.ticked and each.kind is kind]

    @property
    def summary(self) -> str:
        return next((each.text for each in self.proposals if each.kind is ProposalKind.SUMMARY), "")


class State:
    """The ledger by name, which can also take changes that are only proposed."""

    def __init__(self) -> None:
        self._entities: dict[str, tuple[str, dict[Category, dict[str, str]]]] = {}

    def apply(self, name: str, category: Category, verb: Verb, value: str) -> None:
        _, cells = self._entities.setdefault(folded(name), (name, {}))
        apply_change(cells.setdefault(category, {}), verb, value)

    def take(self, changes: Iterable[Proposal]) -> None:
        for each in changes:
            self.apply(each.entity, each.category, each.verb, each.text)

    def lines(self, text: str) -> Iterator[str]:
        """Lists the entities, with those that the text names first."""
        words = text.casefold()
        for key in sorted(self._entities, key=lambda key: not any(part in words for part in key.split())):
            name, cells = self._entities[key]
            if held := [f"{kind}: {', '.join(values.values())}" for kind, values in cells.items() if values]:
                yield f"{name}: {'; '.join(held)}"


def next_request(
    rest: str, state: State, before: Sequence[str], so_far: str, context: int
) -> tuple[Request, str]:
    """Returns a request and the text that it covers. `before` has the earlier summaries, in order."""
    schema = _schema(context)
    room = Request(_TASK, {}, schema).room(context)
    material: dict[str, object] = {
        "before": fitting(reversed(before[-3:]), room // 8)[::-1],
        "state": fitting(state.lines(first_part(rest, room)), room // 4),
    }
    if so_far:
        material["scene_so_far"] = first_part(so_far, room // 4)
    part = first_part(rest, Request(_TASK, {**material, "scene": ""}, schema).room(context))
    return Request(_TASK, {**material, "scene": part}, schema), part


def extended(so_far: Extraction, text: str, answer: JsonObject) -> Extraction:
    """Adds the answer about one more part of the text."""
    if not (summary := line_of(answer["summary"])):
        raise Malformed("the summary is empty")
    proposals = [Proposal(ProposalKind.SUMMARY, summary), *so_far.proposals[1:]]
    left_out = list(so_far.left_out)
    for name, read in (("memories", _memory), ("changes", _change)):
        for item in items_of(answer, name):
            try:
                new = read(item if isinstance(item, dict) else {"text": item})
            except Malformed as error:
                left_out.append(str(error))
                continue
            quoted = located(new.passage, text)
            if not _repeats(new, proposals):
                proposals.append(replace(new, passage=quoted or new.passage, ticked=bool(quoted)))
    proposals.sort(key=lambda each: list(ProposalKind).index(each.kind))
    return replace(so_far, proposals=tuple(proposals), left_out=tuple(left_out))


def _schema(context: int) -> JsonObject:
    """The schema allows only as many items as fit, because a small model fills every list to its end."""
    items = min((answer_tokens(context) - _SUMMARY_TOKENS) // _ITEM_TOKENS, _MOST_ITEMS)
    memories = items * 2 // 7
    return record(
        summary=TEXT, memories=listing(_MEMORY, memories), changes=listing(_CHANGE, items - memories)
    )


def _repeats(new: Proposal, earlier: Sequence[Proposal]) -> bool:
    """Going back to a place after leaving it is no repeat."""
    in_cell = [each.meaning for each in earlier if each.meaning[:3] == new.meaning[:3]]
    return new.meaning in (in_cell[-1:] if new.kind is ProposalKind.CHANGE else in_cell)


def _memory(item: dict[str, Any]) -> Proposal:
    if not (text := line_of(item.get("text"))):
        raise Malformed("A memory had no text.")
    topic = line_of(item.get("topic")).casefold().replace(" ", "_")
    return Proposal(
        ProposalKind.MEMORY, text, line_of(item.get("passage")), topic if topic in TOPICS else GENERAL
    )


def _change(item: dict[str, Any]) -> Proposal:
    entity, value, passage = (line_of(item.get(name)) for name in ("entity", "value", "passage"))
    kind, category, verb = (line_of(item.get(name)).casefold() for name in ("kind", "category", "change"))
    if not entity:
        raise Malformed("A change had no name.")
    if category not in _CATEGORIES:
        raise Malformed(f"“{entity}: {value}” had the unknown category “{category}”.")
    if verb not in tuple(Verb):
        raise Malformed(f"“{entity}: {value}” was neither set, added nor removed.")
    if not isinstance(item.get("value"), str) or (not value and verb != Verb.SET):
        raise Malformed(f"A change to the {category} of “{entity}” had no value.")
    return Proposal(
        ProposalKind.CHANGE,
        value,
        passage,
        entity=entity,
        entity_kind=EntityKind(kind) if kind in tuple(EntityKind) else EntityKind.CHARACTER,
        category=_CATEGORIES[category],
        verb=Verb(verb),
    )
