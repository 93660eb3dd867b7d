import json

import pytest

from studio.formats.registry import read_file
from studio.project.project import write_project
from tests.support.world import mill_records, write_card, write_world_info


@pytest.fixture(autouse=True)
def river(tmp_path):
    entry = {
        "key": ["weir"],
        "comment": "Weir",
        "content": "It holds the river back.",
        "sticky": 2,
        "odd": [1],
    }
    return write_world_info(tmp_path / "River.json", entry)


def labels(path):
    return [entry.label for entry in read_file(path).lorebooks[0].entries_in_tree_order()]


def test_a_file_comes_back_from_a_project_as_it_was(cli, tmp_path, river):
    assert cli("convert", river, "river.lore", "--to", "project").code == 0
    assert cli("convert", "river.lore", "back.json", "--to", "world-info").code == 0
    assert json.loads((tmp_path / "back.json").read_text(encoding="utf-8")) == json.loads(river.read_text())


def test_a_book_goes_into_a_base_card(cli, tmp_path, river):
    write_card(tmp_path / "oda.json")
    assert cli("convert", river, "OUT.PNG", "--to", "card-v3", "--card", "oda.json").code == 0
    assert (tmp_path / "OUT.PNG").read_bytes().startswith(b"\x89PNG")
    assert (read_file(tmp_path / "OUT.PNG").cards[0].name, labels(tmp_path / "OUT.PNG")) == ("Oda", ["Weir"])


def test_an_existing_file_is_replaced_only_with_force(cli, tmp_path, river):
    (tmp_path / "out.json").write_text("mine")
    refused = cli("convert", river, "out.json", "--to", "character-book")
    assert (refused.code, (tmp_path / "out.json").read_text()) == (2, "mine")
    assert "--force" in refused.err
    assert cli("convert", river, "out.json", "--to", "character-book", "--force").code == 0
    assert labels(tmp_path / "out.json") == ["Weir"]


def test_one_of_several_books_must_be_named(cli, tmp_path):
    write_project(tmp_path / "mill.lore", mill_records())
    assert "“Mill”, “Town”" in cli("convert", "mill.lore", "out.json", "--to", "world-info").err
    assert cli("convert", "mill.lore", "out.json", "--to", "world-info", "--book", "Town").code == 0
    assert labels(tmp_path / "out.json") == ["Market"]


def test_not_even_force_exports_over_a_project(cli, tmp_path, river):
    write_project(tmp_path / "mill.lore", mill_records())
    before = (tmp_path / "mill.lore").read_bytes()
    assert cli("convert", river, "mill.lore", "--to", "world-info", "--force").code == 2
    assert (tmp_path / "mill.lore").read_bytes() == before


@pytest.mark.parametrize(
    ("source", "target", "words"),
    [
        ("cut.json", "world-info", "cut.json"),
        ("River.json", "scroll", "scroll"),
        ("oda.json", "world-info", "no lorebook"),
    ],
)
def test_bad_input_writes_nothing(cli, tmp_path, source, target, words):
    (tmp_path / "cut.json").write_text('{"entries": {"0": {"key": [')
    write_card(tmp_path / "oda.json")
    result = cli("convert", source, "out.json", "--to", target)
    assert (result.code, len(result.err.splitlines()), (tmp_path / "out.json").exists()) == (2, 1, False)
    assert words in result.err


@pytest.mark.parametrize(
    ("target", "format_name", "words"),
    [
        ("-", "csv", "standard output"),
        ("oda.webp", "card-v3", "End the name in .png or .json"),
        ("out.json", "sillytavern-chat", "terva, project"),
    ],
)
def test_a_target_that_cannot_be_meant_is_refused(cli, tmp_path, river, target, format_name, words):
    result = cli("convert", river, target, "--to", format_name)
    assert (result.code, list(tmp_path.glob(target))) == (2, [])
    assert words in result.err
