"""A story's memories, from and to Tavern Harness's folder."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from studio.common.english import counted
from studio.common.errors import Notice, StudioError
from studio.continuity.memories.memory_list import MOST_CAP, ListSettings, MemoryList, by_recency, file_id
from studio.continuity.records import Memory, Story
from studio.formats.codec import NoticeCollector
from studio.formats.io.backups import kept_in, replace_file
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.stories import harness_memory
from studio.formats.stories.harness_memory import CONFIG_FILE, MEMORIES_FILE
from studio.lore.record import JsonObject
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.workflows.story.memories.memories import pushed_out

_OTHER_CONFIG = "memory_config"


@dataclass(frozen=True)
class MemoryFile:
    memories: Sequence[Memory]
    config: tuple[ListSettings, JsonObject] | None
    notices: tuple[Notice, ...]


def set_apart(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """Separates files of memories from the rest. A config.json beside such a file is read with it."""
    found = [path for path in paths if _holds_memories(path)]
    taken = {*found, *(path.with_name(CONFIG_FILE) for path in found)}
    return found, [path for path in paths if path not in taken]


def _holds_memories(path: Path) -> bool:
    if path.suffix.lower() == ".jsonl":
        with suppress(StudioError), errors_named(path.name):  # the ordinary import says what is wrong
            return harness_memory.is_memory_file(file_bytes(path), path.name.lower())
    return False


def read(path: Path, story_id: str) -> MemoryFile:
    """Reads a file of memories with the config.json beside it, if there is one."""
    notices, config = NoticeCollector(), None
    with errors_named(path.name):
        memories = harness_memory.read_memories(file_bytes(path), story_id, notices)
    if (config_path := path.with_name(CONFIG_FILE)).is_file():
        with errors_named(CONFIG_FILE):
            config = harness_memory.read_config(file_bytes(config_path), notices)
    return MemoryFile(memories, config, notices.all())


def take_in(library: Library, story: Story, file: MemoryFile) -> tuple[Edit, str]:
    """Returns the edit that imports the file, and a sentence on it. The story may be a new one."""
    present = library.inside(Memory, story.id)
    if file.config:
        settings, others = file.config
        story = settings.stored_in(replace(story, settings={**story.settings, _OTHER_CONFIG: others}))
    listed = MemoryList(present, ListSettings.of(story).limit)
    by_id, by_text = {file_id(each): each for each in present}, {each.text: each for each in present}
    added = 0
    for read_in in file.memories:
        twin = by_id.pop(file_id(read_in), None) or by_text.get(read_in.text)
        if twin is None:
            listed.put(read_in)
            added += 1
        elif file_id(twin) == file_id(read_in) and read_in.updated > twin.updated:
            used = max(read_in.used, twin.used)
            listed.put(replace(read_in, id=twin.id, scene_id=twin.scene_id, used=used))
        elif read_in.used > twin.used:
            listed.put(replace(twin, used=read_in.used, archived=False))
    edit = Edit("import memories", [story, *listed.save()], origin=Origin.FILE)
    news = f"Imported {counted(added, 'memory')}."
    if known := len(file.memories) - added:
        news += f" Already in the story: {known:,}."
    if lost := len(pushed_out(library, edit)):
        news += f" Moved to Forgotten, because the list is full: {lost:,}."
    return edit, news


def files_for(library: Library, story: Story) -> tuple[dict[str, bytes], list[str]]:
    """Returns the files by name, and what they cannot hold. An uncapped list gets a cap that fits."""
    kept, settings = by_recency(library.inside(Memory, story.id)), ListSettings.of(story)
    settings = replace(settings, cap=min(max(settings.cap, len(kept)), MOST_CAP))
    losses = []
    if any(each.scene_id for each in kept):
        losses.append("The files do not say which scene a memory belongs to.")
    if len(kept) > MOST_CAP:
        losses.append(
            f"Tavern Harness keeps {MOST_CAP:,} memories at most, and will drop the least recently used."
        )
    files = {
        MEMORIES_FILE: harness_memory.write_memories(kept),
        CONFIG_FILE: harness_memory.write_config(settings, story.settings.get(_OTHER_CONFIG, {})),
    }
    return files, losses


def write(folder: Path, files: dict[str, bytes], story: Story) -> list[str]:
    """Returns sentences that name the backups."""
    return [
        text for name, data in files.items() for text in kept_in(replace_file(folder / name, data, story.id))
    ]
