"""What real files do, beyond what the tests of each format cover; and the limits."""

import json

import pytest

from studio.common.errors import StudioError
from studio.formats.io import files, json_text, png
from studio.lore import fields
from tests.formats.making import (
    book_of,
    card,
    card_entry,
    only_entry,
    picture_with,
    read,
    said,
    world,
    world_entry,
    written,
)


def test_keywords_give_way_to_the_containers_keys():
    document = {"entries": [card_entry(keywords=["dam"]), {"keywords": ["reef"], "content": "Sharp."}]}
    assert [entry.get(fields.KEYS) for entry in book_of(document).entries] == [["mill"], ["reef"]]
    assert "“keys” and “keywords” disagree" in said(read(document))


@pytest.mark.parametrize("more", [{}, {"secondary_keys": None}, {"secondary_keys": ""}])
def test_a_selective_entry_may_lack_secondary_keys(more):
    document = card(card_entry(selective=True, **more))
    assert only_entry(document).get(fields.SECONDARY_KEYS) == []
    assert written(read(document)) == document


def test_entries_that_share_a_display_index_stay_in_the_files_order():
    document = world(*(world_entry(uid, displayIndex=1) for uid in (5, 2, 9)))
    assert [entry.uid for entry in book_of(document).entries_in_tree_order()] == [5, 2, 9]
    assert written(read(document)) == document


def test_a_card_keeps_its_book_though_it_links_to_another():
    document = card(card_entry(), extensions={"world": "Gone"})
    contents = read(document)
    assert contents.cards[0].book_id == contents.lorebooks[0].book.id
    assert written(contents) == document


@pytest.mark.parametrize(
    "data",
    ["Keys,Text\nmill,Café".encode("cp1252"), "```csv\nKeys,Text\nmill,Café\n```\n".encode()],
    ids=["an accent as the last byte", "a fence"],
)
def test_the_end_of_a_text_file_is_not_lost(data):
    assert only_entry(data).get(fields.CONTENT) == "Café"


BEYOND = {
    "more entries": lambda: b"[" + b'{"content": "Salt.", "key": []},' * (files.MAX_ENTRIES + 1),
    "more objects and lists": lambda: b"[" + b"[]," * json_text.MAX_CONTAINERS,
    "more values": lambda: b'{"a": [' + b"," * (json_text.MAX_VALUES + 1),
    "more chunks": lambda: picture_with(png.make_chunk(b"paDd", b"") * files.MAX_CHUNKS),
    "more lines": lambda: b'{"mes": ""}\n' * (files.MAX_LINES + 1),
}


@pytest.mark.parametrize("what", BEYOND)
def test_a_file_beyond_a_limit_is_refused_by_counting(what):
    with pytest.raises(StudioError, match=f"{what}.* than the limit of"):
        read(BEYOND[what]())


@pytest.mark.parametrize(
    ("raw", "keys", "remark"),
    [
        ('["mill", "dam, old"]', ["mill", "dam, old"], "a list in quotes"),
        ("[]", [], "a list in quotes"),
        ("[1], [OOC]", ["[1]", "[OOC]"], "split at its commas"),
        (["mill", {"text": "dam"}], ["mill"], "were left out"),
    ],
)
def test_keys_that_are_no_list_of_texts(raw, keys, remark):
    contents = read(world(world_entry(0, key=raw)))
    assert written(contents)["entries"]["0"]["key"] == keys
    assert remark in said(contents)


def test_a_cards_book_may_be_json_in_quotes():
    clean = card(card_entry())
    book = json.dumps(clean["data"]["character_book"])
    quoted = {**clean, "data": {**clean["data"], "character_book": book}}
    assert written(read(quoted)) == clean
    assert "JSON in quotes" in said(read(quoted))


@pytest.mark.parametrize(
    ("document", "notice"),
    [
        (world_entry(0), "one entry"),
        ({"0": world_entry(0)}, "outside “entries”"),
        ({"name": "Mill", "data": world(world_entry(0))}, "under “data”"),
        ({"world_info": world(world_entry(0))}, "under “world_info”"),
        ([card(card_entry())], "a list of one"),
    ],
)
def test_a_book_with_a_level_too_many_or_too_few_is_found(document, notice):
    assert only_entry(document).get(fields.KEYS) == ["mill"]
    assert notice in said(read(document))


def test_a_chat_under_a_key_is_found():
    (transcript,) = read({"chat": [{"name": "Ada", "is_user": True, "mes": "Hello"}]}).transcripts
    assert [message.text for message in transcript.messages] == ["Hello"]


@pytest.mark.parametrize(
    ("document", "cause"),
    [
        ([world(world_entry(0))] * 2, "a list of 2 books or cards"),
        ({"entries": [{"Words": "Salt."}]}, "None of its “entries” has “content”"),
        ({"book": world(world_entry(0)), "card": card()}, "not a lorebook"),
        ({"prompts": [{"role": "system", "content": "Be brief."}]}, "not a lorebook"),
        ({"character": {"aiName": "Oda", "aiPersona": "A miller"}}, "Backyard AI character"),
        (b"---\nname: Mill\nkeys: [mill]\n---\nIt burned.", "one file of a terva lore folder"),
    ],
)
def test_a_refusal_says_what_the_file_is(document, cause):
    with pytest.raises(StudioError, match=cause):
        read(document)
