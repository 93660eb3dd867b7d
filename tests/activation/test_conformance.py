"""SillyTavern's recorded answers."""

import gzip
import json
from pathlib import Path

import pytest

from studio.activation.hosts import run_replay
from studio.formats.scenario import scenario_from_json
from tests.activation.building import answer_of

RECORDINGS = [
    pytest.param(scenario, id=f"{path.name.partition('.')[0]}: {scenario['name']}")
    for path in sorted((Path(__file__).parent / "conformance").glob("*.jsonl.gz"))
    for scenario in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
]


@pytest.mark.parametrize("scenario", RECORDINGS)
def test_gives_the_recorded_answer(scenario):
    assert answer_of(run_replay(scenario_from_json(scenario).request)) == scenario["turns"]
