"""Edits to a story's characters, objects and places, and their state as lore."""

from dataclasses import replace

from studio.checks.lore.broad_keys import OWN_NAME
from studio.checks.lore.overlaps import SHARED_KEY
from studio.common.errors import StudioError
from studio.continuity.ledger import by_name, distinct, folded
from studio.continuity.records import Entity, Scene, StateChange
from studio.lore import fields
from studio.lore.book import Book, next_uid
from studio.lore.chat import Chat
from studio.lore.entry import Entry, new_entry_values
from studio.lore.record import Record
from studio.lore.tiers import Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Silence
from studio.workflows.story.ledger.ledger import ledger_of
from studio.workflows.tree import books

# A state is keyed by its entity's names, which its lore entry or a speaker usually has too.
_MEANT_BY_A_STATE = (OWN_NAME, SHARED_KEY)


def save_entity(library: Library, entity: Entity) -> Edit:
    """Saves a new or changed entity. No two may answer to one name."""
    name, *aliases = distinct([entity.name, *entity.aliases]) if entity.name.strip() else [""]
    if not name:
        raise StudioError("Give it a name.")
    others = by_name([each for each in library.inside(Entity, entity.story_id) if each.id != entity.id])
    for each in (name, *aliases):
        if other := others.get(folded(each)):
            raise StudioError(f"“{each}” already stands for {other.name}. If they are one, merge them.")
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


def state_book(library: Library, story_id: str) -> Book | None:
    """Returns the book that the story's state was last written into."""
    entries = (library.find(Entry, each.state_entry_id) for each in library.inside(Entity, story_id))
    return next((library.get(Book, each.book_id) for each in entries if each), None)


def write_state(library: Library, scene: Scene, book: Book | None) -> Edit:
    """Writes a keyed entry for each entity as it is after the scene, into the book or a new one."""
    ledger = ledger_of(library, scene.story_id)
    count, story = ledger.line.numbers[scene.id] + 1, ledger.line.story
    start = Edit("", [book]) if book else _new_book(library, scene, f"{story.name}: current state")
    book_id = start.first(Book).id
    present = library.inside(Entry, book_id)
    # By title too, for a book that was written into before another one was.
    titled = {each.get(fields.TITLE): each for each in present}
    siblings = library.lorebook(book_id).children(None) if book else ()
    uid, place = next_uid(present), max((each.place for each in siblings), default=0) + 1
    put: list[Record] = list(start.put)
    for entity in ledger.entities.values():
        title, entry = f"{entity.name}, in “{story.name}”", library.find(Entry, entity.state_entry_id)
        entry = entry if entry and entry.book_id == book_id else titled.get(title)
        if text := ledger.describe(entity.id, count):
            if entry is None:
                entry = Entry(book_id=book_id, uid=uid, place=place, values=_first_values(entity, title))
                uid, place = uid + 1, place + 1
                put += [Silence(entry_id=entry.id, rule=rule.name) for rule in _MEANT_BY_A_STATE]
            keys = distinct([*entry.get(fields.KEYS), entity.name, *entity.aliases])
            values = {fields.CONTENT.name: text, fields.KEYS.name: keys, fields.DISABLED.name: False}
            put += [
                replace(entry, values={**entry.values, **values}),
                replace(entity, state_entry_id=entry.id),
            ]
        elif entry:  # it would tell of a time that is not this one
            put += _switched_off(library, entry.id)
    if not any(isinstance(each, Entry) for each in put):
        raise StudioError(f"The ledger knows nothing after “{scene.name}”, so there is nothing to write.")
    return Edit("write the state into a book", put)


def _new_book(library: Library, scene: Scene, name: str) -> Edit:
    chat = library.find(Chat, scene.chat_id)
    # A chat has one book, which must not be pushed aside.
    if chat and all(each.owner_id != chat.id for each in library.bindings()):
        return books.add_book(library, name, Tier.CHAT, chat.id)
    return books.add_book(library, name)


def _first_values(entity: Entity, title: str) -> dict[str, object]:
    return new_entry_values() | {
        fields.TITLE.name: title,
        fields.WHOLE_WORDS.name: all(each.isascii() for each in (entity.name, *entity.aliases)),
        fields.PREVENT_RECURSION.name: True,  # states name one another, and would all fire at once
    }


def _switched_off(library: Library, entry_id: str | None) -> list[Entry]:
    entry = library.find(Entry, entry_id)
    return [entry.with_value(fields.DISABLED, True)] if entry else []


def _changes_of(library: Library, entity: Entity) -> list[StateChange]:
    return [each for each in library.inside(StateChange, entity.story_id) if each.entity_id == entity.id]
