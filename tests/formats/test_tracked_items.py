import json
import re
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.continuity.records import Mind
from studio.formats.stories.tracked_items import merge_into_world, merged_items, tracked_items, write_items
from tests.support.world import write_json

ODA = Mind(id="oda", story_id="s", name="Oda", impressions_size=13, mindspace_size=7)
PURSE = {"id": "Purse1", "name": "Purse", "positionInList": 4, "variableName": "background_mindspace_oda"}
WORLD = {"title": "Mühle", "schemaVersion": 2.4, "trackedItems": [PURSE], "later": {"x": [None, 1.5]}}
EXPRESSION = re.compile(r'<<if\(\$\w+\.count\(\) (?:<|>=) \d+, format_text\("[^"\\]*"\), "[^"\\]*"\)>>')


def rules(mind=ODA):
    return [item["updateInstructions"] for item in tracked_items(mind)]


def read(path):
    return json.loads(path.read_bytes())


def test_each_size_stands_where_it_is_meant():
    mindspace, impressions = rules()
    assert re.findall(r"if\((.*?),", mindspace + impressions) == [
        "$background_mindspace_oda.count() < 7",
        "$immediate_impressions_oda.count() >= 13",
        "$immediate_impressions_oda.count() >= 13",
    ]


def test_no_fixed_ten_is_left_in_the_mindspace():
    assert "{7 - $background_mindspace_oda.count()}" in rules()[0]
    assert re.findall(r"\d+", rules()[0]) == ["7", "7", "7", "13"]


def test_the_trim_leaves_room_for_one():
    assert "{$immediate_impressions_oda.count() - 12}" in rules()[1]


def test_the_pair_alone_is_valid_json_in_order_with_no_placeholder(tmp_path):
    write_items(ODA, tmp_path / "pair.json")
    first, second = pair = read(tmp_path / "pair.json")
    assert [(item["name"], item["positionInList"]) for item in pair] == [
        ("Background Mindspace: Oda", 0),
        ("Immediate Impressions: Oda", 1),
    ]
    assert first["id"] != second["id"]
    assert all(re.fullmatch("[A-Za-z0-9]+", item["id"]) and item["description"] for item in pair)
    assert "[" not in json.dumps(first) + json.dumps(second)


def test_no_pronoun_is_assumed():
    assert not re.search(r"\b(she|her|hers|he|him|his|my)\b", json.dumps(tracked_items(ODA)), re.IGNORECASE)


@pytest.mark.parametrize("name", ["Pim", "O-da", "Ödä", "王", '"Red" \\ <<$purse>> {x}\n', ">>"])
def test_any_other_character_has_variables_of_its_own_and_sound_script(name):
    other = replace(ODA, id="other", name=name)
    variables = [item["variableName"] for item in (*tracked_items(ODA), *tracked_items(other))]
    assert len(set(variables)) == 4
    assert all(re.fullmatch(r"[a-z]+(_[a-z0-9]+)+", each) for each in variables)
    script = "".join(rules(other))
    assert set(re.findall(r"\$(\w+)", script)) == set(variables[2:])
    prose, expressions = EXPRESSION.subn(
        "", script + "".join(each["description"] for each in tracked_items(other))
    )
    assert expressions == 3
    assert not set(prose) & set('<>{}$"\\')


def test_merging_keeps_the_world_and_replaces_an_earlier_pair(tmp_path):
    path = write_json(tmp_path / "world.json", WORLD)
    merge_into_world(ODA, path)
    merge_into_world(replace(ODA, id="pim", name="Pim"), path)
    before = read(path)["trackedItems"]
    merge_into_world(replace(ODA, name="Oda Marsh", mindspace_size=9), path)
    after = read(path)["trackedItems"]
    assert list((read(path) | {"trackedItems": [PURSE]}).items()) == list(WORLD.items())
    assert [each["positionInList"] for each in after] == [4, 5, 6, 7, 8]
    assert [(each["id"], each["variableName"]) for each in after] == [
        (e["id"], e["variableName"]) for e in before
    ]
    assert (after[0], after[3:]) == (PURSE, before[3:])
    assert "$background_mindspace_oda_2.count() < 9" in after[1]["updateInstructions"]


@pytest.mark.parametrize(("position", "following"), [(4.0, 5), ("4", 5), (None, 1)])
def test_the_pair_follows_a_position_however_it_is_spelled(position, following):
    assert merged_items(ODA, [PURSE | {"positionInList": position}])[1]["positionInList"] == following


def test_a_pair_copied_by_hand_keeps_its_ids_and_is_put_in_order():
    mindspace, impressions = tracked_items(ODA)
    impressions |= {"id": "Hand1", "positionInList": 0, "initialValue": "- Cold.", "mine": True}
    for existing in ([impressions], [impressions, mindspace | {"id": "Hand2", "positionInList": 1}]):
        first, second = merged_items(ODA, existing)
        assert (first["name"], first["positionInList"]) == (mindspace["name"], 0)
        assert second == impressions | {"positionInList": 1}


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_world_saved_by_another_editor_merges_alike(tmp_path, encoding):
    path = tmp_path / "world.json"
    path.write_text(json.dumps(WORLD, indent=4, ensure_ascii=False), encoding=encoding, newline="\r\n")
    merge_into_world(ODA, path)
    assert read(path) == WORLD | {"trackedItems": merged_items(ODA, [PURSE])}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "empty"),
        ('{"title": "x', "cut off"),
        ('{"entries": {}}', "not an"),
        ('{"trackedItems": 3}', "list"),
    ],
)
def test_another_file_is_refused_and_left_alone(tmp_path, text, cause):
    path = tmp_path / "world.json"
    path.write_text(text)
    with pytest.raises(StudioError, match=f"^world.json: .*{cause}"):
        merge_into_world(ODA, path)
    assert path.read_text() == text
