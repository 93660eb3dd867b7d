import json
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import read_scenarios
from studio.analysis.scenarios.writer import write_scenario
from studio.common.errors import StudioError
from studio.hosts.registry import run_replay
from studio.project.library import Library
from studio.workflows.samples.sample import sample_records
from studio.workflows.simulate.simulation import name_only_card, request_for, resolve_setup, stored_setup


def sample_request(**profile):
    library = Library(sample_records())
    request = request_for(library, resolve_setup(library, stored_setup(library)), "estimate")
    return replace(request, profile=replace(request.profile, **profile))


def group_request():
    request = sample_request()
    return replace(request, cards=(name_only_card("Someone else"), *request.cards))


@pytest.mark.parametrize(
    ("make", "is_plain"),
    [
        (lambda: sample_request(seed=11), True),
        (lambda: sample_request(budget=300, context=100), False),
        (lambda: sample_request(host="terva"), False),
        (group_request, False),
    ],
)
def test_a_saved_scenario_replays_to_its_own_answer(tmp_path, make, is_plain):
    request = make()
    turns = list(run_replay(request).turns_json())
    (tmp_path / "saved.jsonl").write_bytes(write_scenario("Saved", request, turns))
    (scenario,) = read_scenarios(tmp_path / "saved.jsonl")
    assert list(run_replay(scenario.request).turns_json()) == turns
    written = json.loads((tmp_path / "saved.jsonl").read_text())
    assert ("lore_studio" not in written, len(written["turns"])) == (is_plain, len(turns))


def test_damaged_records_are_refused_by_line(tmp_path):
    (tmp_path / "saved.jsonl").write_text('{"books": [], "chat": [], "lore_studio": {"books": 3}}')
    with pytest.raises(StudioError, match=r"saved\.jsonl, line 1"):
        list(read_scenarios(tmp_path / "saved.jsonl"))
