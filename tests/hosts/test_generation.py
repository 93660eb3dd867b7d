"""Whole generations, held to what SillyTavern did."""

import gzip
import json

import pytest

from studio.engine.results import Outcome
from tests.hosts.generated_plays import PlayGenerator
from tests.hosts.played import as_recorded, play
from tests.support.paths import ROOT

# Their tokenizers' files come with an install, so the differential test has them.
NEEDS_AN_INSTALL = ("tokenizer: ", "budget: ")


def recordings():
    for name in ("played-rules", "played-mixed", "played-awkward"):
        packed = (ROOT / f"tests/hosts/conformance/{name}.jsonl.gz").read_bytes()
        for scenario in map(json.loads, gzip.decompress(packed).splitlines()):
            if not scenario["name"].startswith(NEEDS_AN_INSTALL):
                yield pytest.param(scenario, id=f"{name}: {scenario['name']}")


@pytest.mark.parametrize("scenario", list(recordings()))
def test_gives_the_recorded_generation(scenario):
    assert as_recorded(play(scenario), scenario["turns"]) == scenario["turns"]


def test_looking_at_turns_changes_none_and_explanations_agree_with_the_grid():
    for seed in range(9000, 9060):
        replay = play(PlayGenerator(seed).scenario())
        before, overview = list(replay.turns_json()), replay.overview()
        for index in reversed(range(len(overview.turns))):
            assert replay.turn(index).blocks, seed
            for row, entry_id in enumerate(overview.entry_ids):
                assert replay.explain(entry_id, index).outcome is Outcome(overview.outcomes(row)[index]), seed
        assert list(replay.turns_json()) == before, seed
