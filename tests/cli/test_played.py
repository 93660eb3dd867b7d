"""Whole generations through the command line: as scenarios, as users' folders, and saved again."""

import gzip
import json
from dataclasses import replace

import pytest

from studio.analysis.scenarios.reader import scenario_from_json
from studio.analysis.scenarios.writer import write_scenario
from studio.hosts.registry import run_replay
from tests.support.paths import ROOT
from tests.support.played_folder import fits_in_files, write_played
from tests.support.tavern import entry, message
from tests.support.tokenizer_files import write_install

pytestmark = pytest.mark.usefixtures("vocabularies")

PACKED = (ROOT / "tests/hosts/conformance/played-rules.jsonl.gz").read_bytes()
RULES = [json.loads(line) for line in gzip.decompress(PACKED).splitlines()]
TOPICS = ("group", "tags", "regex", "note", "messages", "timers")
SET_UPS = [each for each in RULES if each["name"].startswith(TOPICS)]
BAIT = "a" * 60 + "!"


def recorded_keys(turns, scenario):
    return [
        {key: turn.get(key) for key in known} for turn, known in zip(turns, scenario["turns"], strict=True)
    ]


def script(name, pattern, replacement=""):
    places = {"placement": [1, 2], "promptOnly": True}
    return {"scriptName": name, "findRegex": pattern, "replaceString": replacement, **places}


def played(*entries, said="A wolf.", **more):
    data = {"entries": {str(each["uid"]): each for each in entries}}
    books = [{"name": "Realm", "tier": "global", "data": data}]
    return {"books": books, "chat": [message("Guide", "Hello."), message("Sam", said)], **more}


@pytest.fixture
def in_folder(cli, tmp_path):
    def run(scenario, *options, folder="user"):
        chat = write_played(tmp_path / folder, scenario)
        return cli("simulate", folder, "--chat", chat, "--json", *options)

    return run


def test_scenarios_give_the_recorded_turns(cli, tmp_path):
    (tmp_path / "played.jsonl").write_text("\n".join(map(json.dumps, SET_UPS)))
    lines = cli("simulate", "--scenarios", "played.jsonl", "--json").out.splitlines()
    for line, scenario in zip(lines, SET_UPS, strict=True):
        assert recorded_keys(json.loads(line)["turns"], scenario) == scenario["turns"], scenario["name"]


@pytest.mark.parametrize("scenario", list(filter(fits_in_files, SET_UPS))[::3], ids=lambda each: each["name"])
def test_a_users_folder_gives_the_recorded_turns(in_folder, scenario):
    assert recorded_keys(in_folder(scenario).json["turns"], scenario) == scenario["turns"]


def test_the_next_turn_has_the_timers_that_the_chat_saved(in_folder):
    scenario = next(each for each in RULES if each["name"].startswith("timers: saved"))
    opened = scenario | {"chat": scenario["chat"][:4], "turns": scenario["turns"][:1]}
    assert recorded_keys(in_folder(opened).json["turns"][-1:], opened) == opened["turns"]


def test_a_folder_in_an_install_counts_with_its_tokenizers(in_folder, tmp_path):
    write_install(tmp_path / "ST")
    scenario = played(entry(0, "wolf", content="ＺＺ"), app={"power_user": {"tokenizer": 11}})
    found = in_folder(scenario, folder="ST/data/default-user").json
    assert (found["tokenizer"], found["turns"][0]["tokens"]) == ("claude", 2)


def test_a_folders_books_are_not_repaired(in_folder):
    turn = in_folder(played(entry(0, "wolf") | {"key": "wolf"}, entry(1, "wolf", position="0"))).json[
        "turns"
    ][0]
    assert (turn["fired"], turn["prompt"]) == (["Realm.1"], {})


@pytest.mark.parametrize(("api", "fired"), [("textgenerationwebui", ["Realm.0"]), ("openai", [])])
def test_a_text_completion_presets_scripts_run_if_allowed(in_folder, api, fired):
    preset = {"preset": "Mine", "extensions": {"regex_scripts": [script("Wild", "/dog/", "wolf")]}}
    app = {
        "textgenerationwebui_settings": preset,
        "extension_settings": {"preset_allowed_regex": {api: ["Mine"]}},
    }
    assert in_folder(played(entry(0, "wolf"), said="A dog.", app=app)).json["turns"][0]["fired"] == fired


@pytest.mark.parametrize(
    ("length", "options", "is_given"),
    [(2, [], True), (2, ["--no-requests"], False), (502, [], False), (502, ["--requests"], True)],
)
def test_requests_are_given_unless_the_chat_is_long(in_folder, length, options, is_given):
    scenario = played(entry(0, "wolf"), tokenizer="cl100k_base")
    scenario["chat"] += [message("Sam", "A wolf.")] * (length - 2)
    (turn,) = in_folder(scenario, *options).json["turns"]
    assert ({"role": "system", "content": "On wolfs, part 0."} in turn.get("request", ())) == is_given


def test_what_fails_is_said_once_on_its_owner_and_the_replay_goes_on(in_folder):
    doubling = "{{setvar::a::xx}}" + "{{setvar::a::{{getvar::a}}{{getvar::a}}}}" * 40
    scripts = [script("Endless", "/(a+)+$/"), script("Broken", "/(/"), script("Wild", "/dog/", "wolf")]
    scenario = played(
        entry(0, "wolf"), entry(1, "wolf", comment="Doubler", content=doubling),
        *(entry(uid, "x", content="<% x %>") for uid in (2, 3)),
        said=f"A dog. {BAIT}", app={"extension_settings": {"regex": scripts}},
    )  # fmt: skip
    scenario["chat"][1]["extra"] = {"files": [{"name": "map.txt", "url": "/user/files/gone.txt"}]}
    scenario["chat"] *= 2
    result = in_folder(scenario)
    assert all("Realm.0" in turn["fired"] for turn in result.json["turns"])
    assert result.err.splitlines() == result.json["caveats"]
    for words in ("“Endless”", "“Broken”", "“Doubler”", "Message 2: Its attachment “map.txt”", "2 entries"):
        assert result.err.count(words) == 1, words


def test_many_runaway_scripts_share_the_limit_of_regex_keys(in_folder):
    scripts = [script(f"No. {n}", f"/(a+)+$|x{n}/") for n in range(60)]
    allowed = {"extension_settings": {"character_allowed_regex": ["Guide.png"]}}
    character = {"regex_scripts": [*scripts, script("Wild", "/dog/", "wolf")]}
    found = in_folder(played(entry(0, "wolf"), said=f"A dog. {BAIT}", character=character, app=allowed)).json
    assert found["turns"][0]["fired"] == ["Realm.0"] and found["caveats"][-1].endswith(": 50.")


def test_an_attachment_is_read_from_its_url(in_folder, tmp_path):
    (tmp_path / "user/user/files").mkdir(parents=True)
    (tmp_path / "user/user/files/1 map.txt").write_text("A wolf.")
    scenario = played(entry(0, "wolf"), said="Look.")
    scenario["chat"][1]["extra"] = {"files": [{"name": "map.txt", "url": "/user/files/1 map.txt"}]}
    found = in_folder(scenario).json
    assert (found["turns"][0]["fired"], found["caveats"]) == (["Realm.0"], [])


def test_a_saved_scenario_keeps_the_whole_set_up():
    for scenario in (each for each in RULES if not each["name"].startswith("tokenizer")):
        request = scenario_from_json(scenario).request
        request = replace(request, profile=replace(request.profile, tokenizer="estimate"))
        turns = list(run_replay(request).turns_json())
        saved = scenario_from_json(json.loads(write_scenario("Saved", request, turns))).request
        assert list(run_replay(replace(saved, keep=request.keep)).turns_json()) == turns, scenario["name"]


def test_a_saved_scenario_says_nothing_of_other_characters():
    notes = [{"name": name, "prompt": f"On {name}.", "useChara": True} for name in ("Guide", "Secret")]
    app = {
        "tag_map": {"Guide.png": ["1"], "Secret.png": ["2"]},
        "tags": [{"id": "1", "name": "Kind"}, {"id": "2", "name": "Secret"}],
        "extension_settings": {"note": {"chara": notes}, "character_allowed_regex": ["Secret.png"]},
    }
    saved = write_scenario("Saved", scenario_from_json(played(app=app)).request, [])
    assert b"Secret" not in saved and b"On Guide." in saved and b"Kind" in saved


@pytest.mark.parametrize("mode", [1, 1.0, "1"])
def test_a_groups_mode_is_read_however_its_number_is_written(in_folder, mode):
    members = [{"name": "Guide", "description": "Tall."}, {"name": "Bo", "description": "Short."}]
    scenario = played(entry(0, "wolf", content="{{description}}"), members=members)
    found = in_folder(scenario | {"group": {"generation_mode": mode}}).json
    assert found["turns"][0]["prompt"] == {"before_char": "Tall.\nShort."}
