"""The prose that recall searches: a chat file's, or a project's chats and written scenes."""

from collections.abc import Sequence
from pathlib import Path

from studio.common.errors import Notice, StudioError, shown_name
from studio.continuity.prose.timeline import Passage, chat_passages
from studio.continuity.records import Scene
from studio.formats import registry
from studio.formats.chats.speakers import KnownNames, assign_speakers
from studio.lore.chat import Chat, Transcript
from studio.workflows.files.sources import is_meant_as_project


def read_passages(path: Path) -> tuple[list[Passage], dict[str, str], Sequence[Notice]]:
    """Also returns the names of the chats and scenes, by id."""
    chats: Sequence[Transcript]
    if is_meant_as_project(path):
        from studio.project.project import read_project  # SQLAlchemy is slow to import

        library, notices = read_project(path), tuple[Notice, ...]()
        chats = library.transcripts()
        scenes = [each for each in library.all(Scene) if each.chat_id is None]
    else:
        contents = assign_speakers(registry.read_file(path, KnownNames()), KnownNames())
        chats, scenes, notices = contents.transcripts, [], contents.notices
    if not (chats or scenes):
        raise StudioError(f"{shown_name(path)}: it has no chat and no scene to search.")
    passages = [passage for each in chats for passage in chat_passages(each.messages)]
    passages += (Passage(each.id, each.text, each.id) for each in scenes)
    named: list[Chat | Scene] = [*(each.chat for each in chats), *scenes]
    return passages, {each.id: each.name for each in named}, notices
