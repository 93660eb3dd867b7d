import pytest

from studio.lore.profile import Profile
from studio.project.project import write_project
from tests.support.tokenizer_files import write_install
from tests.support.world import mill_records, write_chat, write_world_info

REPLAY = ("simulate", "River.json", "--chat", "day.jsonl", "--json")


@pytest.fixture(autouse=True)
def files(tmp_path):
    write_install(tmp_path / "ST")
    write_world_info(tmp_path / "River.json", {"key": ["wheel"], "content": "ＺＺ"})
    write_chat(tmp_path / "day.jsonl", "Morning.", "The wheel is loud.")


@pytest.mark.parametrize(("name", "tokens"), [("claude", 2), ("llama3", 6), ("qwen2", 6)])
def test_the_installs_file_counts(cli, name, tokens):
    result = cli(*REPLAY, "--tokenizer", name, "--sillytavern", "ST")
    assert (result.json["tokenizer"], result.json["turns"][0]["verdicts"][0]["tokens"]) == (name, tokens)
    assert ("has not downloaded" in result.err) == (name == "qwen2")


def test_a_family_that_is_named_is_not_replaced(cli):
    assert cli("check", "River.json", "--tokenizer", "claude", "--sillytavern", "ST").code == 0
    result = cli(*REPLAY, "--tokenizer", "claude")
    assert (result.code, result.out) == (2, "")
    assert "--sillytavern" in result.err


def test_a_profiles_family_has_a_stand_in(cli, tmp_path):
    write_project(tmp_path / "Mill.lore", [*mill_records(), Profile(name="Linked", tokenizer="claude")])
    result = cli("simulate", "Mill.lore", "--chat", "day.jsonl", "--profile", "Linked", "--json")
    assert result.json["tokenizer"] == "estimate"
    assert result.err.count("--sillytavern") == 1


@pytest.mark.parametrize("command", [REPLAY, ("check", "River.json"), ("test", "Mill.lore")])
@pytest.mark.parametrize(
    ("folder", "cause"), [(".", "not a SillyTavern install"), ("ST/no", "no such folder")]
)
def test_a_wrong_folder_is_an_error(cli, command, folder, cause):
    result = cli(*command, "--sillytavern", folder)
    assert result.code == 2
    assert cause in result.err
