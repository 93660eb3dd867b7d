"""Agnai's wildcards, and the card that is written for it."""

import json
from dataclasses import replace

import pytest

from studio.formats import registry
from studio.formats.apps.agnai_keys import as_regex, as_wildcard
from studio.formats.codec import Export
from studio.hosts.registry import run_replay
from studio.lore import fields
from tests.formats.making import card, card_entry, written
from tests.hosts.building import answer_of, request_of
from tests.support.terva_folders import card_with


def read(document):
    return registry.read_bytes(json.dumps(document).encode(), "River.json")


def export(contents, to, **values):
    (lorebook,) = contents.lorebooks
    entries = tuple(replace(each, values={**each.values, **values}) for each in lorebook.entries)
    rendered = registry.render(to, Export(replace(lorebook, entries=entries), *contents.cards))
    return json.loads(rendered.data), " ".join(each.text for each in rendered.notices)


def memory_book(*keys):
    row = {"name": "Lights", "entry": "Stop.", "keywords": list(keys), "priority": 1, "weight": 1}
    return {"kind": "memory", "name": "River", "entries": [row | {"enabled": True}]}


@pytest.mark.parametrize("key", ["lantern*", "*ern", "lan?ern", "old l*n", "a/b*", "*"])
def test_a_wildcard_becomes_a_regex_that_sillytavern_matches_and_goes_back(key):
    contents = read(memory_book(key))
    (regex,) = contents.lorebooks[0].entries[0].get(fields.KEYS)
    assert (regex, as_wildcard(regex)) == (as_regex(key), key) and regex != key
    assert answer_of(run_replay(request_of([{"key": [regex]}], ["An old Lantern, a/bc"])))[0]["fired"]
    assert export(contents, "agnai") == (memory_book(key), "")
    by_way_of = read(export(contents, "world-info")[0])
    assert export(by_way_of, "agnai", keys=[regex, "lamp"])[0]["entries"][0]["keywords"] == [key, "lamp"]


def test_odd_keys_go_back_as_they_came():
    book = memory_book(" St. El* ", "маяк*", "( a*", "", "/tower/i", r"/\bbell\w*\b/i")
    assert export(read(book), "agnai")[0] == book


@pytest.mark.parametrize(
    ("key", "written", "notice"),
    [
        ("/tower/i", "*tower*", "written as its wildcards"),
        (r"/\btower/i", "tower*", "written as its wildcards"),
        ("/tower/", "/tower/", "has no regex keys"),
        ("/towers?/i", "/towers?/i", "has no regex keys"),
        *((key, key, "does not begin and end") for key in ("маяк", "灯台", "café", "ahoy!")),
        ("", "", "in nearly every message"),
        ("St. Elmo", "St. Elmo", "deletes signs"),
        ("who?", "who?", "as wildcards"),
    ],
)
def test_each_export_says_what_becomes_of_a_key(key, written, notice):
    contents = read(card_with({"keys": ["x", key]}))
    (book, said), (card, said_of_card) = export(contents, "agnai"), export(contents, "agnai-card")
    assert book["entries"][0]["keywords"] == card["data"]["character_book"]["entries"][0]["keys"]
    assert book["entries"][0]["keywords"] == ["x", written] and notice in said and notice in said_of_card
    assert read(book).lorebooks[0].entries[0].get(fields.KEYS) == ["x", key]


def test_a_cards_priority_follows_the_order_unless_it_is_its_own():
    rows = ({"keys": ["x"], "insertion_order": 5} | more for more in ({}, {"priority": 5}, {"priority": 9}))
    card, _ = export(read(card_with(*rows)), "agnai-card", order=7)
    assert [each["priority"] for each in card["data"]["character_book"]["entries"]] == [7, 7, 9]


@pytest.mark.parametrize(("extensions", "key"), [({"agnai": {}}, r"/\blamp\w*\b/i"), ({}, "lamp*")])
def test_wildcards_become_regexes_only_from_a_card_that_agnai_made(extensions, key):
    document = card(card_entry(keys=["lamp*"]))
    document["data"]["extensions"] = extensions
    contents = read(document)
    assert written(contents, "world-info")["entries"].popitem()[1]["key"] == [key]
    assert written(contents, "agnai")["entries"][0]["keywords"] == ["lamp*"]
    assert written(contents, contents.format) == document


@pytest.mark.parametrize(("new", "priority"), [(20, 20), (None, 5)])
@pytest.mark.parametrize("to", ["agnai", "agnai-card", "card-v2", "world-info"])
@pytest.mark.parametrize(
    "document",
    [
        card(card_entry(insertion_order=5, priority=9)),
        {"kind": "memory", "entries": [{"entry": "Stop.", "keywords": ["x"], "priority": 9, "weight": 5}]},
    ],
)
def test_a_priority_is_read_and_a_new_one_goes_into_every_format(document, to, new, priority):
    contents = read(document)
    assert contents.lorebooks[0].entries[0].get(fields.PRIORITY) == 9
    (row,) = written(read(export(contents, to, priority=new)[0]), "agnai")["entries"]
    assert (row["priority"], row["weight"]) == (priority, 5)
