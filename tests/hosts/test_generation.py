"""Whole generations, held to what SillyTavern did."""

import gzip
import json

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.engine.results import Outcome
from tests.hosts.generated_plays import PlayGenerator
from tests.hosts.played import as_recorded, play
from tests.support.paths import ROOT

# The other tokenizers' files come with an install, so the differential test has them.
AT_HAND = ("estimate", "gpt2", "cl100k_base")


def can_count(scenario):
    return scenario_from_json(scenario).request.profile.tokenizer in AT_HAND


def recordings():
    for name in ("played-rules", "played-mixed", "played-awkward"):
        packed = (ROOT / f"tests/hosts/conformance/{name}.jsonl.gz").read_bytes()
        for scenario in map(json.loads, gzip.decompress(packed).splitlines()):
            if can_count(scenario):
                yield pytest.param(scenario, id=f"{name}: {scenario['name']}")


@pytest.mark.parametrize("scenario", list(recordings()))
def test_gives_the_recorded_generation(scenario):
    assert as_recorded(play(scenario), scenario["turns"]) == scenario["turns"]


def test_looking_at_turns_changes_none_and_explanations_agree_with_the_grid():
    for scenario in filter(can_count, (PlayGenerator(seed).scenario() for seed in range(9000, 9070))):
        replay, seed = play(scenario), scenario["name"]
        before, overview = list(replay.turns_json()), replay.overview()
        for index in reversed(range(len(overview.turns))):
            assert replay.turn(index).blocks, seed
            for row, entry_id in enumerate(overview.entry_ids):
                assert replay.explain(entry_id, index).outcome is Outcome(overview.outcomes(row)[index]), seed
        assert list(replay.turns_json()) == before, seed
