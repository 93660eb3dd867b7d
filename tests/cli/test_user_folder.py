import pytest

from tests.support.tavern import Tavern, entry

NIGHT = "chats/ada/First night.jsonl"
FIRST_TURN = ["Sailor.0", "Mill lore.0", "Realm.0"]


@pytest.fixture
def tavern(tmp_path):
    return Tavern(tmp_path / "tavern")


def files_in(folder):
    return {
        each: (each.stat().st_mtime_ns, each.is_file() and each.read_bytes()) for each in folder.rglob("*")
    }


def test_everything_comes_from_the_folder_which_is_only_read(cli, tavern):
    before = files_in(tavern.root)
    for chat in (NIGHT, tavern.folder / NIGHT, f"tavern/data/default-user/{NIGHT}"):
        result = cli("simulate", tavern.folder, "--chat", chat, "--json")
        turn = result.json["turns"][0]
        assert (turn["fired"], turn["budget"], result.json["tokenizer"]) == (FIRST_TURN, 1600, "estimate")
        assert (result.err, result.json["caveats"]) == ("", [])
    assert files_in(tavern.root) == before


def test_options_override_it(cli, tavern):
    tavern.put_book("Realm", entry(0, "crown", content="For {{user}}."))
    options = ["--context", 1000, "--user", "Zed", "--tier", f"global={tavern.folder}/worlds/Unused.json"]
    turn = cli("simulate", tavern.folder, "--chat", NIGHT, "--json", *options).json["turns"][0]
    assert turn["budget"] == 400 and "For Zed." in str(turn["prompt"])
    assert sorted(turn["fired"]) == sorted([*FIRST_TURN, "Unused.0"])


def test_a_sparse_file_has_a_fresh_installs_other_values(cli, tavern):
    for settings, budget in (({}, 1961), ({"main_api": "openai"}, 949)):
        tavern.put("settings.json", settings)
        result = cli("simulate", tavern.folder, "--chat", NIGHT, "--json", "--tokenizer", "estimate")
        assert [result.json["turns"][0][key] for key in ("budget", "fired")] == [budget, ["Mill lore.0"]]


def test_what_is_missing_is_named_and_the_replay_goes_on(cli, tavern):
    for name in ("characters/ada.png", "worlds/Sailor.json", "groups/17.json"):
        (tavern.folder / name).unlink()
    result = cli("simulate", tavern.folder, "--chat", NIGHT, "--json")
    assert result.json["turns"][0]["fired"] == ["Realm.0"]
    assert "ada.png" in result.err and "“Sailor”" in result.err
    result = cli("simulate", tavern.folder, "--chat", "group chats/crew-1.jsonl", "--json")
    assert len(result.json["turns"]) == 2 and "No readable file in “groups”" in result.err


def test_a_chat_that_is_not_its_own_is_refused(cli, tavern, tmp_path):
    other = Tavern(tmp_path / "other")
    for chat, words in (
        (other.folder / NIGHT, "not one of the chats"),
        ("chats/ada/x.jsonl", "no such file"),
    ):
        result = cli("simulate", tavern.folder, "--chat", chat)
        assert (result.code, result.out) == (2, "") and words in result.err
