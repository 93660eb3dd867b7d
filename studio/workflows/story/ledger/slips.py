"""What can be done about a slip: record the change that makes it right, or look at the earlier fact."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

from studio.checks.problem import Problem, Recording
from studio.common.english import counted
from studio.common.errors import StudioError
from studio.continuity.ledger import by_name, folded
from studio.continuity.records import Entity, Scene, StateChange, Story
from studio.continuity.scenes import Storyline
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.story.stories import add_chat_scenes, uncovered_messages

_SCENE_LENGTH = 20  # messages, of a scene that is made only to hold a change


def record_slip(library: Library, problem: Problem) -> Edit:
    """Records that the prose is right. `problem.fixes[0].label` says what that means."""
    recording = problem.fixes[0].recording
    if not (recording and still_applies(library, recording)):
        raise StudioError("The story has changed since it was checked, so nothing was recorded.")
    return record_all(library, [recording])


def earlier_fact(library: Library, problem: Problem) -> StateChange | None:
    """Returns the change that a problem conflicts with. `navigator.to_record` leads to its cell."""
    return next(filter(None, (library.find(StateChange, each) for each in problem.related)), None)


def still_applies(library: Library, recording: Recording) -> bool:
    scene, message = library.find(Scene, recording.scene_id), library.find(Message, recording.message_id)
    source = message if recording.message_id else scene
    is_there = library.find(Story, recording.story_id) and (scene or not recording.scene_id)
    return bool(is_there and source and recording.words in source.text)


def record_all(library: Library, recordings: Sequence[Recording]) -> Edit:
    """Records facts of one story, each in its place. Entities and scenes are made where there are none."""
    story = library.get(Story, recordings[0].story_id)
    loose = [library.get(Message, each.message_id or "") for each in recordings if not each.scene_id]
    line, holding = scenes_holding(library, story, loose)
    homes = [each.scene_id or holding.get(each.message_id or "", "") for each in recordings]
    if not all(homes):
        raise StudioError("That message is in no scene of the story, so nothing was recorded.")
    known, entities = by_name(library.inside(Entity, story.id)), list[Entity]()
    rows = {each.id: row for messages in line.chats.values() for row, each in enumerate(messages)}
    orders: defaultdict[str, list[StateChange]] = defaultdict(list)
    for change in sorted(library.inside(StateChange, story.id), key=lambda each: each.place):
        orders[change.scene_id].append(change)

    def entity_id(name: str) -> str:
        if entity := library.find(Entity, name) or known.get(folded(name)):
            return entity.id
        entities.append(known.setdefault(folded(name), Entity(story_id=story.id, name=name.strip())))
        return entities[-1].id

    for recording, scene_id in zip(recordings, homes, strict=True):
        order, row = orders[scene_id], rows.get(recording.message_id or "", len(rows))
        later = (
            at
            for at, each in enumerate(order)
            if each.id == recording.before_id or rows.get(each.message_id or "", -1) > row
        )
        at = next(later, len(order))
        order[at:at] = (
            StateChange(
                story_id=story.id,
                scene_id=scene_id,
                entity_id=entity_id(fact.entity_id),
                category=fact.category,
                verb=fact.verb,
                value=fact.value,
                message_id=recording.message_id,
                basis=line.basis(scene_id),
                passage=recording.words,
            )
            for fact in recording.facts
        )
    changes = [
        replace(each, place=at) for home in dict.fromkeys(homes) for at, each in enumerate(orders[home])
    ]
    what = counted(sum(len(each.facts) for each in recordings), "change")
    scenes = [each for each in line.scenes if each != library.record(each.id)]
    return Edit(f"record {what}", [*scenes, *entities, *changes], done=f"Recorded {what}.")


def scenes_holding(
    library: Library, story: Story, messages: Sequence[Message]
) -> tuple[Storyline, dict[str, str]]:
    """Returns the story, with new scenes if these lie past its last, and each message's scene, by id."""
    line, wanted = library.storyline(story.id), {each.id for each in messages}
    rest = uncovered_messages(library, story.id, messages[-1].chat_id) if messages else ()
    if any(each.id in wanted for each in rest):
        grown = add_chat_scenes(library, story, library.get(Chat, rest[0].chat_id), _SCENE_LENGTH)
        scenes = [each for each in grown.put if isinstance(each, Scene)]
        line = Storyline(story, scenes, library.messages_of)
    return line, {each.id: scene.id for scene in line.scenes if wanted for each in line.messages(scene)}
