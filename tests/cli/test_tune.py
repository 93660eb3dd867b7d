import json

import pytest

from tests.formats.making import card, card_entry
from tests.support.tavern import entry, message
from tests.support.terva_folders import put

WISH = {"messages": 2, "entry": "realm.7", "fires": True}


@pytest.fixture
def tune(cli, tmp_path):
    entries = {"7": entry(7, "lighthuose", comment="", content="It burns oil.", own=1), "9": entry(9, "reef")}
    chat = [{"user_name": "Sam"}, message("Guide", "Hello."), message("Sam", "The lighthouse?")]
    put(
        tmp_path,
        {"realm.json": json.dumps({"entries": entries}), "chat.jsonl": "\n".join(map(json.dumps, chat))},
    )

    def run(*lines, source="realm.json", out="tuned.json", more=()):
        text = "\r\n".join(each if isinstance(each, str) else json.dumps(each) for each in lines)
        (tmp_path / "expect.jsonl").write_bytes(text.encode("utf-8-sig"))
        options = ("--expect", "expect.jsonl", "--out", out, "--tokenizer", "estimate", "--json", *more)
        return cli("tune", source, "--chat", "chat.jsonl", *options)

    return run


def test_writes_the_source_with_only_the_repair(tune, tmp_path):
    before = json.loads((tmp_path / "realm.json").read_bytes())
    result = tune(WISH, "")
    assert (result.code, result.json["unmet"], result.json["met"]) == (0, [], 1)
    change = {"entry": "realm.7", "field": "keys", "from": ["lighthuose"], "to": ["lighthouse"]}
    assert result.json["proposals"][0]["changes"] == [change]
    assert json.loads((tmp_path / "realm.json").read_bytes()) == before
    before["entries"]["7"]["key"] = ["lighthouse"]
    assert json.loads((tmp_path / "tuned.json").read_bytes()) == before


def test_writes_what_it_can_and_exits_1_for_the_rest(tune, tmp_path):
    result = tune(WISH, WISH | {"entry": "realm.9"})
    assert (result.code, [each["line"] for each in json.loads(result.out)["unmet"]]) == (1, [2])
    assert "lighthouse" in (tmp_path / "tuned.json").read_text()


@pytest.mark.parametrize(
    ("line", "said"),
    [
        ("{", "line 2"),
        ("[1]", "line 2 must be one object"),
        (WISH | {"fires": "yes"}, "line 2 needs “fires”, as true or false"),
        (WISH | {"messages": True}, "line 2 needs “messages”"),
        (WISH | {"entry": "realm.8"}, "line 2: there is no entry “realm.8”"),
        (WISH | {"messages": 5}, "line 2: the chat has no turn after 5 messages. The nearest is after 2."),
    ],
)
def test_a_bad_line_is_named_and_nothing_is_written(tune, tmp_path, line, said):
    result = tune(WISH, line)
    assert result.code == 2 and said in result.err and not (tmp_path / "tuned.json").exists()


def test_replaces_no_file_unasked_and_never_the_chat(tune):
    assert "--force" in tune(WISH, out="realm.json").err
    assert tune(WISH, out="chat.jsonl", more=["--force"]).code == 2


def test_a_card_stays_a_card_with_its_texts(tune, tmp_path):
    entries = [card_entry(id=7, keys=["lighthuose"]), card_entry(id=9, content="Secret.", enabled=False)]
    (tmp_path / "card.json").write_text(json.dumps(card(*entries)))
    assert tune(WISH | {"entry": "card.7"}, source="card.json").code == 0
    written = json.loads((tmp_path / "tuned.json").read_bytes())["data"]["character_book"]["entries"]
    assert written == [entries[0] | {"keys": ["lighthouse"]}, entries[1]]


@pytest.mark.parametrize(
    ("name", "made"), [("project", "realm.lore"), ("csv", "realm.csv"), ("terva", "realm")]
)
def test_other_kinds_of_source_come_back_as_they_were(cli, tune, tmp_path, name, made):
    cli("convert", "realm.json", made, "--to", name)
    turn = cli("simulate", made, "--chat", "chat.jsonl", "--json", "--tokenizer", "estimate").json["turns"][0]
    assert turn["fired"] == []
    listed = cli("list", made, "--json").json
    uid = next(each["uid"] for each in listed if each["keys"] == ["lighthuose"])
    assert tune(WISH | {"entry": f"realm.{uid}"}, source=made, out=f"new-{made}").code == 0
    keys = {each["uid"]: each["keys"] for each in cli("list", f"new-{made}", "--json").json}
    assert keys == {each["uid"]: each["keys"] for each in listed} | {uid: ["lighthouse"]}


def test_tunes_keys_and_the_budget_for_agnai(tune, cli, tmp_path):
    rows = [
        {"name": name, "entry": "It is old. " * 5, "keywords": [key], "priority": order, "weight": order}
        for name, key, order in (("Light", "lighthuose", 1), ("Guide", "hel*", 5))
    ]
    put(tmp_path, {"realm.json": {"kind": "memory", "name": "realm", "entries": rows}})
    options = ("--host", "agnai", "--budget", "25")
    assert tune(WISH | {"entry": "realm.0"}, more=options).json["unmet"] == []
    replayed = cli(
        "simulate", "tuned.json", "--chat", "chat.jsonl", "--tokenizer", "estimate", "--json", *options
    )
    assert replayed.json["turns"][0]["fired"] == ["tuned.0"]


def test_in_agnai_an_entry_is_moved_by_its_own_priority(tune, tmp_path):
    rows = [
        {
            "entry": "It burns oil all night. " * 4,
            "keywords": ["lighthouse"],
            "priority": priority,
            "weight": 50,
        }
        for priority in (1, 2)
    ]
    (tmp_path / "realm.json").write_text(json.dumps({"kind": "memory", "name": "realm", "entries": rows}))
    result = tune(WISH | {"entry": "realm.0"}, more=["--host", "agnai", "--budget", "35"])
    assert (result.code, result.json["met"]) == (0, 1)
    tuned = json.loads((tmp_path / "tuned.json").read_bytes())["entries"]
    assert tuned == [rows[0] | {"priority": 3}, rows[1]]


def test_in_risuai_a_key_is_reached_that_a_short_chat_hides(tune, tmp_path):
    said = [("Guide", "Hello."), ("Sam", "A reef?"), ("Guide", "Yes."), ("Sam", "Oh.")]
    put(
        tmp_path,
        {
            "chat.jsonl": "\n".join(
                map(json.dumps, [{"user_name": "Sam"}, *(message(*each) for each in said)])
            )
        },
    )
    result = tune({"messages": 4, "entry": "realm.9", "fires": True}, more=["--host", "risuai"])
    change = {"entry": "realm.9", "field": "scan_depth", "from": None, "to": 6}
    assert (result.code, result.json["proposals"][0]["changes"]) == (0, [change])
