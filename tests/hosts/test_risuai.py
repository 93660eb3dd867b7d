"""RisuAI on the files that it would be given."""

import json
import random
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.analysis.scenarios.writer import write_scenario
from studio.engine.results import Outcome
from studio.formats import registry
from studio.hosts.registry import run_replay
from studio.hosts.risuai.settings import AS_CHARX
from studio.lore.profile import Profile
from studio.lore.tiers import Tier
from studio.worker.client import Worker
from studio.workflows.files.sources import read_sources
from studio.workflows.simulate.jobs import ReplayChat
from studio.workflows.simulate.source_replay import find_chat, request_from_sources
from tests.formats.making import card, card_entry, export_of, opened, read, written
from tests.hosts.building import explanations_of, on_host, request_of, scenario_of
from tests.support.terva_folders import put

WORDS = ["mill", "ferry", "rope", "bell", "weir", "tide", "gull", "маяк"]


def random_rules(rng):
    """No entry has the excluded words, since recursion reaches those at other times in each host."""
    entry = {"key": rng.sample(WORDS, 2), "content": " ".join(rng.sample(WORDS, rng.randrange(1, 3)))}
    logic = rng.choice([0, 2, 3])
    options = [
        {
            "selective": True,
            "selectiveLogic": logic,
            "keysecondary": rng.sample(["fog", "ice"] if logic == 2 else WORDS, 2),
        },
        {"position": 4, "depth": rng.randrange(4), "role": rng.randrange(3)},
        {"useProbability": True, "probability": rng.choice([0, 30, 70])},
        {"delay": rng.randrange(1, 9)},
        {"scanDepth": rng.randrange(1, 3)},
        {"matchWholeWords": rng.random() < 0.5},
        *({name: True} for name in ("disable", "constant", "preventRecursion", "excludeRecursion")),
    ]
    return entry | {key: value for each in options if rng.random() < 0.2 for key, value in each.items()}


def random_scenario(rng):
    chat = ["Hello.", *(" ".join(rng.sample([*WORDS, "fog", "ice", "so"], 2)) for _ in range(7))]
    entries = [random_rules(rng) for _ in range(6)]
    return scenario_of(
        entries, chat, settings={"depth": 1, "recursive": True, "include_names": False}, roll=0.5
    )


def as_risuai(scenario, data, format_name="risuai"):
    book = {"name": "Harbor", "tier": "character", "format": format_name, "data": data}
    return scenario | {"host": "risuai", "settings": {"loreBookDepth": 1}, "books": [book]}


def turns_of(request):
    return [(turn["fired"], turn["prompt"]) for turn in run_replay(request).turns_json()]


def fired(scenario):
    return [sorted(names) for names, _ in turns_of(scenario_from_json(scenario).request)]


def test_an_export_fires_in_risuai_as_its_book_does_in_sillytavern():
    rng, total = random.Random(1), 0
    for _ in range(150):
        scenario = random_scenario(rng)
        contents, expected = read(scenario["books"][0]["data"]), fired(scenario)
        archive = opened(registry.render("charx", export_of(contents)).data)[0]
        assert fired(as_risuai(scenario, written(contents, "risu"))) == expected, scenario
        assert fired(as_risuai(scenario, archive, "card")) == expected, scenario
        total += sum(map(len, expected))
    assert total > 500


def test_an_exported_depth_counts_from_the_newest_message():
    request = request_of([{"constant": True, "position": 4, "depth": 2}], ["a", "b", "c", "d", "e", "f"])
    assert turns_of(on_host(request, "risuai"))[-1][1] == {
        "at_depth": [{"depth": 2, "role": "system", "text": "Lore."}]
    }


def from_file(folder, document, chat, **settings):
    lines = [{"user_name": "Rowan", "character_name": "Maren"}, *chat]
    put(folder, {"Harbor.json": json.dumps(document), "chat.jsonl": "\n".join(map(json.dumps, lines))})
    path = folder / "Harbor.json"
    sources = read_sources([path], []) if "spec" in document else read_sources([], [(Tier.CHARACTER, path)])
    profile = Profile(host="risuai", tokenizer="estimate", settings={"risuai_depth": 1, **settings})
    return replace(
        request_from_sources(sources, find_chat(sources, folder / "chat.jsonl"), profile, None, None),
        roll=0.5,
    )


@pytest.mark.parametrize("to", ["card-v2", "card-v3", "charx", "risu"])
def test_the_host_reads_the_rows_of_the_real_export(to, tmp_path):
    rng = random.Random(to)
    for _ in range(25):
        scenario = random_scenario(rng)
        contents = read(scenario["books"][0]["data"])
        document = written(contents, "card-v3" if to == "charx" else to)
        given = opened(registry.render(to, export_of(read(document))).data)[0] if to == "charx" else document
        raw = scenario_from_json(as_risuai(scenario, given, "risuai" if to == "risu" else "card")).request
        request = from_file(tmp_path, document, scenario["chat"], **{AS_CHARX.name: to == "charx"})
        assert [prompt for _, prompt in turns_of(request)] == [prompt for _, prompt in turns_of(raw)]


BELL = [{"name": "Rowan", "is_user": True, "mes": "the mill"}]


def test_an_entry_that_is_off_fires_only_in_a_card_that_goes_back_unchanged(tmp_path):
    request = from_file(tmp_path, card(card_entry(enabled=False)), BELL)
    assert len(turns_of(request)[0][0]) == 1
    (entry,) = request.books[0].lorebook.entries
    assert not turns_of(
        request.with_entries({entry.id: replace(entry, values={**entry.values, "order": 1})})
    )[0][0]


def test_a_lorebooks_own_decorators_count_until_they_are_edited(tmp_path):
    row = {"key": "the mill", "insertorder": 1, "comment": "Mill", "content": "@@match_full_word\nText"}
    assert turns_of(from_file(tmp_path, {"type": "risu", "data": [row]}, BELL)) == [([], {})]


def test_a_saved_scenario_gives_the_same_answer_and_holds_no_notes(tmp_path):
    row = {"key": "weir", "insertorder": 1, "content": "@@depth 1\nText", "id": "a", "note": "Private words"}
    rows = [row, row | {"mode": "child", "key": "x", "content": ""}]
    request = from_file(tmp_path, {"type": "risu", "data": rows}, BELL)
    saved = write_scenario("saved", request, [])
    assert turns_of(scenario_from_json(json.loads(saved)).request) == turns_of(request)
    assert turns_of(request)[0][0] == ["Harbor.1"] and b"Private" not in saved


def test_verdicts_name_the_key_its_place_and_the_entry_that_fed_it():
    entries = [
        {"key": ["old mill"], "content": "A rope."},
        {"key": ["rope"]},
        {"key": ["gull"]},
        {"key": ["mill"], "delay": 9},
    ]
    text = "{{user}} saw {{// x}}the Goldmill"
    first, second, third, fourth = explanations_of(on_host(request_of(entries, ["A gull.", text]), "risuai"))
    assert (first.key, [text[mark.start : mark.end] for mark in first.marks]) == ("old mill", ["oldmill"])
    assert (second.reason, second.key, second.feeder_id) == ("recursion", "rope", first.entry_id)
    assert (third.reason, fourth.reason, fourth.outcome) == ("greeting", "delay", Outcome.BLOCKED)


def test_a_runaway_regex_is_set_aside():
    request = on_host(request_of([{"key": ["/|(a+)+b/i"]}], ["a" * 60]), "risuai")
    with Worker() as worker:
        overview, _ = worker.run(ReplayChat(request))
    assert "took too long" in next(iter(overview.key_problems.values()))[0]
