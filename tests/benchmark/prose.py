"""How soon a long story's prose is read and held against its ledger."""

import random
import time
from dataclasses import replace

from studio.checks.findings import gather
from studio.lore.chat import Chat, Message
from studio.project.edit import Edit
from studio.project.library import Library
from studio.worker.client import Worker
from studio.workflows.problems.story_checking import StoryProblems
from studio.workflows.simulate.jobs import CountTokens
from studio.workflows.simulate.simulation import resolve_setup, stored_setup
from studio.workflows.story.stories import add_chat_scenes
from tests.benchmark.measuring import milliseconds, report
from tests.continuity.prose_cases import flagged_in_labelled_prose, story_of

MESSAGES, CHARACTERS, THINGS, PLACES = 5000, 200, 60, 40
SENTENCES = [
    "*{who} leans against the wall and watches {other} for a while, saying nothing.*",
    "“We should have turned back at the river,” {who} says, “and you know it as well as I do.”",
    "Rain runs down the windows of the {place}, and somewhere below a door is banging in the wind.",
    "{who} picks up the {thing} and turns it over in the light.",
    "For a moment nobody moves. Then {who} laughs, and the others slowly join in.",
    "{who} is waiting at the {place} when the bell begins to ring.",
    "I remember what {other} told me about the {thing}, long before any of this began.",
]


def _story():
    rng = random.Random(1)

    def names(count):
        return [
            "".join(rng.choice("bdklmnrstv") + rng.choice("aeiou") for _ in range(4)) for _ in range(count)
        ]

    people, things, places = [each.title() for each in names(CHARACTERS)], names(THINGS), names(PLACES)
    facts = [(name, "status", "set", "sound", 1) for name in (*things, *places)]
    for number in range(1, MESSAGES, 2):
        kinds = [("location", "set", rng.choice(places)), ("possession", "set", rng.choice(things))]
        facts.append((rng.choice(people), *rng.choice([*kinds * 20, ("status", "set", "dead")]), number))

    def sentence():
        about = {"who": people, "other": people, "thing": things, "place": places}
        return rng.choice(SENTENCES).format(**{key: rng.choice(each) for key, each in about.items()})

    return story_of(
        *((rng.choice(people), " ".join(sentence() for _ in range(6))) for _ in range(MESSAGES)), facts=facts
    )


def long_library():
    ledger, timeline, _ = _story()
    chat = Chat(id="chat", name="Chat")
    said = [
        Message(chat_id=chat.id, place=at, name=each.speaker, text=each.text)
        for at, each in enumerate(timeline.passages)
    ]
    library = Library([chat, *said, ledger.line.story, *ledger.entities.values()])
    library.apply_edit(add_chat_scenes(library, ledger.line.story, chat, 20))
    scenes = library.storyline(ledger.line.story.id).scenes
    rows = ((max(each.last, 0), each.change) for each in timeline.changes)
    tied = [replace(each, scene_id=scenes[at // 20].id, message_id=said[at].id) for at, each in rows]
    library.apply_edit(Edit("", tied))
    return library, said


def five_thousand_messages():
    """Goes the window's way: the job is made, sent to the worker, and its answer is gathered into lines."""
    (library, said), problems = long_library(), StoryProblems()

    def check():
        started = time.perf_counter()
        problems.take(worker.run(problems.job(library, resolve_setup(library, stored_setup(library)))))
        gather(problems.found, ())
        return time.perf_counter() - started

    with Worker() as worker:
        worker.run(CountTokens("estimate", []))  # the window's worker is running already
        figure = f"{check():.1f} s, with {len(problems.found):,} slips"
        report("Reading and checking 5,000 messages of 95 words, with 300 entities", figure)
        waits = []
        for number, old in enumerate(said[1:21], len(said)):
            new = Message(chat_id="chat", place=number, name=old.name, text=f"{old.text} So.")
            library.apply_edit(Edit("", [new]))
            waits.append(check())
    report("The same after a new message", milliseconds(waits))


def labelled_slips():
    for tuned_on, which in ((False, "not tuned on"), (True, "tuned on")):
        flagged, total = flagged_in_labelled_prose(tuned_on=tuned_on)
        for label in total:
            report(
                f"Flagged among model-labelled {label} messages, {which}",
                f"{flagged[label]} of {total[label]}",
            )
