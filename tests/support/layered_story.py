"""A short story over the tiny world's chat, with something for each layer."""

from studio.continuity.layers import LAYERS
from studio.continuity.records import (
    Category,
    Entity,
    Memory,
    Mind,
    MindTurn,
    Scene,
    StateChange,
    Story,
    Verb,
)

# Ren speaks first, so the turns follow messages 0, 2, 4 and 6.
TEXTS = ("The wheel creaks.", "Yes.", "Oda has a key.", "So.", "The weir leaks.", "Oh.", "Pim, the flour!")
ALL_ON = {layer.switch.name: True for layer in LAYERS}


def _scene(number, first, last, summary):
    messages = {"chat_id": "day", "first_message_id": f"m{first}", "last_message_id": f"m{last}"}
    return Scene(id=f"s{number}", story_id="s", place=number, name=f"S{number}", summary=summary, **messages)


def _change(scene_id, place, name, verb, value, message_id=None):
    where = {"story_id": "s", "scene_id": scene_id, "place": place, "message_id": message_id}
    return StateChange(entity_id=name.lower(), category=Category.POSSESSION, verb=verb, value=value, **where)


def story_records():
    mind = {"story_id": "s", "mind_id": "mind"}
    return [
        Story(id="s", name="Flood"),
        _scene(0, 0, 3, "Ren arrives."),
        _scene(1, 4, 5, "The <b>weir</b> gives."),
        _scene(2, 6, 6, "All is wet."),
        Entity(id="pim", story_id="s", name="Pim"),
        Entity(id="oda", story_id="s", name="Oda"),
        _change("s0", 0, "Oda", Verb.SET, "lamp"),
        _change("s0", 1, "Oda", Verb.ADD, "key", "m2"),
        _change("s0", 2, "Pim", Verb.ADD, "sack"),
        _change("s1", 0, "Oda", Verb.REMOVE, "key", "m5"),
        Memory(story_id="s", text="The wheel is oak."),
        Memory(story_id="s", scene_id="s1", text="The weir broke."),
        Memory(story_id="s", text="The weir was new.", archived=True),
        Mind(id="mind", story_id="s", name="Oda", impressions_size=3, mindspace_size=1),
        MindTurn(**mind, scene_id="s0", message_id="m1", fills=["Debts."], impression="A stranger."),
        MindTurn(**mind, scene_id="s1", place=1, impression="Water."),
    ]
