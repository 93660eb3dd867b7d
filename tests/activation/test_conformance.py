"""SillyTavern's recorded answers."""

import gzip
import json
import math
from pathlib import Path

import pytest

from studio.activation.hosts import run_replay
from studio.activation.sillytavern.sorting import highest_first
from studio.formats.scenario import scenario_from_json
from tests.activation.building import answer_of

FOLDER = Path(__file__).parent / "conformance"
RECORDINGS = [
    pytest.param(scenario, id=f"{path.name.partition('.')[0]}: {scenario['name']}")
    for path in sorted(FOLDER.glob("*.jsonl.gz"))
    for scenario in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
]


@pytest.mark.parametrize("scenario", RECORDINGS)
def test_gives_the_recorded_answer(scenario):
    assert answer_of(run_replay(scenario_from_json(scenario).request)) == scenario["turns"]


def test_entries_with_no_order_sort_as_in_chromium():
    for case in json.loads(gzip.decompress((FOLDER / "chromium-sorts.json.gz").read_bytes())):
        orders = [math.nan if order is None else order for order in case["orders"]]
        assert highest_first(range(len(orders)), orders.__getitem__) == case["sorted"]
