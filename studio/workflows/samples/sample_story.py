"""The sample project's story, built from its source in resources/sample."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from studio.continuity.layers import LAYERS
from studio.continuity.memories.memory_list import ListSettings
from studio.continuity.minds import MindHistory
from studio.continuity.records import (
    Category,
    Entity,
    EntityKind,
    Memory,
    Mind,
    MindTurn,
    Scene,
    StateChange,
    Story,
    Verb,
)
from studio.continuity.scenes import Storyline
from studio.lore.chat import Message
from studio.lore.entry import Entry
from studio.lore.profile import Profile
from studio.lore.record import JsonObject, Record, new_id
from studio.workflows.samples.shipped_books import read_source

_NEARLY_FULL = ListSettings(capped=True, cap=12, auto_show=False)  # so that the board has some at risk


def with_layers(profile: Profile) -> Profile:
    settings = {**profile.settings, **{layer.switch.name: True for layer in LAYERS}}
    return replace(profile, id=new_id(), name="With the story’s layers", settings=settings)


def story_records(messages: Sequence[Message], entries: Sequence[Entry]) -> list[Record]:
    source = read_source("sample/story.toml")
    story = _NEARLY_FULL.stored_in(Story(name=source["name"]))
    entry_ids = {entry.label: entry.id for entry in entries}
    entities = {each["name"]: _entity(story, each, entry_ids) for each in source["entities"]}
    mind = Mind(story_id=story.id, **source["mind"])
    scenes = [_scene(story, place, each, messages) for place, each in enumerate(source["scene"])]
    line = Storyline(story, scenes, lambda _: messages)
    records: list[Record] = [story, *entities.values(), mind]
    turns = []
    for scene, given in zip(scenes, source["scene"], strict=True):
        scene = replace(scene, basis=line.basis(scene.id))
        records += [
            scene,
            *_changes(scene, given, entities, messages),
            *_memories(scene, given),
        ]
        turns.append(_turn(scene, given, mind))
    for step in MindHistory(line, mind, turns).steps:
        records.append(replace(step.turn, judged_id=step.question.candidate_id))
    return records


def _entity(story: Story, given: JsonObject, entry_ids: Mapping[str, str]) -> Entity:
    return Entity(
        story_id=story.id,
        name=given["name"],
        kind=EntityKind(given.get("kind", EntityKind.CHARACTER)),
        aliases=given.get("aliases", []),
        entry_id=entry_ids[given["entry"]] if "entry" in given else None,
    )


def _scene(story: Story, place: int, given: JsonObject, messages: Sequence[Message]) -> Scene:
    first, last = (messages[number - 1] for number in given["messages"])
    return Scene(
        story_id=story.id,
        place=place,
        name=given["name"],
        summary=given["summary"],
        chat_id=first.chat_id,
        first_message_id=first.id,
        last_message_id=last.id,
    )


def _changes(
    scene: Scene, given: JsonObject, entities: Mapping[str, Entity], messages: Sequence[Message]
) -> Iterator[StateChange]:
    for place, (name, category, verb, value, *number) in enumerate(given["changes"]):
        yield StateChange(
            story_id=scene.story_id,
            scene_id=scene.id,
            basis=scene.basis,
            place=place,
            entity_id=entities[name].id,
            category=Category(category),
            verb=Verb(verb),
            value=value,
            message_id=messages[number[0] - 1].id if number else None,
        )


def _memories(scene: Scene, given: JsonObject) -> Iterator[Memory]:
    for row, (topic, text) in enumerate(given["memories"]):
        moment = f"2026-05-12T{int(scene.place) + 9:02}:{row:02}:00.000Z"
        yield Memory(
            story_id=scene.story_id,
            scene_id=scene.id,
            basis=scene.basis,
            topic=topic,
            text=text,
            created=moment,
            used=moment,
        )


def _turn(scene: Scene, given: JsonObject, mind: Mind) -> MindTurn:
    promotion = given.get("promotion", {})
    return MindTurn(
        story_id=scene.story_id,
        scene_id=scene.id,
        basis=scene.basis,
        mind_id=mind.id,
        place=scene.place,
        fills=given.get("fills", []),
        promotion=promotion.get("text", ""),
        replaces=promotion.get("replaces"),
        impression=given["impression"],
    )
