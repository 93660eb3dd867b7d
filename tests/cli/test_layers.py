import json

import pytest

from studio.continuity.records import Scene
from studio.hosts.registry import HOSTS
from studio.lore.chat import Message
from studio.lore.profile import Profile
from studio.project.project import read_project, write_project
from studio.project.records import Claim, Expectation
from tests.support.layered_story import ALL_ON, TEXTS, story_records
from tests.support.world import chat_records, mill_records, write_json


def write(path, host, story):
    profiles = [
        Profile(name=name, host=host, tokenizer="estimate", settings=settings)
        for name, settings in (("off", {"layer_minds_budget": 9}), ("on", ALL_ON))
    ]
    write_project(path, [*mill_records(), *chat_records(*TEXTS), *story, *profiles])


@pytest.mark.parametrize("host", HOSTS)
def test_layers_leave_the_hosts_answer_as_it_is(cli, tmp_path, host):
    write(tmp_path / "bare.lore", host, [])
    write(tmp_path / "story.lore", host, story_records())
    bare, off, on = (
        cli("simulate", project, "--chat", "Day", "--profile", profile, "--json")
        for project, profile in (("bare.lore", "off"), ("story.lore", "off"), ("story.lore", "on"))
    )
    assert off.out == bare.out
    assert "layers" not in off.out
    answer = on.json
    layers = [turn.pop("layers") for turn in answer["turns"]]
    assert answer == off.json
    assert list(layers[2]) == ["memories", "ledger", "summaries", "minds"]
    text = "[The story so far]\n- Ren arrives.\n"
    assert layers[2]["summaries"] == {"text": text, "tokens": 11, "budget": 400, "kept": 1, "dropped": 0}


def test_layers_outlast_a_settings_file_and_say_when_there_is_no_story(cli, tmp_path):
    write(tmp_path / "bare.lore", "sillytavern", [])
    settings = write_json(tmp_path / "settings.json", {"world_info_settings": {"world_info_depth": 3}})
    result = cli("simulate", "bare.lore", "--chat", "Day", "--profile", "on", "--settings", settings)
    assert "No story has scenes in this chat" in result.err
    assert result.out.count("0 kept and 0 dropped") == 16


def test_reports_and_tests_include_the_layers(cli, tmp_path):
    write(tmp_path / "story.lore", "sillytavern", story_records())
    simulate = ("simulate", "story.lore", "--chat", "Day", "--profile", "on", "--json", "--report")
    turns = cli(*simulate, "out.csv").json["turns"]
    summaries = [each["layers"]["summaries"]["tokens"] for each in turns]
    row = f'"Summaries","(story layer)","yes",{len(turns)},{sum(map(bool, summaries))},0,{sum(summaries)}'
    assert row in (tmp_path / "out.csv").read_text("utf-8")
    cli(*simulate, "out.html")
    assert "<td>Summaries</td>" in (tmp_path / "out.html").read_text("utf-8")

    library, turn = read_project(tmp_path / "story.lore"), turns[2]
    message, story = (
        library.all(Message)[turn["messages"] - 1],
        sum(e["tokens"] for e in turn["layers"].values()),
    )
    profile = next(each for each in library.all(Profile) if each.name == "on")
    about = {"chat_id": message.chat_id, "message_id": message.id, "profile_id": profile.id, "books": {}}
    tests = [
        Expectation(**about, claim=Claim.STAYS_UNDER, tokens=story),
        *(Expectation(**about, claim=Claim.FIRES, entry_id=each.id) for each in library.all(Scene)[:2]),
    ]
    write_project(tmp_path / "tested.lore", [*library.everything(), *tests])
    found = json.loads(cli("test", "tested.lore", "--json").out)
    assert [each["passed"] for each in found] == [False, True, False]
    assert f"with {story} in story layers" in found[0]["found"]
