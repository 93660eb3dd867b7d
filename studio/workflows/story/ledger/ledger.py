"""Edits to a story's changes."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple
from weakref import WeakKeyDictionary

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.ledger import LISTS, Ledger, ValueHistory, by_name, folded
from studio.continuity.records import Category, Entity, EntityKind, Scene, StateChange, Verb
from studio.continuity.scenes import Storyline
from studio.lore.record import new_id
from studio.project.edit import Edit
from studio.project.library import Library

_ledgers: WeakKeyDictionary[Library, dict[str, tuple[Sequence[object], Ledger]]] = WeakKeyDictionary()


class NewChange(NamedTuple):
    entity_name: str
    category: Category
    verb: Verb
    value: str
    message_id: str | None = None
    model: str = ""
    passage: str = ""
    kind: EntityKind = EntityKind.CHARACTER  # of the entity, should it be new


def ledger_of(library: Library, story_id: str) -> Ledger:
    """Returns one object for as long as the story's scenes, entities and changes stay as they are."""
    line = library.storyline(story_id)
    parts = (line, library.inside(Entity, story_id), library.inside(StateChange, story_id))
    kept = _ledgers.setdefault(library, {})
    if story_id not in kept or any(old is not new for old, new in zip(kept[story_id][0], parts, strict=True)):
        kept[story_id] = (parts, Ledger(*parts))
    return kept[story_id][1]


def record_changes(library: Library, scene: Scene, wanted: Iterable[NewChange]) -> Edit:
    """Adds changes after the scene's others. Entities are found by name or alias, or else made."""
    known = by_name(library.inside(Entity, scene.story_id))
    basis, first = library.storyline(scene.story_id).basis(scene.id), _next_place(library, scene)
    entities, changes = [], []
    for number, each in enumerate(wanted):
        name = " ".join(each.entity_name.split())
        if not name:
            raise StudioError("A change needs the name of a character, an object or a place.")
        if folded(name) not in known:
            known[folded(name)] = Entity(story_id=scene.story_id, name=name, kind=each.kind)
            entities.append(known[folded(name)])
        change = StateChange(
            story_id=scene.story_id,
            scene_id=scene.id,
            place=first + number,
            entity_id=known[folded(name)].id,
            category=Category(each.category),
            verb=Verb(each.verb),
            value=_checked(each.verb, each.value),
            message_id=each.message_id,
            basis=basis,
            model=each.model,
            passage=each.passage,
        )
        changes.append(change)
    return Edit(f"record {counted(len(changes), 'change')}", [*entities, *changes])


def set_cell(
    library: Library, scene: Scene, entity: Entity, category: Category, values: Sequence[str]
) -> Edit:
    """Records what it takes for the cell to hold these values once the scene is over."""
    ledger = ledger_of(library, scene.story_id)
    number = ledger.line.numbers[scene.id]
    wanted = {folded(each): each.strip() for each in values if folded(each)}
    timeline = ledger.timelines(entity.id).get(category) or ValueHistory((), {})
    mistakes = _taken_back(timeline, ledger.line, number, wanted)
    rest = ValueHistory([each for each in timeline.changes if each not in mistakes], ledger.line.numbers)
    held = {folded(each): each for each in rest.after(number + 1)}
    steps = [(Verb.REMOVE, value) for key, value in held.items() if wanted.get(key) != value]
    steps += [(Verb.ADD, value) for key, value in wanted.items() if held.get(key) != value]
    # One thing in place of another stays right if an earlier scene is changed later.
    if category not in LISTS and wanted and not set(held.values()) & set(wanted.values()):
        steps = [(Verb.ADD if at else Verb.SET, value) for at, value in enumerate(wanted.values())]
    first, basis = _next_place(library, scene), ledger.line.basis(scene.id)
    cell = StateChange(
        story_id=scene.story_id,
        scene_id=scene.id,
        entity_id=entity.id,
        category=category,
        verb=Verb.SET,
        value="",
        basis=basis,
    )
    changes = [
        replace(cell, id=new_id(), place=first + at, verb=verb, value=value)
        for at, (verb, value) in enumerate(steps)
    ]
    return Edit(f"change the {category} of “{entity.name}”", changes, mistakes)


def _taken_back(
    timeline: ValueHistory, line: Storyline, number: int, wanted: Mapping[str, str]
) -> list[StateChange]:
    """Returns the scene's changes that the new values correct, but none that the text still supports."""
    standing = timeline.standing(number + 1)
    regained = wanted.keys() - {folded(each.value) for each in standing}

    def is_undone(change: StateChange) -> bool:
        if change.verb == Verb.REMOVE:
            return folded(change.value) in regained
        return change in standing and wanted.get(folded(change.value)) != change.value

    return [
        each
        for each in timeline.within(number)
        if is_undone(each) and (line.is_stale(each, each.scene_id) or not (each.message_id or each.passage))
    ]


def rewrite_change(library: Library, old: StateChange, scene: Scene, new: NewChange) -> Edit:
    """Rewrites a change, which becomes the user's own and rests on the scene's present text."""
    made = record_changes(library, scene, [new._replace(model="", passage="")])
    fresh = made.first(StateChange)
    kept = replace(fresh, id=old.id, place=old.place if scene.id == old.scene_id else fresh.place)
    return Edit("edit change", [kept if each is fresh else each for each in made.put])


def delete_changes(changes: Sequence[StateChange]) -> Edit:
    return Edit.deleting(counted(len(changes), "change"), changes)


def _checked(verb: Verb, value: str) -> str:
    if verb != Verb.SET and not value.strip():
        raise StudioError(f"Say what to {verb}. To empty a cell, set it to nothing.")
    return value.strip()


def _next_place(library: Library, scene: Scene) -> float:
    places = (each.place for each in library.inside(StateChange, scene.story_id) if each.scene_id == scene.id)
    return max(places, default=-1) + 1


def values_in(text: str, held: Sequence[str]) -> list[str]:
    """Splits typed values at semicolons, except inside a value that the cell holds already."""
    whole = sorted((re.escape(each) for each in held if ";" in each), key=len, reverse=True)
    found = re.findall(rf"\s*({'|'.join([*whole, '[^;]*'])})\s*(?:;|\Z)", text)
    return [each.strip() for each in found if each.strip()]
