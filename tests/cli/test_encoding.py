import json

import pytest

FOREST = "Title,Keys,Text\nErdő,erdő,Az erdő mélyén áll a régi malom és őrzi a hűvös forrást.\n"
BOOK = json.dumps({"entries": {"0": {"uid": 0, "key": ["erdő"], "content": "Sűrű."}}}, ensure_ascii=False)


def test_the_guess_is_named_and_can_be_corrected(cli, tmp_path):
    (tmp_path / "a.csv").write_bytes(FOREST.encode("cp1250"))
    guessed = cli("list", "a.csv", "--json")
    assert guessed.json[0]["entry"] == "Erdő"
    assert "cp1250" in guessed.err
    assert cli("list", "a.csv", "--json", "--encoding", "Windows-1252").json[0]["entry"] == "Erdõ"


def test_a_unicode_file_beside_a_legacy_one_stays_right(cli, tmp_path):
    (tmp_path / "book.json").write_bytes(BOOK.encode())
    (tmp_path / "chat.txt").write_bytes("User: erdő\nAda: Igen.\n".encode("cp1250"))
    turns = cli("simulate", "book.json", "--chat", "chat.txt", "--json", "--encoding", "cp1250").json["turns"]
    assert turns[0]["tokens"] > 0


@pytest.mark.parametrize("name", ["klingon", "base64", "", "utf-8", "ascii", "utf-16"])
def test_an_encoding_that_is_none_or_does_not_fit_is_bad_input(cli, tmp_path, name):
    (tmp_path / "a.csv").write_bytes(FOREST.encode("cp1250"))
    result = cli("list", "a.csv", "--encoding", name)
    assert (result.code, result.out) == (2, "")
    assert name in result.err


@pytest.mark.parametrize(
    "arguments",
    [
        ("convert", "book.json", "./book.json", "--to", "world-info", "--force"),
        ("convert", "book.json", "book.json", "--to", "project", "--force", "--encoding", "cp1250"),
        ("arc", "book.json", "--summary", "summary.md", "--title", "Flood", "--name", "Ada"),
    ],
)
def test_a_legacy_file_is_not_rewritten(cli, tmp_path, arguments):
    (tmp_path / "book.json").write_bytes(before := BOOK.encode("cp1250"))
    (tmp_path / "summary.md").write_text("## Plot\nAda crossed the weir.\n")
    result = cli(*arguments)
    assert result.code == 2
    assert "not changed in place" in result.err
    assert (tmp_path / "book.json").read_bytes() == before


def test_control_characters_need_the_encoding_except_in_a_lore_file(cli, tmp_path):
    (tmp_path / "a.csv").write_bytes(b"Title,Keys,Text\nMill,mill,\x1b[31mRed\x1b[0m")
    assert "--encoding utf-8" in cli("convert", "a.csv", "lore", "--to", "terva").err
    assert "not UTF-8" not in cli("convert", "a.csv", "lore", "--to", "terva", "--encoding", "utf-8").err
    assert [each["entry"] for each in cli("list", "lore", "--json", "--tokenizer", "estimate").json] == [
        "Mill"
    ]
