"""Nothing that the user made is destroyed."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from studio.lore.book import Book
from studio.project.project import read_project
from studio.project.safety.backups import list_backups
from tests.formats.making import card, card_entry, world, world_entry
from tests.support.paths import ROOT
from tests.support.terva_folders import files_in, lore, put

REPORT = ("simulate", "river.json", "--chat", "chat.txt", "--tokenizer", "estimate", "--report")


def book(*titles):
    return world(
        *(world_entry(uid, comment=title, content=f"{title} text") for uid, title in enumerate(titles))
    )


@pytest.fixture(autouse=True)
def _sources(tmp_path):
    put(
        tmp_path,
        {"river.json": book("Weir", "Mill"), "town.json": book("Inn"), "chat.txt": "You: A mill.\nAda: So."},
    )


def test_a_replaced_file_is_kept_unless_it_is_this_books_untouched_export(cli, tmp_path):
    put(tmp_path, {"out.json": "mine"})
    assert "kept as out.json.bak" in cli("convert", "river.json", "out.json", "--to", "risu", "--force").err
    put(tmp_path, {"river.json": book("Weir")})
    assert "kept as" not in cli("convert", "river.json", "out.json", "--to", "risu", "--force").err
    river = Path("out.json").read_bytes()
    assert "kept as out.json.2.bak" in cli("convert", "town.json", "out.json", "--to", "risu", "--force").err
    assert (Path("out.json.bak").read_text(), Path("out.json.2.bak").read_bytes()) == ("mine", river)


def test_a_book_over_a_card_says_that_the_character_goes(cli, tmp_path):
    put(tmp_path, {"ada.json": card(card_entry())})
    said = cli("convert", "river.json", "ada.json", "--to", "card-v2", "--force").err
    assert "“Ada” is replaced" in said and "--card" in said and "Nothing is lost" not in said
    assert json.loads(Path("ada.json.bak").read_bytes()) == card(card_entry())


def test_two_books_and_a_handwritten_file_survive_in_one_folder(cli, tmp_path):
    cli("convert", "river.json", "out", "--to", "terva")
    river = files_in(put(tmp_path / "out", {"inn.md": lore("By hand.", keys=["inn"])}))
    assert "inn.md.bak" in cli("convert", "town.json", "out", "--to", "terva", "--force").err
    both = files_in(tmp_path / "out")
    assert [both[name] for name in ("weir.md", "mill.md", "inn.md.bak")] == [
        river[name] for name in ("weir.md", "mill.md", "inn.md")
    ]
    assert b"Inn text" in both["inn.md"]


def test_a_books_deleted_entry_leaves_its_folder(cli, tmp_path):
    cli("convert", "river.json", "out", "--to", "terva")
    put(tmp_path, {"river.json": book("Weir"), "moved/river.json": book("Dam", "Weir")})
    cli("convert", "river.json", "out", "--to", "terva", "--force")
    assert set(files_in(tmp_path / "out")) == {"weir.md"}
    cli("convert", "town.json", "out", "--to", "terva", "--force")
    cli("convert", "moved/river.json", "out", "--to", "terva", "--force")
    cli("convert", "town.json", "out", "--to", "terva", "--force")
    cli("convert", "river.json", "out", "--to", "terva", "--force")
    assert {name for name in files_in(tmp_path / "out") if name[0] != "."} == {
        "weir.md",
        "inn.md",
        "dam.md.bak",
    }


def test_a_file_that_is_its_own_source_or_another_books_export_is_kept(cli, tmp_path):
    for to in ("world-info", "risu", "csv"):
        cli("convert", "town.json", "town.json", "--to", to, "--force")
    assert len(list(tmp_path.glob("town.json*.bak"))) == 3
    cli("convert", "river.json", "out.csv", "--to", "csv")
    put(tmp_path, {"river.json": book("Another")})
    assert "out.csv.bak" in cli("convert", "river.json", "out.csv", "--to", "csv", "--force").err


@pytest.mark.parametrize("source", ["p.lore", "town.json"])
def test_a_replaced_project_is_kept_in_its_backups(cli, source):
    cli("convert", "river.json", "p.lore", "--to", "project")
    said = cli("convert", source, "p.lore", "--to", "project", "--force").err
    (backup,) = list_backups(Path("p.lore"))
    assert backup.path.name in said and backup.note == "before replacing"
    assert [each.name for each in read_project(backup.path).all(Book)] == ["river"]


@pytest.mark.parametrize("to", ["project", "world-info"])
def test_a_read_only_file_is_not_replaced(cli, to):
    cli("convert", "river.json", "out", "--to", to)
    Path("out").chmod(0o444)
    before = Path("out").read_bytes(), sorted(Path().iterdir())
    result = cli("convert", "town.json", "out", "--to", to, "--force")
    assert (result.code, "read-only" in result.err) == (2, True)
    assert (Path("out").read_bytes(), sorted(Path().iterdir())) == before


@pytest.mark.parametrize("name", ["r.csv", "r.html"])
def test_a_report_replaces_only_a_report(cli, name):
    assert [cli(*REPORT, name).code for _ in range(2)] == [0, 0]
    Path(name).write_text("Title,Text")
    assert "--force" in cli(*REPORT, name).err and Path(name).read_text() == "Title,Text"
    assert f"{name}.bak" in cli(*REPORT, name, "--force").err
    assert Path(f"{name}.bak").read_text() == "Title,Text"


def arc(number):
    Path(f"{number}.md").write_text(
        f"Summary\nOda crossed ford number {number}.\n\nKey Events\n- Ford {number}.\n"
    )
    return ["arc", "river.json", "--summary", f"{number}.md", "--title", f"Ford{number}", "--name", "Oda"]


def test_arcs_keep_every_earlier_file(cli):
    versions = []
    for number in range(3):
        versions.append(Path("river.json").read_bytes())
        assert cli(*arc(number)).code == 0
    names = ("river.json.2.bak", "river.json.3.bak", "river.json.bak")
    assert [Path(name).read_bytes() for name in names] == versions


def test_arcs_at_the_same_time_all_land(cli):
    command = [sys.executable, "-m", "studio"]
    environment = os.environ | {"PYTHONPATH": str(ROOT)}
    runs = [subprocess.Popen([*command, *arc(number)], env=environment) for number in range(4)]
    assert [each.wait() for each in runs] == [0] * 4
    titles = " ".join(
        each["comment"] for each in json.loads(Path("river.json").read_bytes())["entries"].values()
    )
    assert all(f"Ford{number}" in titles for number in range(4))


def test_an_arc_leaves_no_old_text_in_the_copy_of_a_cards_book(cli, tmp_path):
    old = {"name": "b", "entries": [card_entry(id=0, content="Stale."), card_entry(id=9, content="Deleted.")]}
    put(tmp_path, {"river.json": book("Weir") | {"originalData": old}})
    assert cli(*arc(1)).code == 0
    after = json.loads(Path("river.json").read_bytes())
    texts = [
        [each["content"] for each in rows]
        for rows in (after["originalData"]["entries"], after["entries"].values())
    ]
    assert texts[0] == texts[1]
