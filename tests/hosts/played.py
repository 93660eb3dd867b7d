"""Replays a played scenario, and gives its turns as the recordings spell them."""

import json
from array import array
from dataclasses import replace

from studio.analysis.scenarios.reader import scenario_from_json
from studio.engine.request import Vectors
from studio.hosts.registry import run_replay
from studio.workflows.simulate.default_prompts import with_default_prompts
from tests.support.word_vectors import word_vector

_ONLY_IF_ANY = ("variables", "timers", "sent", "received")


def play(scenario):
    request, known = scenario_from_json(scenario).request, {}
    request = replace(request, profile=with_default_prompts(request.profile))
    while True:
        replay = run_replay(replace(request, vectors=Vectors(by_text=dict(known))))
        if not (missing := replay.overview().missing_vectors):
            return replay
        known |= {text: array("f", word_vector(text)).tobytes() for text in missing}


def as_recorded(replay, recorded_turns):
    turns = json.loads(json.dumps(list(replay.turns_json())))
    keys = {key for turn in recorded_turns for key in turn}
    keys |= set(_ONLY_IF_ANY) if "speaker" in keys else set()
    return [{key: value for key, value in turn.items() if key in keys} for turn in turns]
