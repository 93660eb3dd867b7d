import pytest

from studio.project.project import write_project
from tests.continuity.ledgers import VOYAGE, contents_of, csv_text

LAST = {
    "Ada": {"location": ["the café"], "possession": ["map, torn"]},
    "Bram": {"possession": ["brass key"], "status": ["dead"]},
}


def test_the_state_after_a_scene(cli, tmp_path):
    late = ("quay,ada,Possession,ADD,Brass KEY", "Quay,Cy,status,set,", "Quay,Ｂｒａｍ,status,add,alive")
    (tmp_path / "a.csv").write_text(csv_text(*VOYAGE[:4], *late, *VOYAGE[4:]), encoding="utf-8")
    assert cli("ledger", "a.csv", "--json").json == LAST
    assert cli("ledger", "a.csv", "--at", "QUAY", "--json").json == {
        "Ada": {"location": ["the quay"], "possession": ["brass key", "map, torn"]},
        "Bram": {"status": ["alive"]},
    }
    assert "Bram\n  possession  brass key\n" in cli("ledger", "a.csv").out
    missing = cli("ledger", "a.csv", "--at", "Noon")
    assert (missing.code, missing.out) == (2, "")
    assert "a.csv: it has no scene “Noon”. Its scenes: “Quay”" in missing.err


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_as_a_spreadsheet_saves_it(cli, tmp_path, encoding):
    text = csv_text(*VOYAGE).replace(",", ";").replace("map;", "map,").replace("scene;", "Scene ;")
    (tmp_path / "a.csv").write_bytes(f"My ledger\n\n{text};;;;\n".replace("\n", "\r\n").encode(encoding))
    assert cli("ledger", "a.csv", "--json").json == LAST


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (csv_text("1,Ada,mood,set,glad"), "line 2: “mood” under “category” is not a category"),
        (csv_text("1,Ada,status,set,x", "1,Ada,status,swap,y"), "line 3: “swap” under “change”"),
        (csv_text("1,,status,set,x"), "line 2 names no entity"),
        (csv_text("1,Ada,status,add,"), "line 2 has no value to add"),
        ("scene,entity,category,value\n1,Ada,status,x\n", "the header row has no column “change”"),
        ("", "the file is empty"),
    ],
)
def test_a_bad_file_is_refused_with_its_cause(cli, tmp_path, text, cause):
    (tmp_path / "a.csv").write_text(text, encoding="utf-8")
    result = cli("ledger", "a.csv", "--json")
    assert (result.code, result.out) == (2, "")
    assert f"a.csv: {cause}" in result.err


def test_a_project_gives_its_ledger_and_its_slips(cli, tmp_path):
    other = contents_of("1,Cy,possession,remove,oar", name="Other.csv")
    write_project(tmp_path / "p.lore", [*contents_of(*VOYAGE).story, *other.story])
    assert "choose one with --story" in cli("ledger", "p.lore").err
    assert cli("ledger", "p.lore", "--story", "Voyage", "--json").json == LAST
    (slip,) = cli("check", "p.lore", "--json").json
    assert (slip["rule"], slip["book"], slip["entry"]) == ("never-held", "Other", "Cy")


def state_of(cli, tmp_path, rows, *options):
    (tmp_path / "story.csv").write_text(f"scene,entity,category,change,value\n{rows}")
    return cli("ledger", "story.csv", "--json", *options).json["Ada"]


def test_a_scene_name_that_returns_is_a_new_scene(cli, tmp_path):
    rows = "The inn,Ada,status,set,well\nThe road,Ada,location,set,road\nthe inn,Ada,location,set,inn\n"
    assert state_of(cli, tmp_path, rows)["location"] == ["inn"]
    assert state_of(cli, tmp_path, rows, "--at", "The inn") == {"status": ["well"]}
    assert state_of(cli, tmp_path, rows, "--at", "The inn (2)")["location"] == ["inn"]


@pytest.mark.parametrize(
    ("rows", "held"),
    [
        ("A,Ada,possession,add,key; map\nB,Ada,possession,remove,key", ["map"]),
        ("A,Ada,possession,add,rope\nB,Ada,possession,set,key;map;", ["key", "map"]),
        ("A,Ada,possession,add,key;map;rope\nB,Ada,possession,remove,map; key", ["rope"]),
        ("A,Ada,possession,add,map\\; torn; key", ["map; torn", "key"]),
    ],
)
def test_semicolons_stand_between_values(cli, tmp_path, rows, held):
    assert state_of(cli, tmp_path, rows) == {"possession": held}
