"""`check` and `tune` for several hosts at once."""

import json

import pytest

from studio.project.project import write_project
from studio.project.records import PUBLISHED_FOR, Claim, Expectation, Preference
from tests.support.world import chat_records, entry, mill_records, write_chat, write_world_info

ESTIMATE = ("--tokenizer", "estimate", "--json")
BOTH = ("--host", "sillytavern", "--host", "agnai")


@pytest.fixture
def coast(tmp_path):
    return write_world_info(
        tmp_path / "coast.json",
        {"comment": "Light", "key": ["маяк"], "content": "It burns oil."},
        {"comment": "Blank", "key": ["reef"], "content": ""},
        {"comment": "Saga", "key": ["saga"], "content": "A long tale goes on. " * 130},
    )


def project(folder, hosts, *more):
    write_project(folder / "mill.lore", [*mill_records(), Preference(id=PUBLISHED_FOR, value=hosts), *more])
    return "mill.lore"


def rows(result, title):
    return [each for each in json.loads(result.out) if each["entry"] == title]


def test_agnai_alone_reports_a_russian_key(cli, coast):
    [row] = rows(cli("check", coast, "--host", "agnai", *ESTIMATE), "Light")
    assert (row["rule"], "маяк" in row["message"], "hosts" in row) == ("dead-keys", True, False)


def test_what_all_hosts_share_is_listed_once_and_the_rest_names_its_host(cli, coast):
    result = cli("check", coast, *BOTH, "--host", "risuai", "--host", "terva", "--host", "agnai", *ESTIMATE)
    [blank], [saga, in_risu] = rows(result, "Blank"), rows(result, "Saga")
    assert (blank["rule"], "hosts" in blank) == ("empty-content", False)
    assert [each["hosts"] for each in rows(result, "Light") if each["rule"] == "dead-keys"] == [["agnai"]]
    assert saga["message"].startswith("In Agnai: ") and "500" in saga["message"]
    assert in_risu["message"].startswith("In RisuAI: ") and "800" in in_risu["message"]
    # Another host's budget is its players' own.
    assert saga["fixes"] == ["Move the end of its text to Notes", "Switch it off"]


def test_a_project_is_checked_for_its_hosts_unless_one_is_given(cli, tmp_path):
    source = project(tmp_path, ["agnai", "a later host"], entry("Light", 7, keys=["маяк"]))
    assert cli("check", source, *ESTIMATE).code == 1
    assert cli("check", source, "--host", "sillytavern", *ESTIMATE).code == 0


def test_tune_meets_a_test_on_every_host(cli, tmp_path):
    write_world_info(tmp_path / "coast.json", {"comment": "Elmo", "key": ["St. Elmo"], "content": "A fire."})
    write_chat(tmp_path / "chat.jsonl", "Hello.", "Is that St. Elmo on the mast?")
    (tmp_path / "tests.jsonl").write_text('{"messages": 2, "entry": "coast.0", "fires": true}')
    options = ("--chat", "chat.jsonl", "--expect", "tests.jsonl", *ESTIMATE)
    assert cli("tune", "coast.json", "--out", "same.json", *options).json["proposals"] == []
    tuned = cli("tune", "coast.json", "--out", "tuned.json", *BOTH, "--host", "risuai", *options).json
    assert (tuned["expectations"], tuned["failing"], tuned["met"]) == (1, 1, 1)
    for host in ("sillytavern", "agnai", "risuai"):
        replayed = cli("simulate", "tuned.json", "--chat", "chat.jsonl", "--host", host, *ESTIMATE)
        assert replayed.json["turns"][0]["fired"] == ["tuned.0"]


def test_tune_names_the_host_on_which_a_projects_test_still_fails(cli, tmp_path):
    test = Expectation(
        chat_id="day",
        message_id="m0",
        profile_id="default-profile",
        books={},
        claim=Claim.FIRES,
        entry_id="Saga",
    )
    saga = entry("Saga", 7, content="A long tale goes on. " * 130)
    source = project(tmp_path, ["agnai", "terva"], saga, test, *chat_records("Tell the saga."))
    result = cli("tune", source, "--chat", "Day", "--out", "tuned.lore", *ESTIMATE)
    [unmet] = json.loads(result.out)["unmet"]
    assert (result.code, json.loads(result.out)["met"]) == (1, 0)
    assert unmet["why"].startswith("In Agnai: ") and unmet["why"].endswith("the whole budget is 500.")


def test_tune_gives_a_constant_entry_the_key_that_agnai_needs(cli, tmp_path):
    write_world_info(tmp_path / "coast.json", {"comment": "Sea", "constant": True, "content": "It is cold."})
    write_chat(tmp_path / "chat.jsonl", "Hello.", "Good day.")
    (tmp_path / "tests.jsonl").write_text('{"messages": 2, "entry": "coast.0", "fires": true}')
    options = ("--chat", "chat.jsonl", "--expect", "tests.jsonl", "--out", "tuned.json", *ESTIMATE)
    [proposal] = cli("tune", "coast.json", *BOTH, "--host", "risuai", *options).json["proposals"]
    assert proposal["title"] == "Add the key “*” to “Sea”"
    for host in ("sillytavern", "agnai", "risuai"):
        replayed = cli("simulate", "tuned.json", "--chat", "chat.jsonl", "--host", host, *ESTIMATE)
        assert replayed.json["turns"][0]["fired"] == ["tuned.0"]
