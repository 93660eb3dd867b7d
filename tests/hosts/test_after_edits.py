"""A replay that starts from an earlier one must equal a whole one."""

import json
import random
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.hosts.registry import run_replay
from studio.lore import fields
from tests.hosts.building import entry_ids, request_of
from tests.hosts.generated import Generator
from tests.hosts.generated_plays import PlayGenerator


def everything(replay):
    overview = replay.overview()
    last = len(overview.turns) - 1
    explanations = [replay.explain(each, last) for each in overview.entry_ids if last >= 0]
    unmatched = {replay.rows[row].entry.id: keys for row, keys in replay.unmatched_keys().items()}
    return overview, json.loads(json.dumps(list(replay.turns_json()))), explanations, unmatched


def edited(request, rng):
    """Gives one or two entries some of another's values."""
    entries = [entry for bound in request.books for entry in bound.lorebook.entries]
    changed = {}
    for entry in rng.sample(entries, min(rng.choice([1, 1, 2]), len(entries))):
        other = rng.choice(entries).values
        names = sorted(name for name in {*other, *entry.values} if other.get(name) != entry.values.get(name))
        values = dict(entry.values)
        for name in rng.sample(names, min(rng.randint(1, 2), len(names))):
            values.pop(name, None)
            values |= {name: other[name]} if name in other else {}
        if rng.random() < 0.3:
            values["keys"] = rng.sample([*rng.choice(request.messages).text.split(), "tide"], 1)
        values |= {"disabled": not values.get("disabled")} if rng.random() < 0.1 else {}
        changed[entry.id] = replace(entry, values=values)
    return request.with_entries(changed)


@pytest.mark.parametrize("generator", [Generator, PlayGenerator])
def test_equals_a_whole_replay_and_leaves_the_earlier_one_alone(generator):
    kept = 0
    for seed in range(7000, 7080):
        rng, request = random.Random(seed), scenario_from_json(generator(seed).scenario()).request
        replays = [run_replay(replace(request, profile=replace(request.profile, tokenizer="estimate")))]
        first = everything(replays[0])
        for _ in range(6):
            earlier = rng.choice(replays)
            replays.append(replay := run_replay(edited(earlier.request, rng), earlier=earlier))
            assert everything(replay) == everything(run_replay(replay.request)), seed
            kept += len(replay.summaries) - len(replay.replayed_turns)
        assert everything(replays[0]) == first, seed
    assert kept > 100


def test_only_the_turns_that_an_edit_reaches_are_replayed():
    entries, chat = [{"key": ["bell"]}, {"key": ["reef"]}], ["bell", "so", "reef", "so", "tide", "so", "fog"]
    request = request_of(entries, chat, settings={"depth": 1})
    entry = request.books[0].lorebook.entries[0].with_value(fields.KEYS, ["tide"])
    replay = run_replay(request.with_entries({entry_ids(request)[0]: entry}), earlier=run_replay(request))
    assert replay.replayed_turns == [0, 2]
    assert [replay.fired(index) for index in range(4)] == [[], [1], [0], []]
