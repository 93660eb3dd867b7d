"""Other applications' lorebooks."""

import base64
import itertools
import json
import random
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import Export, ExportOptions
from studio.formats.io import png
from studio.lore import fields
from tests.formats.app_samples import NOVELAI
from tests.formats.generated import JUNK, any_book, essence, through
from tests.formats.making import (
    BOOK_FORMATS,
    EVERYTHING,
    book_of,
    card_entry,
    edited,
    only_entry,
    outline,
    picture_with,
    read,
    rendered,
    rules,
    said,
    spelled,
    text_chunk,
    world,
    world_entry,
    written,
)

APPS = ("novelai", "agnai", "risu")
AGNAI = {
    "kind": "memory", "name": "Harbor lore", "description": "", "scanDepth": 9,
    "entries": [
        {
            "name": "Mill", "entry": "It grinds salt.", "keywords": ["mill*"], "priority": 3, "weight": 8,
            "enabled": False, "keys": ["mill*"], "content": "It grinds salt.", "extensions": {},
            "constant": True, "selective": True, "secondaryKeys": ["dam"], "position": 1,
        }
    ],
}  # fmt: skip
RISU_ROWS = [
    {"key": "", "comment": "Tides", "content": "Tides rule.", "alwaysActive": True, "insertorder": 1},
    {"key": "\uf000folder:p", "comment": "Places", "mode": "folder", "insertorder": 100, "content": ""},
    {"key": "/a{1,2}/i", "useRegex": True, "comment": "Wreck", "content": "@@dont_activate\nSunk."},
    {
        "key": "mill,塔、楼", "secondkey": "salt, dam", "selective": True, "comment": "Mill",
        "insertorder": 7,
        "content": "It grinds salt.", "folder": "\uf000folder:p", "activationPercent": 40, "bookVersion": 1,
    },
]  # fmt: skip
RISU = {"type": "risu", "ver": 1, "data": RISU_ROWS}
FILES = {"novelai": NOVELAI, "agnai": AGNAI, "risu": RISU}


def by_title(lorebook):
    return {entry.label: rules(entry) for entry in lorebook.entries}


def assert_has(values, **wanted):
    assert {name: values[name] for name in wanted} == wanted


def test_novelai_keeps_always_on_categories_and_joined_keys():
    contents = read(NOVELAI)
    lorebook = contents.lorebooks[0]
    assert outline(lorebook) == [
        (0, "Old/", False), (1, "Wreck", True), (0, "Places/", True), (1, "Mill", True), (0, "Tides", True),
    ]  # fmt: skip
    entries = by_title(lorebook)
    assert_has(entries["Tides"], constant=True, order=400, exclude_recursion=True)
    assert_has(
        entries["Mill"], keys=["mill"], secondary_keys=["salt", "dam"], order=7, exclude_recursion=False
    )
    assert "Advanced conditions" in said(contents)
    assert [entry["disable"] for entry in written(contents, "world-info")["entries"].values()] == [
        False,
        False,
        True,
    ]


def test_novelai_keys_that_do_not_factor_stay_as_they_are():
    contents = read({"lorebookVersion": 4, "entries": [{"text": "", "keys": ["a & b", "c", "/d&e/"]}]})
    assert contents.lorebooks[0].entries[0].get(fields.KEYS) == ["a & b", "c", "/d&e/"]
    assert "here such a key is plain text" in said(contents)


def test_novelai_is_found_in_a_picture_a_story_and_a_scenario():
    story = {"storyContainerVersion": 1, "metadata": {"title": "Salt"}, "content": {"lorebook": NOVELAI}}
    for file in (
        picture_with(text_chunk("naidata", NOVELAI)),
        story,
        {"scenarioVersion": 3, "lorebook": NOVELAI},
    ):
        assert written(read(file)) == NOVELAI
    assert book_of(story).book.name == "Salt"
    picture = registry.render("novelai", Export(book_of(NOVELAI), ending=".png")).data
    (chunk,) = (chunk for chunk in png.chunks(picture) if chunk.keyword == "naidata")
    assert json.loads(base64.b64decode(chunk.text())) == NOVELAI


def test_a_renamed_category_keeps_its_settings_and_a_copy_gets_its_own_id():
    lorebook = book_of(NOVELAI)
    folders = tuple(replace(folder, name=folder.name.upper(), enabled=True) for folder in lorebook.folders)
    copy = replace(lorebook.entries[0], id="copy", uid=9, place=9)
    document = rendered(replace(lorebook, folders=folders, entries=(*lorebook.entries, copy)), "novelai")
    assert document["categories"] == [
        {"name": "OLD", "id": "o", "enabled": True},
        {"name": "PLACES", "id": "p", "enabled": True, "createSubcontext": True},
    ]
    assert len({entry.get("id") for entry in document["entries"]}) == 4


@pytest.mark.parametrize(
    ("name", "rows", "key"), [("novelai", "entries", "category"), ("risu", "data", "folder")]
)
def test_no_entry_names_a_folder_that_was_deleted(name, rows, key):
    lorebook = book_of(FILES[name])
    loose = tuple(replace(entry, folder_id=None) for entry in lorebook.entries)
    document = rendered(replace(lorebook, entries=loose, folders=()), name)
    assert [row.get(key) or None for row in document[rows]] == [None] * 3
    assert not document.get("categories")


def test_agnai_keeps_what_it_only_stores_and_an_edit_reaches_the_copies():
    lorebook = book_of(AGNAI)
    assert (lorebook.book.name, lorebook.book.values["scan_depth"]) == ("Harbor lore", 9)
    assert_has(
        by_title(lorebook)["Mill"], constant=True, disabled=True, secondary_keys=["dam"], order=8, position=1
    )
    changed = rendered(edited(lorebook, content="Flour.", order=2), "agnai")["entries"]
    assert changed == [AGNAI["entries"][0] | {"entry": "Flour.", "content": "Flour.", "weight": 2}]
    assert "wildcards" in said(read(AGNAI))


@pytest.mark.parametrize("file", [RISU, RISU_ROWS, {"type": "risuModule", "lorebook": RISU_ROWS}])
def test_risu_folder_rows_become_folders(file):
    lorebook = book_of(file)
    assert outline(lorebook) == [
        (0, "Tides", True),
        (0, "Places/", True),
        (1, "Mill", True),
        (0, "Wreck", False),
    ]
    entries = by_title(lorebook)
    assert_has(
        entries["Mill"], keys=["mill", "塔、楼"], secondary_keys=["salt", "dam"], probability=40, order=7
    )
    assert_has(entries["Wreck"], keys=["/a{1,2}/i"], content="Sunk.")
    assert entries["Tides"]["constant"]


@pytest.mark.parametrize("file", [NOVELAI, AGNAI, RISU])
def test_a_file_comes_back_as_it_was(file):
    assert spelled(written(read(file))) == spelled(file)


@pytest.mark.parametrize(("home", "away"), list(itertools.product(APPS, ("world-info", "card-v3", *APPS))))
def test_what_only_its_application_knows_survives_another_format(home, away):
    back = rendered(through(book_of(FILES[home]), away).lorebooks[0], home)
    key = "data" if home == "risu" else "entries"

    def rows(document):
        return sorted(json.dumps({**row, "extensions": 0}, sort_keys=True) for row in document[key])

    assert rows(back) == rows(FILES[home])
    assert back.get("categories") == FILES[home].get("categories")


@pytest.mark.parametrize(
    ("to", "losses"),
    [
        (
            "novelai",
            ["cannot test these secondary keys, so the keys alone fire: 2 entries", "ignores the chance"],
        ),
        ("agnai", ["does not test them: 2 entries", "ignores the chance"]),
        ("risu", []),
    ],
)
def test_rules_that_an_application_lacks_are_told_and_ride_along(to, losses):
    odd = {"keysecondary": ["dam"], "selective": True, "selectiveLogic": 2, "sticky": 2, "mood": "grim"}
    chance = {"probability": 5, "useProbability": True}
    lorebook = book_of(
        world(world_entry(0, comment="Mill", **odd), world_entry(1, **odd, **chance), EVERYTHING)
    )
    result = registry.render(to, Export(lorebook))
    for loss in (*losses, "ignores sticky and cooldown: 2 entries. (“Mill”, “mill”)"):
        assert loss in said(result)
    assert essence(book_of(result.data)) == essence(lorebook)
    assert written(read(result.data), "world-info")["entries"]["0"]["mood"] == "grim"
    assert not registry.render(to, Export(book_of(world(world_entry())))).notices


def test_an_edit_in_the_application_beats_what_rode_along():
    document = rendered(book_of(world(world_entry(key=["a, b"], sticky=2))), "risu")
    assert_has(rules(only_entry(document)), keys=["a, b"], sticky=2)
    document["data"][0]["key"] = "dam"
    assert_has(rules(only_entry(document)), keys=["dam"], sticky=2)


def test_folders_changed_in_the_application_beat_ours():
    lorebook = book_of(NOVELAI)
    old, places = sorted(lorebook.folders, key=lambda folder: folder.name)
    document = rendered(
        replace(lorebook, folders=(replace(old, folder_id=places.id, place=5), places)), "novelai"
    )
    assert [each["name"] for each in document["categories"]] == ["Places", "Places / Old"]
    assert (1, "Old/", False) in outline(book_of(document))
    document["categories"][1]["name"] = "Sea"
    assert (0, "Sea/", False) in outline(book_of(document))


PAIRS = [
    pair for pair in itertools.product((*APPS, "charx", *BOOK_FORMATS), repeat=2) if {*pair} - {*BOOK_FORMATS}
]


@pytest.mark.parametrize(("first", "second"), PAIRS)
def test_a_book_survives_any_two_formats(first, second):
    chance = random.Random(first + second)
    for _ in range(8):
        lorebook = any_book(chance)
        there = through(lorebook, first).lorebooks[0]
        assert essence(through(there, second).lorebooks[0]) == essence(lorebook)


@pytest.mark.parametrize("to", APPS)
def test_our_own_file_comes_back_unchanged(to):
    chance = random.Random(to)
    for _ in range(60):
        data = registry.render(to, Export(any_book(chance))).data
        assert spelled(written(read(data))) == spelled(json.loads(data))


@pytest.mark.parametrize("name", APPS)
def test_any_mess_in_a_row_is_read_and_written_back(name):
    chance, key = random.Random(name), "data" if name == "risu" else "entries"
    for _ in range(150):
        rows = [
            row | {each: chance.choice(JUNK) for each in chance.sample(list(row), 2)}
            for row in FILES[name][key]
        ]
        document = FILES[name] | {key: rows}
        contents = read(document)
        assert written(contents) == document
        assert essence(through(contents.lorebooks[0], "world-info").lorebooks[0]) == essence(
            contents.lorebooks[0]
        )


def test_janitor():
    rows = [
        {
            "name": "Mill",
            "comment": "draft",
            "key": ["mill"],
            "keysRaw": "mill",
            "content": "Salt.",
            "id": "a",
            "insertion_order": 300,
            "minMessages": 4,
            "inclusionGroupRaw": "works",
            "prioritizeInclusion": True,
            "probability": 90,
            "category": "place",
            "tags": ["old"],
            "keysecondary": ["dam"],
            "selectiveLogic": 2,
        },
        {
            "name": "Ada",
            "keysRaw": "Ada, miller",
            "content": "",
            "enabled": False,
            "category": "person",
            "id": "a",
        },
    ]
    for file in (rows, {"entries": rows}, {"data": {"entries": rows}}):
        contents = read(file)
        assert contents.format == "janitor"
        assert outline(book_of(file)) == [
            (0, "place/", True),
            (1, "Mill", True),
            (0, "person/", True),
            (1, "Ada", False),
        ]
    entries = by_title(contents.lorebooks[0])
    assert_has(
        entries["Mill"], order=300, delay=4, group="works", group_override=True, probability=90, logic=2
    )
    assert entries["Ada"]["keys"] == ["Ada", "miller"]
    kept = written(contents, "world-info")["entries"]["0"]["extensions"]["lore_studio"]["janitor"]
    assert (kept["tags"], "comment" in kept) == (["old"], False)
    with_notes = written(contents, "world-info", options=ExportOptions(with_notes=True))
    assert with_notes["entries"]["0"]["extensions"]["lore_studio"]["janitor"]["comment"] == "draft"


CARD = {"keys": "mill, dam,", "value": "Salt.", "title": "Mill", "type": "place", "description": "A note"}


@pytest.mark.parametrize(
    "file",
    [
        [CARD],
        [{"keys": "mill,dam", "entry": "Salt.", "name": "Mill", "hidden": False}],
        {"title": "Harbor", "storyCards": [CARD], "actions": []},
        {"data": {"adventure": {"worldInfo": [CARD]}}},
    ],
)
def test_ai_dungeon(file):
    assert read(file).format == "ai-dungeon"
    assert_has(
        rules(only_entry(file)), title="Mill", keys=["mill", "dam"], content="Salt.", match_whole_words=False
    )


KOBOLD = {
    "key": "mill, dam",
    "keysecondary": "salt",
    "content": "Salt.",
    "comment": "Mill",
    "selective": True,
}
UNITED = {
    "folders": {"Places": [4]},
    "entries": {"4": KOBOLD | {"uid": 4, "folder": "Places", "use_wpp": False}},
}


@pytest.mark.parametrize(
    "file",
    [
        {
            "worldinfo": [KOBOLD | {"folder": 12}, {"key": "", "content": "", "init": False}],
            "wifolders_d": {"12": {"name": "Places"}},
        },
        [KOBOLD | {"folder": None, "keyanti": "", "wigroup": "Places", "probability": "100"}],
        UNITED,
        {"worldinfo_v2": UNITED},
    ],
)
def test_kobold(file):
    assert read(file).format == "kobold"
    assert outline(book_of(file)) == [(0, "Places/", True), (1, "Mill", True)]
    assert_has(
        rules(only_entry(file)), keys=["mill", "dam"], secondary_keys=["salt"], selective=True, logic=0
    )


def test_kobold_anti_keys():
    alone = only_entry(
        [KOBOLD | {"keysecondary": "", "keyanti": "ruin", "widisabled": True, "probability": "50"}]
    )
    assert_has(rules(alone), secondary_keys=["ruin"], logic=2, disabled=True, probability=50)
    assert "anti-keys are kept but not tested" in said(read([KOBOLD | {"keyanti": "ruin"}]))


def test_infinite_worlds():
    bare = {"title": "Harbor", "instructions": "", "possibleCharacters": []}
    assert "it has none" in said(read(bare))
    blocks = {
        "loreBookEntries": [{"id": "a", "name": "Mill", "content": "Salt.", "keywords": ["mill"]}],
        "instructionBlocks": [{"id": "b", "name": "Tone", "content": "Dry."}],
    }
    entries = by_title(book_of(bare | blocks))
    assert_has(entries["Mill"], keys=["mill"], constant=False, sticky=6, match_whole_words=False)
    assert_has(entries["Tone"], content="Dry.", constant=True)


def test_tavern_harness():
    book = json.dumps({"entries": [card_entry(name="Mill", selective_logic=2)], "scan_depth": 3})
    game = {
        "format": "tavern-harness-gameplay",
        "messages": [{"role": "user", "content": "Hi"}],
        "worldBook": {"name": "Harbor", "content": "It rains.", "characterBook": book},
        "npcs": [{"npc": {"name": "Ada", "characterBook": json.dumps(world(world_entry()))}}, {"npc": {}}],
    }
    harbor, ada = read(game).lorebooks
    assert (harbor.book.name, harbor.book.values, ada.book.name) == (
        "Harbor",
        {"scan_depth": 3},
        "Ada's lore",
    )
    assert_has(by_title(harbor)["Harbor"], content="It rains.", constant=True)
    assert_has(by_title(harbor)["Mill"], logic=2, order=5)
    assert ada.entries[0].get(fields.CONTENT) == "Text 0"
    with pytest.raises(
        StudioError, match="the book “Harbor” in this game cannot be read: the JSON is cut off"
    ):
        read(game | {"worldBook": {"name": "Harbor", "characterBook": book[:-2]}})
    with pytest.raises(StudioError, match="has no world book"):
        read({"format": "tavern-harness-gameplay"})


def test_a_converted_book_is_not_taken_for_its_source():
    assert (
        read({"entries": [card_entry(keysRaw="mill", entry="Salt.", keywords=[])]}).format == "character-book"
    )
    assert read(world(world_entry(disable=False, keyanti=""))).format == "world-info"
