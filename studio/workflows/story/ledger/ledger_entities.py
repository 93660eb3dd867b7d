"""Edits to a story's characters, objects and places."""

from dataclasses import replace

from studio.common.errors import StudioError
from studio.continuity.ledger import by_name, distinct, folded
from studio.continuity.records import Entity, StateChange
from studio.lore import fields
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library


def save_entity(library: Library, entity: Entity) -> Edit:
    """Saves a new or changed entity. No two may answer to one name."""
    name, *aliases = distinct([entity.name, *entity.aliases]) if entity.name.strip() else [""]
    if not name:
        raise StudioError("Give it a name.")
    others = by_name([each for each in library.inside(Entity, entity.story_id) if each.id != entity.id])
    for each in (name, *aliases):
        if other := others.get(folded(each)):
            raise StudioError(
                f"“{each}” is already a name of {other.name}. If they are the same, merge them."
            )
    label = "edit entity" if library.record(entity.id) else "new entity"
    return Edit(label, [replace(entity, name=name, aliases=aliases)])


def delete_entity(library: Library, entity: Entity) -> Edit:
    doomed, state_entry = (
        [entity, *_changes_of(library, entity)],
        _switched_off(library, entity.state_entry_id),
    )
    return Edit.deleting(f"“{entity.name}” from the ledger", doomed, state_entry)


def merge_entities(library: Library, gone: Entity, kept: Entity) -> Edit:
    """The entity that is kept takes the other's changes, and its names as aliases."""
    if gone.id == kept.id:
        raise StudioError("Choose another entity to merge it into.")
    merged = replace(
        kept,
        aliases=distinct([kept.name, *kept.aliases, gone.name, *gone.aliases])[1:],
        entry_id=kept.entry_id or gone.entry_id,
        state_entry_id=kept.state_entry_id or gone.state_entry_id,
    )
    spare = _switched_off(library, gone.state_entry_id) if kept.state_entry_id else []
    changes = [replace(each, entity_id=kept.id) for each in _changes_of(library, gone)]
    what = f"“{gone.name}” into “{kept.name}”"
    return Edit(f"merge {what}", [merged, *changes, *spare], [gone], done=f"Merged {what}.")


def _switched_off(library: Library, entry_id: str | None) -> list[Entry]:
    entry = library.find(Entry, entry_id)
    return [entry.with_value(fields.DISABLED, True)] if entry else []


def _changes_of(library: Library, entity: Entity) -> list[StateChange]:
    return [each for each in library.inside(StateChange, entity.story_id) if each.entity_id == entity.id]
