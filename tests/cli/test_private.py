"""What is private stays private."""

import json
from dataclasses import replace
from pathlib import Path

import pytest

from studio.formats import registry
from studio.formats.cards.edits import with_field
from studio.formats.private_notes import notes_of
from studio.lore import card_fields, fields
from studio.project.project import write_project
from tests.formats.making import card, card_entry, read, world, world_entry
from tests.support.terva_folders import files_in, lore, put

FORMATS = [each.name for each in registry.export_formats() if each.name != "card-v1"]
SECRET = "PRIVATE"
NOTE = f"{SECRET}: rework this"
AGNAI = {"name": "Mill", "entry": "Salt.", "keywords": ["mill"], "comment": NOTE}
# By the format that each goes back to.
SOURCES = {
    "csv": {"in": f"Title,Keys,Text,Notes\nMill,mill,Salt.,{NOTE}\n"},
    "terva": {"in/mill.md": lore("Salt.", keys=["mill"], todo=NOTE)},
    "kobold lite": {
        "in": {"worldinfo": [{"key": "mill", "content": "Salt.", "comment": NOTE, "wigroup": ""}]}
    },
    "agnai": {"in": {"kind": "memory", "entries": [AGNAI]}},
    "novelai": {
        "in": {"lorebookVersion": 4, "entries": [{"keys": ["mill"], "text": "Salt.", "aside": NOTE}]}
    },
    "world-info": {"in": world(world_entry(notes=NOTE), notes=NOTE)},
    "ai-dungeon": {"in": json.dumps([{"keys": "mill", "value": "Salt.", "description": SECRET}])},
    "janitor": {"in": json.dumps([{"name": "Mill", "keysRaw": "mill", "content": "Salt.", "comment": NOTE}])},
    "kobold": {
        "in": {
            "worldinfo": [{"title": "Mill", "key": "mill", "content": "Salt.", "comment": NOTE, "init": True}]
        }
    },
}


def everything_in(path):
    if path.is_dir():
        return b"".join(each.read_bytes() for each in path.rglob("*") if each.is_file()).decode()
    if path.read_bytes().startswith(b"PK"):
        return repr(registry.read_file(path))
    return path.read_text(encoding="utf-8")


@pytest.mark.parametrize("home", SOURCES)
def test_notes_go_only_into_their_own_format_unless_asked_for(cli, tmp_path, home):
    put(tmp_path, SOURCES[home])
    assert cli("convert", "in", "in.lore", "--to", "project").code == 0
    for to in FORMATS:
        said = cli("convert", "in.lore", to, "--to", to).err
        assert (SECRET in everything_in(Path(to))) == (to == home), to
        assert to == home or ("notes are left out" in said and "Nothing is lost" not in said)
        assert cli("convert", "in", f"{to} with", "--to", to, "--with-notes").code == 0
        assert SECRET in everything_in(Path(f"{to} with")), to


@pytest.mark.parametrize("home", SOURCES)
def test_notes_that_were_exported_once_do_not_travel_on_by_themselves(cli, tmp_path, home):
    put(tmp_path, SOURCES[home])
    cli("convert", "in", "with.json", "--to", "card-v3", "--with-notes")
    assert cli("convert", "with.json", "again.json", "--to", "card-v3").code == 0
    assert SECRET not in everything_in(Path("again.json"))


@pytest.fixture
def project(tmp_path):
    contents = read(card(card_entry(), version=3))
    (lorebook,), (ada,) = contents.lorebooks, contents.cards
    records = [
        replace(lorebook.book, values={"notes": f"{SECRET} book"}),
        lorebook.entries[0].with_value(fields.NOTES, f"{SECRET} entry"),
        with_field(ada, card_fields.NOTES, f"{SECRET} card"),
    ]
    write_project(tmp_path / "p.lore", records)
    return "p.lore"


@pytest.mark.parametrize("to", FORMATS)
def test_the_notes_field_is_exported_only_when_asked_for_and_then_comes_back(cli, project, to):
    assert cli("convert", project, "plain", "--to", to).code == 0
    assert SECRET not in everything_in(Path("plain"))
    assert "has private notes" in cli("convert", project, "with", "--to", to, "--with-notes").err
    if to == "markdown":
        assert f"**Notes:** {SECRET} entry" in everything_in(Path("with"))
        return
    back = registry.read_file(Path("with"))
    records = [back.lorebooks[0].book, *back.lorebooks[0].entries, *back.cards]
    assert [*map(notes_of, records)] == [f"{SECRET} {kind}" for kind in ("book", "entry", "card")][
        : len(records)
    ]
    assert cli("convert", "with", "again", "--to", to).code == 0
    assert SECRET not in everything_in(Path("again"))


def test_another_applications_settings_still_travel(cli, tmp_path):
    placement = {"prefix": "In the old days: ", "budgetPriority": 7}
    row = {"keys": ["mill"], "text": "Salt.", "searchRange": 50, "contextConfig": placement, "trim": "top"}
    put(tmp_path, {"in": {"lorebookVersion": 4, "entries": [row]}})
    assert "notes" not in cli("convert", "in", "card.json", "--to", "card-v3").err
    cli("convert", "card.json", "back", "--to", "novelai")
    assert json.loads(Path("back").read_bytes())["entries"] == [row]


def test_a_lore_folders_hidden_and_unrelated_files_stay_behind(cli, tmp_path):
    private = {".env": NOTE, "plan.txt": NOTE, "TODO.md": NOTE, ".trash/old.md": lore(NOTE, keys=["k"])}
    put(
        tmp_path / "in",
        {"mill.md": lore("Salt.", keys=["mill"]), ".own.md": lore(NOTE, keys=["k"])} | private,
    )
    before = files_in(tmp_path / "in")
    cli("convert", "in", "out", "--to", "terva")
    assert set(files_in(tmp_path / "out")) == {"mill.md"}
    cli("convert", "in", "in", "--to", "terva", "--force")
    assert files_in(tmp_path / "in") == before


def test_an_export_names_what_the_model_never_reads_and_can_leave_it_out(cli, tmp_path):
    text = "Salt.{{// ask {{user}} }} Flour.{{//}}not yet{{///}}"
    entries = [
        world_entry(0, comment="Mill", content=text),
        world_entry(1, comment="Twist", disable=True),
        world_entry(2, comment="Plan", key=[]),
        world_entry(3, comment="Rule", key=[], constant=True),
    ]
    put(tmp_path, {"in.json": world(*entries)})
    said = cli("convert", "in.json", "all.json", "--to", "world-info").err
    assert [line.rpartition(" ")[2] for line in said.splitlines()[1:]] == [
        "(“Twist”)",
        "(“Plan”)",
        "(“Mill”)",
    ]
    assert json.loads(Path("all.json").read_bytes()) == world(*entries)
    cli("convert", "in.json", "few.json", "--to", "world-info", "--without-unused")
    few = json.loads(Path("few.json").read_bytes())["entries"]
    assert {uid: each["content"] for uid, each in few.items()} == {"0": "Salt. Flour.", "3": "Text 3"}


@pytest.mark.parametrize(
    ("document", "to", "is_true"),
    [
        (world(world_entry()), "world-info", True),
        (world(world_entry()), "card-v2", True),
        (card(card_entry()), "world-info", False),
        (json.dumps([{"keys": "mill", "value": "Salt."}]), "world-info", False),
        ({"entries": {"0": world_entry(), "1": "stray"}}, "world-info", False),
    ],
)
def test_nothing_is_lost_is_said_only_when_true(cli, tmp_path, document, to, is_true):
    put(tmp_path, {"in.json": document})
    assert ("Nothing is lost" in cli("convert", "in.json", "out.json", "--to", to).err) == is_true


def test_frontmatter_that_is_not_yaml_stays_private(cli, tmp_path):
    put(tmp_path, {"in/mill.md": f"---\nkeys: [mill]\nnotes: {NOTE}\n---\nSalt."})
    cli("convert", "in", "out.json", "--to", "world-info")
    assert json.loads(Path("out.json").read_bytes())["entries"]["0"]["content"] == "Salt."
