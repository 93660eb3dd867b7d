"""The hosts' recorded answers."""

import gzip
import json
import math
from pathlib import Path

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.hosts.registry import run_replay
from studio.hosts.sillytavern.scan.sorting import highest_first
from studio.hosts.terva.settings import TRUSTED
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.workflows.files.sources import read_sources
from studio.workflows.simulate.source_replay import find_chat, request_from_sources
from tests.hosts.building import answer_of
from tests.support.terva_folders import put_recording, recorded_part, recorded_turns, recordings

FOLDER = Path(__file__).parent / "conformance"
RECORDINGS = [
    pytest.param(scenario, id=f"{path.name.partition('.')[0]}: {scenario['name']}")
    for path in sorted(FOLDER.glob("*.jsonl.gz"))
    if path.name != "terva.jsonl.gz"
    for scenario in map(json.loads, gzip.decompress(path.read_bytes()).splitlines())
]


@pytest.mark.parametrize("scenario", RECORDINGS)
def test_gives_the_recorded_answer(scenario):
    assert answer_of(run_replay(scenario_from_json(scenario).request)) == scenario["turns"]


@pytest.mark.parametrize("scenario", recordings(), ids=lambda scenario: scenario["name"])
def test_lore_on_disk_gives_tervas_recorded_answer(scenario, tmp_path):
    books = [(Tier(tier), path) for tier, path in put_recording(tmp_path, scenario)]
    cards = [path for tier, path in books if tier is Tier.CHARACTER]
    sources = read_sources(cards, [each for each in books if each[1] not in cards])
    profile = Profile(host="terva", settings={TRUSTED.name: scenario["settings"].get("trusted", True)})
    request = request_from_sources(sources, find_chat(sources, tmp_path / "chat.jsonl"), profile, None, None)
    assert recorded_part(run_replay(request).turns_json()) == recorded_turns(scenario)


def test_entries_with_no_order_sort_as_in_chromium():
    for case in json.loads(gzip.decompress((FOLDER / "chromium-sorts.json.gz").read_bytes())):
        orders = [math.nan if order is None else order for order in case["orders"]]
        assert highest_first(range(len(orders)), orders.__getitem__) == case["sorted"]
