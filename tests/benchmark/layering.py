"""A story's layers over a long chat."""

import random
import time

from studio.continuity import records
from studio.continuity.layers import LAYERS
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.tokens.catalog import load_tokenizer
from studio.workflows.simulate import layers
from tests.benchmark.measuring import report
from tests.support.world import chat_records

WORDS = [f"w{number}x" for number in range(5000)]


def _records():
    chance = random.Random(1)

    def say(length):
        return " ".join(chance.choices(WORDS, k=length))

    yield from chat_records(*(say(60) for _ in range(2000)))
    yield records.Story(id="s", name="Long")
    yield records.Mind(id="mind", story_id="s", name="Oda")
    yield from (records.Entity(id=name, story_id="s", name=name) for name in WORDS[:300])
    for number in range(500):
        span = {
            "chat_id": "day",
            "first_message_id": f"m{4 * number}",
            "last_message_id": f"m{4 * number + 3}",
        }
        yield records.Scene(id=f"s{number}", story_id="s", place=number, name="", summary=say(40), **span)
        where = {"story_id": "s", "scene_id": f"s{number}"}
        yield from (records.Memory(text=say(12), **where) for _ in range(20))
        yield from (records.MindTurn(mind_id="mind", impression=say(12), **where) for _ in range(2))
        for place in range(40):
            entity, category, verb = map(chance.choice, (WORDS[:300], [*records.Category], [*records.Verb]))
            yield records.StateChange(
                place=place, entity_id=entity, category=category, verb=verb, value=say(2), **where
            )


def a_thousand_turns():
    library, count = Library(_records()), load_tokenizer("estimate").count
    messages = library.transcript("day").messages
    for layer in LAYERS:
        gathered, profile = None, Profile(settings={layer.switch.name: True})
        for when, turns in (("at first", 999), ("after one more turn", 1000)):
            started = time.process_time()
            request = layers.layer_request(library, "day", messages, range(1, 2 * turns, 2), profile)
            gathered = layers.gather(request, {}, earlier=gathered)
            gathered.fitted({text: count(text) for text in gathered.texts})
            report(f"{layer.label} over 1,000 turns, {when}", f"{time.process_time() - started:.2f} s")
