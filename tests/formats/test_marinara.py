import json

import pytest

from studio.formats.codec import Export
from studio.formats.registry import read_bytes, render
from studio.lore import fields


def contents_of(*entries, folders=(), **book):
    rows = [{"name": "Weir", "content": "Wet.", "keys": ["weir"], **each} for each in entries]
    data = {"lorebook": {"name": "River", **book}, "entries": rows, "folders": folders}
    return read_bytes(
        json.dumps({"type": "marinara_lorebook", "version": 1, "data": data}).encode(), "a.json"
    )


def exported(contents):
    return list(json.loads(render("world-info", Export(contents.lorebooks[0])).data)["entries"].values())


@pytest.mark.parametrize(
    ("theirs", "ours"),
    [
        ({"position": 2, "depth": 1, "role": "user"}, {"position": 4, "depth": 1, "role": 1}),
        ({"position": 2.0}, {"position": 4}),
        ({"position": 7, "outletName": "map"}, {"position": 7, "outletName": "map"}),
        ({"selectiveLogic": "not", "secondaryKeys": ["a"]}, {"selectiveLogic": 2, "keysecondary": ["a"]}),
        ({"selectiveLogic": "and"}, {"selectiveLogic": 0}),
        ({"selectiveLogic": "or"}, {"selectiveLogic": 0}),
        ({"selectiveLogic": "and_all"}, {"selectiveLogic": 3}),
        ({"selectiveLogic": "not_all"}, {"selectiveLogic": 1}),
        ({"useRegex": True, "keys": ["we{1,2}ir", "a/b", "(x"]}, {"key": ["/we{1,2}ir/i", "/a\\/b/i", "(x"]}),
        ({"useRegex": True, "caseSensitive": True, "secondaryKeys": ["A"]}, {"keysecondary": ["/A/"]}),
        ({"scanDepth": 0, "probability": None}, {"scanDepth": 1000, "probability": 100}),
        ({"probability": 30, "sticky": 2}, {"probability": 30, "useProbability": True, "sticky": 2}),
        ({"additionalMatchingSources": ["character_scenario"]}, {"matchScenario": True}),
        ({"enabled": False, "order": 7}, {"disable": True, "order": 7}),
    ],
)
def test_rules_keep_their_meaning(theirs, ours):
    contents = contents_of(theirs)
    (entry,) = exported(contents)
    assert {key: entry[key] for key in ours} == ours
    assert not contents.notices


def test_a_switched_off_folder_shuts_off_all_inside_it():
    folders = [
        {"id": "in", "name": "Inner", "enabled": True, "parentFolderId": "out"},
        {"id": "out", "name": "Outer", "enabled": False, "parentFolderId": None},
    ]
    contents = contents_of({"folderId": "in"}, {"folderId": None}, folders=folders)
    lorebook = contents.lorebooks[0]
    inside = lorebook.entries[0]
    assert [(each.name, each.enabled) for each in lorebook.folder_path(inside)] == [
        ("Outer", False),
        ("Inner", True),
    ]
    assert not inside.get(fields.DISABLED)
    assert [each["disable"] for each in exported(contents)] == [True, False]


def test_a_switched_off_book_stays_off():
    assert not contents_of({}, enabled=False).lorebooks[0].book.enabled


def test_rules_that_only_marinara_has_are_named():
    contents = contents_of(
        {"ephemeral": 2, "characterTagFilterMode": "include", "characterTagFilters": ["elf"]}
    )
    assert [each.text.split("“")[1].split("”")[0] for each in contents.notices] == [
        "characterTagFilters",
        "ephemeral",
    ]
