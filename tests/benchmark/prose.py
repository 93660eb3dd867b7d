"""How soon a long story's prose is read and held against its ledger."""

import random
import time

from studio.continuity.prose.slips import slips_in
from studio.continuity.prose.timeline import Passage
from tests.benchmark.measuring import milliseconds, report
from tests.continuity.prose_cases import story_of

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


def five_thousand_messages():
    ledger, timeline, reader = _story()
    started = time.perf_counter()
    found = len(list(slips_in(ledger, timeline, reader)))
    figure = f"{time.perf_counter() - started:.1f} s, with {found:,} slips"
    report("Reading and checking 5,000 messages of 95 words, with 300 entities", figure)
    waits = []
    for number, old in enumerate(timeline.passages[:20]):
        timeline.passages.append(Passage(f"new {number}", f"{old.text} So.", speaker=old.speaker))
        started = time.perf_counter()
        list(slips_in(ledger, timeline, reader))
        waits.append(time.perf_counter() - started)
    report("The same after a new message", milliseconds(waits))
