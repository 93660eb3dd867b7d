import json
import time
import zlib
from dataclasses import replace

import pytest

from studio.formats import registry
from studio.formats.codec import Export
from studio.formats.io import png
from studio.lore import fields
from tests.formats.making import (
    EVERYTHING,
    PICTURE,
    book_of,
    card,
    card_entry,
    cards_in,
    edited,
    encoded,
    export_of,
    only_entry,
    picture_with,
    read,
    rendered,
    said,
    spelled,
    text_chunk,
    world,
    world_entry,
    written,
)

V1 = {
    "name": "Ada",
    "description": "",
    "personality": "",
    "scenario": "",
    "first_mes": "Hi",
    "mes_example": "",
}


def as_png(contents, to=None):
    return registry.render(to or contents.format, export_of(contents, ".png")).data


def with_fields(contents, **values):
    return replace(contents.cards[0], values={**contents.cards[0].values, **values})


def test_a_card_names_its_book_and_picture():
    contents = read(picture_with(text_chunk("chara", card(card_entry()))), "Ada 2.PNG")
    (ada,), (lorebook,), (picture,) = contents.cards, contents.lorebooks, contents.pictures
    assert (contents.format, ada.file_name, ada.version) == ("card-v2", "Ada 2", 2)
    assert (ada.book_id, ada.picture_id) == (lorebook.book.id, picture.id)
    assert (lorebook.book.name, picture.data) == ("Mill lore", PICTURE)
    assert "character_book" not in ada.values


def test_a_nameless_book_is_named_after_its_card_whatever_the_card_links_to():
    document = card(character_book={"entries": [card_entry()]}, extensions={"world": "Elsewhere"})
    assert book_of(document).book.name == "Ada's lore"
    assert written(read(document)) == document


def test_entries_get_what_sillytaverns_import_gives_them():
    contents = read(card({"keys": ["mill"], "position": 0, "case_sensitive": True, "probability": 30}))
    values = contents.lorebooks[0].entries[0].values
    expected = {"disabled": True, "position": 1, "case_sensitive": None, "probability": 100}
    assert values.items() >= (expected | {"selective": False, "use_probability": True}).items()
    for field in ("enabled", "position", "case_sensitive", "probability"):
        assert f"“{field}”" in said(contents)


def test_the_extensions_position_wins_and_an_edit_changes_both():
    contents = read(card(card_entry(position="before_char", extensions={"position": 4})))
    assert contents.lorebooks[0].entries[0].get(fields.POSITION) == 4
    assert "disagree" in said(contents)
    document = written(contents, lorebook=edited(contents.lorebooks[0], position=1))
    assert document == card(card_entry(position="after_char", extensions={"position": 1}))


def test_an_edit_adds_only_its_own_field():
    contents = read(card(card_entry(extensions="")))
    document = written(contents, lorebook=edited(contents.lorebooks[0], sticky=2))
    assert spelled(document) == spelled(card(card_entry(extensions={"sticky": 2})))


@pytest.mark.parametrize(
    ("name", "raw", "value"),
    [
        ("alternate_greetings", "Hi, you", ["Hi, you"]),
        ("tags", "a, b", ["a", "b"]),
        ("character_book", None, None),
    ],
)
def test_a_field_of_the_wrong_type_loads_with_a_notice(name, raw, value):
    contents = read(card(**{name: raw}))
    assert contents.cards[0].values.get(name) == value
    assert f"“{name}”" in said(contents)
    assert spelled(written(contents)) == spelled(card(**{name: raw}))


def test_entries_as_a_map_become_the_list_that_sillytavern_needs():
    contents = read(card(character_book=world(world_entry(4, sticky=2))))
    (entry,) = written(contents)["data"]["character_book"]["entries"]
    assert (entry["id"], entry["keys"], entry["extensions"]["sticky"]) == (4, ["mill"], 2)
    assert "was a map" in said(contents)


def test_the_copies_beside_the_data_follow_an_edit():
    document = {"name": "Ada", "description": "Stale", "creatorcomment": "Old", "chat": "x"} | card(
        creator_notes="Old"
    )
    contents = read(document)
    assert spelled(written(contents)) == spelled(document)
    after = written(
        contents, card=with_fields(contents, name="Bea", description="New", creator_notes="Newer")
    )
    assert list(after.values())[:4] == ["Bea", "New", "Newer", "x"]


def test_the_modification_date_moves_only_with_a_change():
    contents = read(card(card_entry(), version=3, modification_date=5))
    assert written(contents)["data"]["modification_date"] == 5
    start = int(time.time())
    for change in (
        {"lorebook": edited(contents.lorebooks[0], order=1)},
        {"card": with_fields(contents, name="B")},
    ):
        assert written(contents, **change)["data"]["modification_date"] >= start


def test_another_book_replaces_the_cards_own_and_is_linked():
    contents = read(card(card_entry(), extensions={"world": "Mill lore", "fav": True}))
    result = registry.render("card-v2", export_of(contents, lorebook=book_of(world(world_entry()))))
    data = json.loads(result.data)["data"]
    assert data["extensions"] == {"world": "harbor", "fav": True}
    assert (data["character_book"]["name"], data["character_book"]["entries"][0]["content"]) == (
        "harbor",
        "Text 0",
    )
    assert "replaces the card’s own book “Mill lore”" in said(result)


def test_the_link_follows_a_renamed_or_removed_book():
    contents = read(card(card_entry(), extensions={"world": "Mill lore"}))
    lorebook = contents.lorebooks[0]
    renamed = replace(lorebook, book=replace(lorebook.book, name="Dam lore"))
    assert written(contents, lorebook=renamed)["data"]["extensions"]["world"] == "Dam lore"
    assert written(contents, lorebook=None) == card(extensions={"world": ""})


def test_a_book_alone_makes_a_card_to_the_letter_of_v3():
    document = rendered(book_of(world(EVERYTHING | {"mood": 1, "uid": "7"})), "card-v3")
    data = document.pop("data")
    assert document == {"spec": "chara_card_v3", "spec_version": "3.0"}
    assert data["name"] == "harbor"
    assert data.keys() == {
        *V1, "creator_notes", "system_prompt", "post_history_instructions", "alternate_greetings", "tags",
        "creator", "character_version", "extensions", "group_only_greetings", "character_book",
    }  # fmt: skip
    assert data["character_book"].keys() == {"name", "extensions", "entries"}
    assert data["character_book"]["entries"][0].keys() == {
        "id", "name", "comment", "keys", "secondary_keys", "content", "constant", "enabled", "selective",
        "insertion_order", "position", "case_sensitive", "use_regex", "extensions",
    }  # fmt: skip


def test_v2_gets_numbers_for_ids():
    document = written(read(card(card_entry(id="7.1"), card_entry(id="3"), version=3)), "card-v2")
    assert [entry["id"] for entry in document["data"]["character_book"]["entries"]] == [1, 0]


def test_v3_fields_return_from_v2():
    result = registry.render("card-v2", export_of(read(card(version=3, nickname="Addie"))))
    assert "nickname" in said(result)
    assert "nickname" not in json.loads(result.data)["data"]
    data = written(read(result.data), "card-v3")["data"]
    assert (data["nickname"], data["extensions"]) == ("Addie", {})


def test_v1_comes_back_whole_and_goes_up():
    document = V1 | {"creatorcomment": "Notes", "metadata": {"version": 1}}
    assert spelled(written(read(document))) == spelled(document)
    newer = written(read(document), "card-v2")
    assert (newer["data"]["creator_notes"], newer["metadata"]) == ("Notes", {"version": 1})


def test_v1_says_what_it_loses():
    result = registry.render("card-v1", export_of(read(card(card_entry(), tags=["mill"]))))
    assert json.loads(result.data).keys() == V1.keys()
    assert "tags" in said(result)
    assert "“Mill lore” was left out" in said(result)


@pytest.mark.parametrize(
    "chunk",
    [
        text_chunk("Chara", card()),
        png.make_chunk(b"zTXt", b"chara\0\0" + zlib.compress(encoded(card()))),
        png.make_chunk(b"iTXt", b"chara\0\0\0en\0\0" + encoded(card())),
        png.make_chunk(b"iTXt", b"chara\0\1\0\0\0" + zlib.compress(encoded(card()))),
        png.make_chunk(b"tEXt", b"chara\0" + encoded(card()).rstrip(b"=") + b"\n"),
        png.make_chunk(b"tEXt", b"chara\0" + json.dumps(card()).encode()),
    ],
    ids=["capital", "zTXt", "iTXt", "packed iTXt", "unpadded", "plain JSON"],
)
@pytest.mark.parametrize("early", [True, False])
def test_a_card_is_found_in_any_chunk_and_the_rest_of_the_picture_stays(chunk, early):
    other = png.make_chunk(b"tEXt", b"chara-ext-asset_:1\0AAAA")
    after = as_png(read(picture_with(other, chunk, chunk, early=early) + b"tail"))
    assert cards_in(after) == [("chara", card())]
    assert png.with_texts(after, {}, removing=["chara"]) == picture_with(other, early=early) + b"tail"


def test_ccv3_wins_and_both_chunks_are_rewritten():
    newer = card(version=3, name="Bea")
    contents = read(picture_with(text_chunk("chara", card()), text_chunk("ccv3", newer)))
    assert "two different cards" in said(contents)
    assert cards_in(as_png(contents)) == [("chara", card(name="Bea")), ("ccv3", newer)]
    assert not read(as_png(contents)).notices
    assert [keyword for keyword, _ in cards_in(as_png(contents, "card-v2"))] == ["chara"]


def test_a_chara_chunk_may_declare_v3():
    contents = read(picture_with(text_chunk("chara", card(version=3))))
    assert cards_in(as_png(contents)) == [("chara", card(version=3)), ("ccv3", card(version=3))]


def test_a_damaged_ccv3_gives_way_to_its_copy():
    contents = read(picture_with(png.make_chunk(b"tEXt", b"ccv3\0eyJh"), text_chunk("chara", card())))
    assert contents.cards[0].name == "Ada"
    assert "damaged" in said(contents)


def test_a_card_without_a_picture_gets_the_same_small_one_each_time():
    export = Export(book_of(world(world_entry())), ending=".png")
    data = registry.render("card-v3", export).data
    assert data == registry.render("card-v3", export).data
    assert only_entry(data).get(fields.CONTENT) == "Text 0"
    (pixels,) = (chunk.body for chunk in png.chunks(data) if chunk.kind == b"IDAT")
    assert len(zlib.decompress(pixels)) == 600 * 401
    assert len(pixels) < 10_000
