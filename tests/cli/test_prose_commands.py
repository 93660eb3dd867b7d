import json

import pytest

from tests.support.tavern import message

LEDGER = "scene,entity,category,change,value,message\n"
LEDGER += "Quay,Ada,possession,add,brass key,\nStorm,Bren,status,set,dead,{}\n"
SAID = [
    message("Guide", "Bren laughs. He runs the ferry."),
    message("Guide", "A note that nobody reads.", is_system=True),
    message("Sam", "*I unlock the door with the brass key.*"),
    message("Guide", "The wave takes Bren under."),
    message("Sam", "What did we eat, that day?"),
    message("Guide", "“Eels,” Bren says."),
]


@pytest.fixture(autouse=True)
def _chat(tmp_path):
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, [{"user_name": "Sam"}, *SAID])))


@pytest.mark.parametrize("number", ["3", "3.0", " #3"])
def test_check_holds_a_chat_against_a_ledger(cli, tmp_path, number):
    (tmp_path / "story.csv").write_text(LEDGER.format(number))
    found = cli("check", "story.csv", "--chat", "chat.jsonl", "--json").json
    assert [(each["rule"], each["entry"], each["at_message"]) for each in found] == [
        ("held-by-another", "Sam", 2),
        ("dead-in-prose", "Bren", 5),
    ]


@pytest.mark.parametrize("number", ["0", "soon", "2.5", "-1"])
def test_a_bad_message_number_is_named_with_its_line(cli, tmp_path, number):
    (tmp_path / "story.csv").write_text(LEDGER.format(number))
    result = cli("check", "story.csv", "--chat", "chat.jsonl")
    assert result.code == 2 and "line 3" in result.err and "number" in result.err


def test_a_later_scene_with_no_number_raises_no_alarm(cli, tmp_path):
    (tmp_path / "story.csv").write_text(LEDGER.format(""))
    assert [
        each["at_message"] for each in cli("check", "story.csv", "--chat", "chat.jsonl", "--json").json
    ] == [2]


@pytest.mark.parametrize("source", ["chat.jsonl", "story.lore"])
def test_recall_finds_other_forms_of_a_word_and_the_answer_beside_it(cli, source):
    cli("convert", "chat.jsonl", "story.lore", "--to", "project")
    running, ate, nothing = cli(
        "recall", source, "--for", "running", "--for", "ate", "--for", "zebra", "--json"
    ).json
    assert (running[0]["message"], running[0]["text"]) == (1, SAID[0]["mes"])
    assert ate[0]["message"] == 4 and 5 in [each["message"] for each in ate[:3]]
    assert nothing == []


def test_check_reports_lore_that_the_story_has_outrun(cli, tmp_path):
    (tmp_path / "story.csv").write_text(LEDGER.format(3))
    entries = [
        {"uid": uid, "comment": key, "key": [key], "content": f"Bren sells the {key} here."}
        for uid, key in enumerate(["eels", "ferry"])
    ]
    (tmp_path / "book.json").write_text(json.dumps({"entries": dict(enumerate(entries))}))
    found = cli("check", "story.csv", "book.json", "--chat", "chat.jsonl", "--json").json
    assert [(each["entry"], each["at_message"]) for each in found if each["rule"] == "outrun-lore"] == [
        ("eels", 5)
    ]


def test_a_message_number_after_the_end_of_the_chat_is_named(cli, tmp_path):
    (tmp_path / "story.csv").write_text(LEDGER.format(6))
    assert (
        "message 6, but the chat’s last message is 5" in cli("check", "story.csv", "--chat", "chat.jsonl").err
    )


def test_recall_lists_no_empty_message(cli, tmp_path):
    (tmp_path / "chat.jsonl").write_text("\n".join(map(json.dumps, [message("Sam", ""), SAID[0]])))
    assert [each["message"] for each in cli("recall", "chat.jsonl", "--for", "ferry", "--json").json[0]] == [
        2
    ]
