"""Status fields and chat variables that are mapped to categories, and the changes that they propose."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from studio.continuity.ledger import LISTS, Ledger, apply_change, distinct, folded
from studio.continuity.prose.names import Names
from studio.continuity.prose.proposals import Fact, Proposal
from studio.continuity.prose.status_blocks import Labelled, fields_in
from studio.continuity.prose.timeline import Passage, State, Timeline
from studio.continuity.records import Category, Story, Verb

Variables = Mapping[str, Mapping[str, str]]  # by message id: the values that its turn changed, by name
_SETTING = "status_fields"
_BETWEEN_ITEMS = re.compile(r"(?:[;；、，]|,(?!\d{3}))(?![^(（]*[)）])")
_NOTHING = {
    "none",
    "nothing",
    "empty",
    "n/a",
    "-",
    "–",
    "—",
    "无",
    "無",
    "なし",
    "없음",
    "нет",
    "nada",
    "rien",
}
_AS_BEFORE = {"unchanged", "same", "no change", "unknown", "?", "???", "...", "…"}


class Target(NamedTuple):
    category: Category
    name: str = ""  # the entity's; empty for whose block it is, or else the speaker
    entity_id: str = ""  # so that it outlasts a new name


class Sighting(NamedTuple):
    label: str
    examples: list[str]
    messages: int


def targets_of(story: Story) -> dict[str, Target]:
    """Returns them by folded label."""
    stored = story.settings.get(_SETTING, {})
    return {label: Target(Category(each[0]), *each[1:]) for label, each in stored.items()}


def with_targets(story: Story, targets: Mapping[str, Target]) -> Story:
    stored = {label: list(map(str, each)) for label, each in targets.items()}
    return replace(story, settings={**story.settings, _SETTING: stored})


def variable_label(name: str) -> str:
    return f"{{{{getvar::{name}}}}}"


def maps_variables(story: Story) -> bool:
    return any(label.startswith("{{") for label in targets_of(story))


def _fields(ledger: Ledger, passages: Sequence[Passage], variables: Variables) -> Iterator[list[Labelled]]:
    """Whoever has had a block is known by name from then on."""
    known = [name for each in ledger.entities.values() for name in (each.name, *each.aliases)]
    names = {folded(name): name for name in (*{each.speaker for each in passages}, *known) if name.strip()}
    for passage in passages:
        found = [
            each._replace(owner=names.setdefault(folded(each.owner), each.owner)) if each.owner else each
            for each in fields_in(passage.text, names)
        ]
        changed = variables.get(passage.id, {}).items()
        yield [*found, *(Labelled(variable_label(name), value, 0, 0) for name, value in changed)]


def sightings(ledger: Ledger, passages: Sequence[Passage], variables: Variables) -> list[Sighting]:
    """Lists the labels found, the commonest first."""
    seen: defaultdict[str, list[Labelled]] = defaultdict(list)
    for found in _fields(ledger, passages, variables):
        for key, each in {folded(each.label): each for each in reversed(found)}.items():
            seen[key].append(each)
    ordered = sorted(seen.values(), key=lambda same: (-len(same), same[0].start))
    return [Sighting(same[0].label, distinct(each.value for each in same)[:3], len(same)) for same in ordered]


def mapped_proposals(
    ledger: Ledger, timeline: Timeline, targets: Mapping[str, Target], variables: Variables
) -> Iterator[Proposal]:
    """A value is proposed where it first differs from the block before, unless the ledger has it there.

    Each proposal takes the earlier ones for accepted. Several labels can share a cell.
    """
    names, state = Names(ledger.entities.values()), State(timeline.changes)
    shown: defaultdict[tuple[str, Category], dict[str, list[str]]] = defaultdict(dict)
    passages = timeline.passages if targets else []
    for at, (passage, found) in enumerate(zip(passages, _fields(ledger, passages, variables), strict=True)):
        list(state.go_to(at + 1))
        before: dict[tuple[str, Category], tuple[list[str], Labelled]] = {}
        for each in found:
            target = targets.get(folded(each.label))
            if (
                target
                and folded(each.value) not in _AS_BEFORE
                and (who := _whose(target, each, passage, names))
            ):
                cell, values = (who, target.category), _values(_with_meaning(each), target.category)
                if values != shown[cell].get(folded(each.label)):
                    before.setdefault(cell, (_joined(shown[cell]), each))
                    shown[cell][folded(each.label)] = values
        for cell, (old, source) in before.items():
            steps = _steps(cell[1], state.cells[cell], old, _joined(shown[cell]))
            for step in steps:
                apply_change(state.cells[cell], *step)
            # What is recorded for the scene as a whole holds only from its end.
            coming = {
                (each.verb, folded(each.value))
                for each in state.under_way.values()
                if (each.entity_id, each.category) == cell and each.scene_id == passage.scene_id
            }
            if facts := tuple(
                Fact(*cell, *each) for each in steps if (each[0], folded(each[1])) not in coming
            ):
                yield Proposal(passage, source.start, source.end, facts)


def _whose(target: Target, found: Labelled, passage: Passage, names: Names) -> str:
    """Returns an entity's id, or a new one's name. A field in another's block is not the target's."""
    chosen = target.entity_id if target.entity_id in names.by_id else names.id_of(target.name) or target.name
    owner = found.owner and (names.id_of(found.owner) or found.owner)
    if chosen:
        return chosen if owner in ("", chosen) else ""
    return owner or names.id_of(passage.speaker) or passage.speaker.strip()


def _with_meaning(found: Labelled) -> str:
    """A number says nothing without its label, as in “HP 90/100”."""
    is_number = re.fullmatch(r"[-+]?\d[\d\s.,/%]*", found.value)
    label = found.label.removeprefix("{{getvar::").removesuffix("}}")
    return f"{label} {found.value}" if is_number else found.value


def _values(text: str, category: Category) -> list[str]:
    items = _BETWEEN_ITEMS.split(text) if category == Category.POSSESSION else [text]
    if category in LISTS and category != Category.POSSESSION:
        items = re.split("[;；]", text)
    with suppress(ValueError, RecursionError):  # a variable can hold a list
        items = list(map(str, json.loads(text))) if text.startswith("[") else items
    return distinct(each for each in items if folded(each).rstrip(".。") not in _NOTHING)


def _joined(by_label: Mapping[str, list[str]]) -> list[str]:
    return distinct(value for values in by_label.values() for value in values)


def _steps(
    category: Category, held: Mapping[str, str], old: list[str], new: list[str]
) -> list[tuple[Verb, str]]:
    """A list keeps what the author put in it, and loses only what the block has dropped."""
    wanted, earlier = set(map(folded, new)), set(map(folded, old))
    if category in LISTS:
        lost = [(Verb.REMOVE, value) for key, value in held.items() if key in earlier - wanted]
        return lost + [(Verb.ADD, each) for each in new if folded(each) not in {*held, *earlier}]
    if wanted == held.keys() or (old and wanted == earlier):
        return []
    return [(Verb.ADD if at else Verb.SET, each) for at, each in enumerate(new or [""])]
