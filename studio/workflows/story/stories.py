"""Edits to stories and their scenes."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TypeVar

from studio.common.errors import StudioError
from studio.continuity.entity_suggestions import speakers
from studio.continuity.ledger import scene_labels
from studio.continuity.records import Entity, Memory, Mind, MindTurn, Scene, StateChange, Story, StoryPart
from studio.continuity.scene_breaks import SceneRun
from studio.continuity.scenes import Storyline
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit, Origin
from studio.project.library import Library
from studio.workflows.wording import unused_name

SceneNote = StateChange | Memory | MindTurn
N = TypeVar("N", bound=SceneNote)
_PARTS: tuple[type[StoryPart], ...] = (Scene, Entity, StateChange, Memory, Mind, MindTurn)


def add_story(library: Library, name: str = "New story") -> Edit:
    story = Story(name=unused_name(name, (each.name for each in library.all(Story))))
    return Edit("new story", [story])


def start_story(library: Library) -> Edit:
    """Adds a story with one empty scene."""
    story = add_story(library)
    return story.then(Edit("", [Scene(story_id=story.first(Story).id, name="Scene 1")]))


def rename_story(story: Story, name: str) -> Edit:
    return Edit("rename story", [replace(story, name=name)])


def delete_story(library: Library, story: Story) -> Edit:
    parts = [part for kind in _PARTS for part in library.inside(kind, story.id)]
    return Edit.deleting(f"the story “{story.name}”", [story, *parts])


def story_of_chat(library: Library, chat_id: str) -> Story | None:
    scene = next((each for each in library.all(Scene) if each.chat_id == chat_id), None)
    return library.get(Story, scene.story_id) if scene else None


def add_scene(library: Library, story_id: str, after: Scene | None = None) -> Edit:
    scenes = list(library.storyline(story_id).scenes)
    new = Scene(story_id=story_id, name=_fresh_names(scenes, 1)[0])
    scenes.insert(scenes.index(after) + 1 if after else len(scenes), new)
    return Edit("new scene", _numbered(scenes))


def uncovered_messages(library: Library, story_id: str | None, chat_id: str) -> Sequence[Message]:
    """Returns the messages after the story's last scene in that chat."""
    covered = 0
    if story_id is not None and library.find(Story, story_id):
        line = library.storyline(story_id)
        covered = max((line.span(each).stop for each in line.scenes if each.chat_id == chat_id), default=0)
    return library.transcript(chat_id).messages[covered:]


def add_chat_scenes(library: Library, story: Story, chat: Chat, length: int) -> Edit:
    """Cuts the rest of the chat into scenes of that many messages. The story may be a new one."""
    return add_scene_runs(
        library, story, chat, even_runs(uncovered_messages(library, story.id, chat.id), length)
    )


def even_runs(messages: Sequence[Message], length: int) -> list[SceneRun]:
    return [SceneRun(messages[start : start + length], "") for start in range(0, len(messages), length)]


def add_scene_runs(library: Library, story: Story, chat: Chat, runs: Sequence[SceneRun]) -> Edit:
    """A run without a name gets a number."""
    if not runs:
        raise StudioError(f"Every message of “{chat.name}” is in a scene already.")
    earlier = library.storyline(story.id).scenes if library.find(Story, story.id) else []
    new = [
        Scene(
            story_id=story.id,
            name=run.name or numbered,
            chat_id=chat.id,
            first_message_id=run.messages[0].id,
            last_message_id=run.messages[-1].id,
        )
        for numbered, run in zip(_fresh_names(earlier, len(runs)), runs, strict=True)
    ]
    labels = scene_labels([*earlier, *new])
    new = [replace(each, name=labels[each.id]) for each in new]
    return Edit("add scenes", [story, *_numbered([*earlier, *new])])


def add_speakers(library: Library, story: Story, runs: Sequence[SceneRun]) -> Edit:
    names = dict.fromkeys(each.name for run in runs for each in run.messages if not each.hidden)
    return Edit("add the speakers", speakers(story.id, names, library.inside(Entity, story.id)))


def rename_scene(scene: Scene, name: str) -> Edit:
    return Edit("rename scene", [replace(scene, name=name)], merge_key=(scene.id, "name"))


def set_text(scene: Scene, text: str) -> Edit:
    return Edit("change scene", [replace(scene, text=text)], merge_key=(scene.id, "text"))


def set_summary(library: Library, scene: Scene, summary: str) -> Edit:
    basis = library.storyline(scene.story_id).basis(scene.id) if summary else ""
    changed = replace(scene, summary=summary, basis=basis, model="", passage="")
    return Edit("change summary", [changed], merge_key=(scene.id, "summary"))


def set_range(scene: Scene, first: Message, last: Message) -> Edit:
    changed = replace(scene, first_message_id=first.id, last_message_id=last.id)
    return Edit("change the scene’s messages", [changed], merge_key=(scene.id, "range"))


def move_scene(library: Library, scene: Scene, number: int) -> Edit:
    scenes = [each for each in library.storyline(scene.story_id).scenes if each.id != scene.id]
    scenes.insert(max(number, 0), scene)
    return Edit("move scene", _numbered(scenes))


def notes_of(library: Library, scene: Scene) -> list[SceneNote]:
    everything: list[SceneNote] = [
        *library.inside(StateChange, scene.story_id),
        *library.inside(Memory, scene.story_id),
        *library.inside(MindTurn, scene.story_id),
    ]
    return [each for each in everything if each.scene_id == scene.id]


def delete_scene(library: Library, scene: Scene) -> Edit:
    return Edit.deleting(f"the scene “{scene.name}”", [scene, *notes_of(library, scene)])


def stale_in(library: Library, scene: Scene) -> list[Scene | SceneNote]:
    """Returns the scene's outdated notes. The scene itself stands for its summary."""
    line = library.storyline(scene.story_id)
    drawn: list[Scene | SceneNote] = [scene, *notes_of(library, scene)]
    return [each for each in drawn if line.is_stale(each, scene.id)]


def stale_scene_ids(library: Library, story_id: str) -> set[str]:
    line = library.storyline(story_id)
    bases = {(each.id, each.basis) for each in line.scenes}
    bases |= {(each.scene_id, each.basis) for each in library.inside(StateChange, story_id)}
    for kind in (Memory, MindTurn):
        notes: Sequence[Memory | MindTurn] = library.inside(kind, story_id)
        bases |= {(each.scene_id, each.basis) for each in notes if each.scene_id}
    return {scene_id for scene_id, basis in bases if basis and basis != line.basis(scene_id)}


def confirm(library: Library, drawn: Sequence[Scene | SceneNote]) -> Edit:
    """Says that these still hold for their scenes' present text."""

    def confirmed(each: Scene | SceneNote) -> Scene | SceneNote:
        scene_id = each.id if isinstance(each, Scene) else each.scene_id
        return replace(each, basis=library.storyline(each.story_id).basis(scene_id))

    return Edit("confirm", [confirmed(each) for each in drawn])


def split_scene(library: Library, scene: Scene, at: int) -> Edit:
    """`at` is a character of a written scene, or the row in its chat of the second half's first message.

    What is not known to come from the first half goes to the second, so that nothing is known too early.
    """
    line = library.storyline(scene.story_id)
    name = unused_name(scene.name, (each.name for each in line.scenes))
    second = Scene(
        story_id=scene.story_id, name=name, chat_id=scene.chat_id, last_message_id=scene.last_message_id
    )
    early_messages: set[str] = set()
    if scene.chat_id is None:
        if not (scene.text[:at].strip() and scene.text[at:].strip()):
            raise StudioError("Put the cursor where the second scene should begin.")
        first, second = (
            replace(scene, text=scene.text[:at].rstrip()),
            replace(second, text=scene.text[at:].lstrip()),
        )
    else:
        span, messages = line.span(scene), line.chats[scene.chat_id]
        if at not in span[1:]:
            raise StudioError("Choose the message with which the second scene should begin.")
        first = replace(scene, last_message_id=messages[at - 1].id)
        second = replace(second, first_message_id=messages[at].id)
        early_messages = {each.id for each in messages[span.start : at]}
    number = line.numbers[scene.id]
    scenes = _numbered([*line.scenes[:number], first, second, *line.scenes[number + 1 :]])
    after = Storyline(line.story, scenes, line.chats.__getitem__)

    notes = notes_of(library, scene)
    early = _early_ids(notes, early_messages, after.text(first))

    def rehoused(note: N) -> N:
        home = first if note.id in early else second
        was_fresh = note.basis == line.basis(scene.id)
        return replace(note, scene_id=home.id, basis=after.basis(home.id) if was_fresh else note.basis)

    return Edit("split scene", [*scenes, *map(rehoused, notes)], origin=Origin.DERIVED)


def _early_ids(notes: Sequence[SceneNote], message_ids: set[str], text: str) -> set[str]:
    """Returns the ids of the notes of a split scene's first half, which has these messages and text."""
    early = {
        each.id
        for each in notes
        if getattr(each, "message_id", None) in message_ids or (each.passage and each.passage in text)
    }
    # A cell's changes must keep their order, or the split would alter what is true after both halves.
    cells = set()
    changes = sorted((each for each in notes if isinstance(each, StateChange)), key=lambda each: each.place)
    for each in reversed(changes):
        if each.id in early or (each.entity_id, each.category) in cells:
            cells.add((each.entity_id, each.category))
            early.add(each.id)
    return early


def _numbered(scenes: Sequence[Scene]) -> list[Scene]:
    return [
        scene if scene.place == number else replace(scene, place=number)
        for number, scene in enumerate(scenes)
    ]


def _fresh_names(scenes: Sequence[Scene], count: int) -> list[str]:
    taken = {scene.name for scene in scenes}
    names = (f"Scene {number}" for number in range(len(scenes) + 1, 2 * len(scenes) + count + 1))
    return [name for name in names if name not in taken][:count]
