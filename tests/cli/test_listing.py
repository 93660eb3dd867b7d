import pytest

from tests.support.world import write_card, write_world_info

pytestmark = pytest.mark.usefixtures("vocabularies")


def test_entries_come_with_tier_trigger_order_and_tokens(cli, tmp_path):
    write_world_info(
        tmp_path / "River.json", {"key": ["weir", "dam"], "content": "one two three", "order": 7}
    )
    write_card(
        tmp_path / "oda.json", "Oda", {"keys": [], "constant": True, "comment": "Her\x1b[2J", "content": "x"}
    )
    _, river, card = cli("list", "River.json", "oda.json", "--tokenizer", "cl100k_base").out.splitlines()
    assert river.split() == ["River", "global", "0", "weir", "weir,", "dam", "7", "3"]
    assert card.split() == ["oda", "character", "0", "Her", "[2J", "always", "100", "1"]


def test_json_and_the_default_tokenizer_is_named(cli, tmp_path):
    write_world_info(tmp_path / "River.json", {"key": ["weir"], "content": "one two", "disable": True})
    result = cli("list", "River.json", "--json")
    assert [(each["entry"], each["enabled"], each["tokens"]) for each in result.json] == [("weir", False, 2)]
    assert "gpt2" in result.err
