import json
from dataclasses import replace

import pytest

from studio.formats import registry
from studio.formats.books.world_info import as_stored
from studio.formats.codec import Export
from studio.lore import fields
from studio.lore.entry import Entry, new_entry_values
from tests.formats.making import (
    BOOK_FORMATS,
    EVERYTHING,
    book_of,
    card,
    card_entry,
    edited,
    export_of,
    only_entry,
    read,
    rendered,
    rules,
    said,
    spelled,
    world,
    world_entry,
    written,
)

BOTH_SPELLINGS = world_entry(
    1,
    comment="",
    name="Mill",
    keys=["mill"],
    id=1,
    insertion_order=100,
    disable=False,
    enabled=True,
    depth=4,
    priority=10,
    case_sensitive=False,
    characterFilter=None,
    extensions={"depth": 4, "weight": 10},
)
UNTOUCHED = {
    "every field": world(EVERYTHING),
    "both spellings": world(BOTH_SPELLINGS, name="Inner", scan_depth=50, extensions={"site": {"id": 2**70}}),
    "nulls and gaps": world(world_entry(9, role=None, keysecondary=None), {"uid": 2}, folders={"A": [9]}),
    "harmless oddities": world(world_entry(order="5", sticky="", constant=1, position=9, extensions="")),
    "keys apart from uids": {"entries": {"b": world_entry(0), "5": world_entry("7.1")}},
    "a stale copy": world(world_entry(), originalData={"entries": [card_entry(id=0)]}),
    "keys with spaces": world(world_entry(**{"a b": 1, "*": 2, "": 3, "extensions": {"* x": 4}})),
    "an empty book": {"entries": {}},
    "a list": {"name": "Inner", "entries": [card_entry(uid=49), card_entry(), card_entry(id=None)]},
    "a list in camel case": {"entries": [world_entry(3), world_entry(1)]},
    "a book under its key": {"character_book": {"entries": [card_entry()]}},
    "a bare list": [card_entry(insertion_order=0.0, position=1)],
    "V3": {"data": {"entries": [card_entry(id="x", use_regex=True)]}, "spec": "lorebook_v3", "note": 1},
    "a card": card(card_entry(extensions=""), card_entry(name="A", extensions={"probability": None})),
}  # fmt: skip


@pytest.mark.parametrize("name", UNTOUCHED)
def test_a_file_comes_back_as_it_was(name):
    assert spelled(written(read(UNTOUCHED[name]))) == spelled(UNTOUCHED[name])


def test_every_field_is_read_and_none_is_carried_twice():
    entry = only_entry(world(EVERYTHING))
    assert entry.values == {field.name: EVERYTHING[field.world_info] for field in fields.ENTRY_FIELDS}
    assert "salt" not in json.dumps(entry.carried)


def test_absent_and_null_stay_apart():
    values = only_entry(world(world_entry(probability=None))).values
    assert values["probability"] is None
    assert "selective" not in values


def test_an_edit_changes_its_field_and_the_twins_of_that_field():
    contents = read(world(BOTH_SPELLINGS))
    assert contents.lorebooks[0].entries[0].label == "Mill"
    lorebook = edited(contents.lorebooks[0], title="Dam", keys=["dam"], disabled=True, depth=1)
    changes = {
        "comment": "Dam",
        "name": "Dam",
        "key": ["dam"],
        "keys": ["dam"],
        "disable": True,
        "enabled": False,
    }
    expected = BOTH_SPELLINGS | changes | {"depth": 1, "extensions": {"depth": 1, "weight": 10}}
    assert spelled(rendered(lorebook, "world-info")) == spelled(world(expected))


def test_the_containers_spelling_wins_until_an_edit_settles_it():
    entry = world_entry(keys=["other"], enabled=True, insertion_order=100)
    contents = read(world(entry))
    assert contents.lorebooks[0].entries[0].get(fields.KEYS) == ["mill"]
    assert "“key” and “keys” disagree" in said(contents)
    assert only_entry({"entries": [entry]}).get(fields.KEYS) == ["other"]
    assert rendered(edited(contents.lorebooks[0], keys=["new"]), "world-info")["entries"]["0"]["keys"] == [
        "new"
    ]


def test_a_second_label_is_not_overwritten_by_the_title():
    lorebook = edited(book_of(world(world_entry(comment="Mill", name="Second"))), title="Dam")
    assert rendered(lorebook, "world-info")["entries"]["0"]["name"] == "Second"


@pytest.mark.parametrize(
    ("key", "raw", "value"),
    [
        ("key", "mill, dam", ["mill", "dam"]),
        ("key", "/go{1,3}d/i, mill", ["/go{1,3}d/i", "mill"]),
        ("key", [12, None], ["12"]),
        ("order", "", 100),
        ("depth", "2", 2),
        ("position", "after_char", 1),
        ("selectiveLogic", "NOT ANY", 2),
        ("role", 8, 0),
        ("disable", "false", False),
        ("content", ["a", "b"], "a\nb"),
        ("triggers", "swipe, dance", ["swipe"]),
        ("characterFilter", {"names": "Ada"}, {"isExclude": False, "names": ["Ada"], "tags": []}),
    ],
)
def test_a_repair_is_reported_and_written_out(key, raw, value):
    contents = read(world(world_entry(comment="Mill", **{key: raw})))
    field = next(field for field in fields.ENTRY_FIELDS if field.world_info == key)
    assert contents.lorebooks[0].entries[0].values[field.name] == value
    (notice,) = contents.notices
    assert f"“{key}”" in notice.text
    assert notice.entries == ("Mill",)
    assert written(contents)["entries"]["0"][key] == value


def test_a_rule_under_the_other_spelling_only_is_written_where_sillytavern_looks():
    contents = read(world(world_entry(enabled=False)))
    assert written(contents)["entries"]["0"]["disable"] is True
    assert "“disable” was missing" in said(contents)


def test_like_notices_are_said_once():
    (notice,) = read(world(*(world_entry(uid, key="a, b") for uid in range(5)))).notices
    assert len(notice.entries) == 5


@pytest.mark.parametrize("to", BOOK_FORMATS)
def test_odd_keys_stay_as_they_are(to):
    keys = ["", "/usr/local", "I/O", "<USER>", "{{char}}", "a, b", "go+d"]
    document = rendered(book_of(card(card_entry(keys=keys, use_regex=True))), to)
    assert only_entry(document).get(fields.KEYS) == keys


@pytest.mark.parametrize("ids", [(None, 0), (0, "0"), (3, 3)])
@pytest.mark.parametrize("to", BOOK_FORMATS)
def test_entries_that_share_an_id_all_survive(ids, to):
    entries = [card_entry(content=str(at), **({} if id is None else {"id": id})) for at, id in enumerate(ids)]
    contents = read(card(*entries))
    assert "renumbered" in said(contents)
    again = read(written(contents, to))
    assert [entry.get(fields.CONTENT) for entry in again.lorebooks[0].entries] == ["0", "1"]
    assert len({str(entry.uid) for entry in again.lorebooks[0].entries}) == 2
    assert not again.notices


def test_entries_under_one_key_all_survive():
    one, two = (json.dumps(world_entry(0, content=text)) for text in "ab")
    contents = read(f'{{"entries": {{"0": {one}, "0": {two}}}}}'.encode())
    assert {key: entry["content"] for key, entry in written(contents)["entries"].items()} == {
        "0": "a",
        "1": "b",
    }
    assert "the same key" in said(contents)


def test_an_entry_without_an_id_has_its_index_and_keeps_it():
    lorebook = book_of([card_entry(), card_entry()])
    assert [entry.uid for entry in lorebook.entries] == [0, 1]
    assert rendered(replace(lorebook, entries=lorebook.entries[1:]), "character-book")[0]["id"] == 1


@pytest.mark.parametrize("entry", [EVERYTHING, card_entry(uid=7, probability=40, secondary_keys=None)])
def test_a_list_and_a_map_load_alike(entry):
    as_list, as_map = {"entries": [entry]}, world(entry)
    assert only_entry(as_list).values == only_entry(as_map).values
    for document in (as_list, as_map):
        assert written(read(document), "world-info")["entries"]["7"]["probability"] == 40


def test_place_follows_display_index_then_the_file():
    lorebook = book_of(world(*(world_entry(uid, displayIndex=at) for uid, at in ((5, 2), (4, 2), (3, 0)))))
    assert [entry.uid for entry in lorebook.entries_in_tree_order()] == [3, 5, 4]


def test_a_books_name_is_its_files_until_it_is_renamed():
    lorebook = book_of(world(world_entry(), name="Inner"))
    assert lorebook.book.name == "harbor"
    assert rendered(lorebook, "character-book")["name"] == "Inner"
    renamed = replace(lorebook, book=replace(lorebook.book, name="Quay"))
    assert rendered(renamed, "world-info")["name"] == rendered(renamed, "character-book")["name"] == "Quay"


def test_an_edit_brings_sillytaverns_copy_up_to_date():
    original = {"name": "Old", "entries": [card_entry(id=0, priority=3, entry="Salt."), card_entry(id=1)]}
    contents = read(world(world_entry(), originalData=original))
    assert "has older text" in said(registry.render("world-info", Export(contents.lorebooks[0])))
    copy = rendered(edited(contents.lorebooks[0], content="New"), "world-info")["originalData"]
    assert [(entry["content"], entry["priority"]) for entry in copy["entries"]] == [("New", 3)]
    assert copy["name"] == "Old" and "Salt." not in json.dumps(copy)


@pytest.mark.parametrize("to", BOOK_FORMATS[1:])
def test_every_value_returns_from_a_card_unknown_ones_too(to):
    source = world(EVERYTHING | {"mood": {"a": 1}, "extensions": {"x": 2}}, folders={"A": [7]})
    there = registry.render(to, export_of(read(source)))
    assert "character filters" in said(there)
    back = written(read(there.data), "world-info")
    assert back["entries"] == source["entries"]
    assert back["folders"] == source["folders"]


def test_unknown_fields_return_from_world_info():
    entry = card_entry(
        comment="Mill",
        name="Other",
        priority=3,
        use_regex=True,
        case_sensitive=True,
        mood=1,
        extensions={"x": 2},
    )
    book = {"name": "B", "scan_depth": 3, "extensions": {"y": 1}, "author": "Ada", "entries": [entry]}
    there = written(read(card(version=3, character_book=book)), "world-info")
    back = written(read(there), "card-v3")["data"]["character_book"]
    assert back | {"entries": []} == book | {"entries": []}
    assert (back["entries"][0] | {"extensions": {"x": 2}}).items() >= entry.items()
    assert back["entries"][0]["extensions"]["x"] == 2


def test_missing_switches_stay_off_in_a_card():
    (entry,) = rendered(book_of(world(world_entry(probability=30))), "character-book")["entries"]
    assert entry["selective"] is entry["extensions"]["useProbability"] is False


def test_a_null_chance_still_never_fires_in_a_card():
    lorebook = book_of(world(world_entry(probability=None, useProbability=True)))
    assert only_entry(rendered(lorebook, "card-v2")).get(fields.PROBABILITY) == 0


def test_an_entry_without_a_position_earns_a_notice_in_a_card():
    lorebook = book_of(world({"uid": 0, "key": ["mill"]}))
    assert "without a position" in said(registry.render("card-v2", Export(lorebook)))


def test_a_missing_logic_earns_a_notice_in_a_card_only_where_it_is_scored():
    lorebook = book_of(world(world_entry(comment="Scored", keysecondary=["a"], group="g"), world_entry(1)))
    (notice,) = registry.render("card-v2", Export(lorebook)).notices
    assert notice.entries == ("Scored",)
    assert "group scoring" in notice.text


def test_ties_fall_alike_in_a_card():
    source = {"entries": {"x": world_entry(0), "10": world_entry(1), "2": world_entry(2)}}
    entries = rendered(book_of(source), "character-book")["entries"]
    assert [entry["content"] for entry in sorted(entries, key=lambda entry: entry["id"])] == [
        "Text 2",
        "Text 1",
        "Text 0",
    ]


@pytest.mark.parametrize("to", BOOK_FORMATS)
def test_entries_of_any_origin_share_a_book(to):
    lorebook = book_of(world(EVERYTHING))
    guest = replace(only_entry(card(card_entry(id=7, extensions={"sticky": 2}))), uid=8, place=1)
    new = Entry(book_id=lorebook.book.id, uid=9, place=2, values=new_entry_values())
    mixed = replace(lorebook, entries=(*lorebook.entries, guest, new))
    again = book_of(rendered(mixed, to)).entries_in_tree_order()
    assert [(entry.uid, rules(entry)) for entry in again] == [
        (entry.uid, rules(entry)) for entry in mixed.entries
    ]


def test_an_entry_is_hashed_as_its_file_has_it():
    stored = {"uid": 3, "key": ["bell"], "displayIndex": 7, "content": "It rings.", "sticky": 2, "own": 1}
    contents = registry.read_bytes(json.dumps({"entries": {"3": stored}}).encode(), "Harbor.json")
    assert list(as_stored(contents.lorebooks[0].entries[0]).items()) == list(stored.items())
