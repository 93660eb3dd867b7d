"""Edits to a story's memories. Each keeps a capped list within its cap."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.memories.memory_list import LEAST_CAP, MOST_CAP, ListSettings, MemoryList
from studio.continuity.records import Memory, Story
from studio.project.edit import Edit
from studio.project.library import Library


@dataclass(frozen=True, slots=True)
class Fact:
    scene_id: str | None
    topic: str
    text: str
    model: str = ""
    passage: str = ""


def memory_list(library: Library, story_id: str) -> MemoryList:
    story = library.find(Story, story_id)
    return MemoryList(library.inside(Memory, story_id), ListSettings.of(story).limit if story else None)


def store(
    library: Library,
    story_id: str,
    scene_id: str | None,
    topic: str,
    text: str,
    *,
    model: str = "",
    passage: str = "",
) -> Edit:
    """The edit's first record is the memory, or the duplicate that was refreshed in its place."""
    return store_all(library, story_id, [Fact(scene_id, topic, text, model, passage)])


def store_all(library: Library, story_id: str, facts: Sequence[Fact]) -> Edit:
    listed, line = memory_list(library, story_id), library.storyline(story_id)
    for fact in facts:
        new = Memory(
            story_id=story_id,
            scene_id=fact.scene_id,
            topic=fact.topic,
            text=fact.text,
            basis=line.basis(fact.scene_id),
            model=fact.model,
            passage=fact.passage,
        )
        stored = listed.store(new)
        if stored.scene_id == new.scene_id and line.is_stale(stored, stored.scene_id):
            listed.put(replace(stored, basis=new.basis))  # drawn again from the present text, so it holds
    return Edit("new memory" if len(facts) == 1 else "new memories", listed.save())


def update(library: Library, memory: Memory, *, text: str | None = None, topic: str | None = None) -> Edit:
    """Changes a memory. New words make it the user's own, and true of its scene's present text."""
    changed = memory if topic is None else replace(memory, topic=topic.strip())
    if text is not None and text.strip() != memory.text:
        basis = library.storyline(memory.story_id).basis(memory.scene_id)
        changed = replace(changed, text=text, basis=basis, model="", passage="")
    listed = memory_list(library, memory.story_id)
    if changed != memory:
        listed.update(changed)
    return Edit("change memory", listed.save())


def move(library: Library, memories: Sequence[Memory], scene_id: str | None) -> Edit:
    basis = library.storyline(memories[0].story_id).basis(scene_id)
    moved = [replace(each, scene_id=scene_id, basis=basis) for each in memories if each.scene_id != scene_id]
    return Edit(_label(memories, "move memory", "move {:,} memories"), moved)


def touch(library: Library, memories: Sequence[Memory]) -> Edit:
    """Marks them as just used, which also restores forgotten ones."""
    listed = memory_list(library, memories[0].story_id)
    listed.touch(memories)
    if any(each.archived for each in memories):
        return Edit(_label(memories, "restore memory", "restore {:,} memories"), listed.save())
    return Edit(_label(memories, "refresh memory", "refresh {:,} memories"), listed.save())


def touch_found(library: Library, story_id: str, query: str) -> Edit | None:
    """Marks the memories that a search finds as used, if it finds any."""
    listed = memory_list(library, story_id)
    hits = listed.search(query)
    done = f"Marked {counted(len(hits), 'memory')} as used."
    return Edit("search memories", listed.save(), done=done) if hits else None


def forget(memories: Sequence[Memory]) -> Edit:
    label = _label(memories, "forget memory", "forget {:,} memories")
    return Edit(label, [replace(each, archived=True) for each in memories])


def delete(memories: Sequence[Memory]) -> Edit:
    return Edit.deleting(_label(memories, "memory", "{:,} memories"), memories)


def configure(library: Library, story: Story, settings: ListSettings) -> Edit:
    if not LEAST_CAP <= settings.cap <= MOST_CAP:
        raise StudioError(f"The limit on memories must be from {LEAST_CAP} to {MOST_CAP:,}.")
    overflow = MemoryList(library.inside(Memory, story.id), settings.limit).save()
    return Edit("change the memory list", [settings.stored_in(story), *overflow])


def pushed_out(library: Library, edit: Edit) -> list[Memory]:
    """Returns the memories that an edit, not yet applied, would archive."""
    gone = (each for each in edit.put if isinstance(each, Memory) and each.archived)
    return [each for each in gone if not ((before := library.find(Memory, each.id)) and before.archived)]


def _label(memories: Sequence[Memory], one: str, several: str) -> str:
    return one if len(memories) == 1 else several.format(len(memories))
