import pytest

from studio.cli.listing import list_entries
from studio.formats.notes.choices import Cut
from tests.support.terva_folders import files_in, put

LIST = ("list", "--json", "--tokenizer", "estimate")


@pytest.fixture
def vault(tmp_path):
    return put(
        tmp_path / "v1.2", {"People/Ilse.md": "---\naliases: [Captain]\n---\nOf [[Gull]]. %% SECRET %%"}
    )


def test_a_folder_is_notes_unless_the_host_is_terva(cli, vault):
    assert [(each["book"], each["keys"]) for each in cli(*LIST, vault).json] == [
        ("v1.2", ["Ilse", "Captain"])
    ]
    assert [each["keys"] for each in cli(*LIST, vault, "--host", "terva").json] == [[]]
    assert "terva rejects" in cli("convert", vault, "out.json", "--to", "world-info", "--host", "terva").err


@pytest.mark.parametrize("kind", ["world-info", "card-v3", "csv", "novelai", "risu", "markdown"])
def test_an_export_has_the_text_and_nothing_private(cli, vault, tmp_path, kind):
    assert cli("convert", vault, "out", "--to", kind).code == 0
    written = (tmp_path / "out").read_text(encoding="utf-8")
    assert "Of Gull." in written and "SECRET" not in written and "Ilse.md" not in written


def test_nothing_is_written_among_the_notes(cli, vault):
    before = files_in(vault)
    assert "among your notes" in cli("convert", vault, vault, "--to", "terva", "--force").err
    assert files_in(vault) == before


def test_the_cut_can_be_chosen_and_long_entries_are_named(cli, tmp_path):
    put(tmp_path, {"w.md": f"## Mill\n{'Salt and weed. ' * 900}\n## Weir\nWet."})
    result = cli(*LIST, "w.md")
    assert len(result.json) == 2 and "too long" in result.err and "“Mill”" in result.err
    assert len(cli(*LIST, "w.md", "--cut", "none").json) == 1
    assert next(each for each in list_entries.params if each.name == "cut").type.choices == tuple(Cut)
