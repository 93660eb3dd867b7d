import pytest

from studio.hosts.registry import HOSTS
from studio.lore.profile import Profile
from studio.project.project import write_project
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
