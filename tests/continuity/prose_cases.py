"""A small story's ledger, and sentences to hold against it. The sentences and their labels are model-made."""

import gzip
import json
from collections import Counter
from pathlib import Path

from studio.continuity.ledger import Ledger
from studio.continuity.prose.reader import Reader
from studio.continuity.prose.slips import slips_at
from studio.continuity.prose.standing import Standing
from studio.continuity.prose.timeline import numbered_timeline
from studio.continuity.records import Category, Entity, Scene, StateChange, Story, Verb
from studio.continuity.scenes import Storyline
from studio.lore.chat import Message

FACTS = [
    ("Bren Oakes", "status", "set", "dead"),
    ("Ada", "possession", "add", "brass key"),
    ("Ada", "possession", "add", "lantern"),
    ("Ada", "possession", "add", "sword"),
    ("Ada", "location", "set", "the inn"),
    ("Corin", "location", "set", "the old mill"),
    ("Rowan", "location", "set", "the inn"),
    ("Wren", "location", "set", "harbor"),
]


def story_of(*said, facts=FACTS, user="Rowan"):
    """Each is a narrator's text, or a speaker and a text. A fact may end with its message's number."""
    story = Story(name="Story")
    scene = Scene(story_id=story.id, name="One")
    entities = {fact[0]: Entity(id=fact[0], story_id=story.id, name=fact[0]) for fact in facts}
    about = {"story_id": story.id, "scene_id": scene.id}
    changes = [
        StateChange(
            **about, place=at, entity_id=name, category=Category(category), verb=Verb(verb), value=value
        )
        for at, (name, category, verb, value, *_) in enumerate(facts)
    ]
    numbers = {change.id: fact[4] for change, fact in zip(changes, facts, strict=True) if len(fact) > 4}
    lines = [(user, "Go on."), *(("Narrator", each) if isinstance(each, str) else each for each in said)]
    messages = [
        Message(chat_id="chat", place=at, name=name, text=text, is_user=name == user)
        for at, (name, text) in enumerate(lines)
    ]
    ledger = Ledger(Storyline(story, [scene], lambda _: ()), entities.values(), changes)
    return ledger, numbered_timeline(ledger, messages, numbers), Reader()


def slips_in(ledger, timeline, reader):
    reader.know(ledger.entities.values(), timeline.passages)
    standing = Standing(ledger, timeline.changes, reader.language)
    for at, passage in enumerate(timeline.passages):
        standing.go_to(at)
        yield from slips_at(standing, passage, reader)


def slips_of(*said, **more):
    return [(each.kind.name, each.entity_id) for each in slips_in(*story_of(*said, **more))]


def flagged_in_labelled_prose(*, tuned_on):
    """Returns how many messages are flagged and how many there are, for "slips" and for "sound"."""
    flagged, total = Counter(), Counter()
    for story in json.loads(gzip.decompress(Path(__file__).with_name("labelled_prose.json.gz").read_bytes())):
        for label in ("slips", "sound") if story["tuned_on"] == tuned_on else ():
            for said in story[label]:
                total[label] += 1
                flagged[label] += bool(slips_of("So.", said, facts=story["facts"], user=story["user"]))
    return flagged, total
