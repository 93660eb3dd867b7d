import json

import pytest

from studio.project.project import write_project
from tests.support.world import mill_records, write_card, write_chat, write_json, write_world_info


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_world_info(
        tmp_path / "River.json",
        {"key": ["wheel"], "comment": "Wheel", "content": "{{char}} oils it by the weir for {{user}}."},
        {"key": ["weir"], "comment": "Weir", "content": "It holds the river back."},
    )
    write_card(tmp_path / "miller.json", "Miller", {"keys": ["wheel"], "content": "It squeaks."})
    write_chat(tmp_path / "day.jsonl", "Morning.", "The wheel is loud.", "So it is.", "Anyway.")


def fired(result):
    return [turn["fired"] for turn in result.json["turns"]]


def test_json_holds_each_turn_with_its_verdicts(cli):
    first, second = cli("simulate", "River.json", "--chat", "day.jsonl", "--json").json["turns"]
    assert (first["messages"], first["fired"], first["overflowed"]) == (2, ["River.0", "River.1"], False)
    assert first["prompt"] == {"before_char": "It holds the river back.\nOda oils it by the weir for Ren."}
    assert [each["entry"] for each in first["verdicts"]] == ["River.0", "River.1"]
    assert second["fired"] == []


def test_plain_output_says_why(cli):
    result = cli("simulate", "River.json", "--chat", "day.jsonl", "--tokenizer", "estimate")
    assert "Turn 1, after 2 messages: ≈" in result.out
    assert "“wheel”" in result.out


def test_a_cards_book_is_the_characters_and_goes_by_its_files_name(cli):
    result = cli("simulate", "River.json", "miller.json", "--chat", "day.jsonl", "--json")
    assert fired(result)[0] == ["miller.0", "River.0", "River.1"]
    assert "Miller oils it" in result.json["turns"][0]["prompt"]["before_char"]


def test_tiers_and_names_can_be_given(cli):
    options = ("--tier", "chat=River.json", "--user", "Ada", "--char", "Bo", "--json")
    result = cli("simulate", "miller.json", "--chat", "day.jsonl", *options)
    assert fired(result)[0] == ["River.0", "miller.0", "River.1"]
    assert "Bo oils it by the weir for Ada." in result.json["turns"][0]["prompt"]["before_char"]


def test_settings_and_budget_apply(cli, tmp_path):
    write_json(
        tmp_path / "settings.json",
        {"world_info_settings": {"world_info_depth": 4, "world_info_recursive": False}},
    )
    base = ("simulate", "River.json", "--chat", "day.jsonl", "--json")
    assert fired(cli(*base, "--settings", "settings.json")) == [["River.0"], ["River.0"]]
    assert cli(*base, "--budget", 3).json["turns"][0]["overflowed"] is True


def test_a_project_is_a_source(cli, tmp_path):
    write_project(tmp_path / "mill.lore", mill_records())
    assert fired(cli("simulate", "mill.lore", "--chat", "day.jsonl", "--json"))[0] == [
        "Mill.0",
        "Mill.1",
        "Mill.3",
    ]


def test_scenarios_print_one_line_each(cli, tmp_path):
    book = {"name": "B", "tier": "global", "data": json.loads((tmp_path / "River.json").read_text())}
    chat = [{"name": "Ren", "is_user": True, "mes": "the weir"}]
    lines = [
        json.dumps({"name": name, "tokenizer": "estimate", "books": [book], "chat": chat}) for name in "ab"
    ]
    (tmp_path / "cases.jsonl").write_text("\n".join(lines))
    answers = [
        json.loads(line) for line in cli("simulate", "--scenarios", "cases.jsonl", "--json").out.splitlines()
    ]
    assert [(each["name"], each["turns"][0]["fired"]) for each in answers] == [("a", ["B.1"]), ("b", ["B.1"])]
    assert all(each["seconds"] > 0 for each in answers)


def test_a_runaway_regex_is_reported_and_the_rest_still_runs(cli, tmp_path):
    write_world_info(tmp_path / "Bad.json", {"key": ["/(a+)+$/"], "comment": "Greedy", "content": "x"})
    write_chat(tmp_path / "aaa.jsonl", "Hi", "weir " + "a" * 60 + "!")
    result = cli("simulate", "Bad.json", "River.json", "--chat", "aaa.jsonl", "--json")
    assert fired(result) == [["River.1"]]
    assert "Greedy: " in result.err


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (("gone.json", "--chat", "day.jsonl"), "gone.json"),
        (("River.json", "--chat", "River.json"), "River.json: it has no chat"),
        (("River.json", "--chat", "day.jsonl", "--tokenizer", "nonesuch"), "nonesuch"),
        (("River.json", "--chat", "day.jsonl", "--tier", "attic=River.json"), "TIER=SOURCE"),
        (("River.json",), "--chat"),
    ],
)
def test_bad_input_exits_2_with_its_cause(cli, arguments, words):
    result = cli("simulate", *arguments)
    assert (result.code, result.out) == (2, "")
    assert words in result.err


@pytest.mark.parametrize(("second", "wanted"), [("Bo", [["miller.0"]] * 2), ("Miller", [[], ["miller.0"]])])
def test_a_lone_card_replies_for_a_group_that_it_is_not_in(cli, tmp_path, second, wanted):
    lines = ({"name": name, "is_user": name == "Ren", "mes": "The wheel."} for name in ("Ren", "Al", second))
    (tmp_path / "group.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = cli("simulate", "miller.json", "--chat", "group.jsonl", "--json")
    assert fired(result) == wanted
    assert ("None of this group is “Miller”" in result.err) == (second == "Bo")


def test_a_scenarios_unknown_tokenizer_is_named_before_anything_is_printed(cli, tmp_path):
    lines = ({"name": each, "tokenizer": each, "books": [], "chat": []} for each in ("estimate", "nonesuch"))
    (tmp_path / "cases.jsonl").write_text("\n".join(map(json.dumps, lines)))
    result = cli("simulate", "--scenarios", "cases.jsonl", "--json")
    assert (result.code, result.out) == (2, "")
    assert "cases.jsonl, “nonesuch”: There is no tokenizer" in result.err


@pytest.mark.parametrize("world", ["Ri:ver", "river"])
def test_the_world_info_that_a_card_links_to_replaces_the_book_inside_it(cli, tmp_path, world):
    document = json.loads((tmp_path / "miller.json").read_bytes())
    document["data"]["extensions"] = {"world": world}
    write_json(tmp_path / "miller.json", document)
    result = cli("simulate", "miller.json", "River.json", "--chat", "day.jsonl", "--json")
    assert fired(result)[0] == ["River.0", "River.1"]
    assert "the book inside it is left out" in result.err
