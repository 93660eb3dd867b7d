from dataclasses import replace

import pytest

from studio.formats.cards.edits import all_values, bare_picture, with_assets_of, with_field
from studio.formats.io import png
from studio.lore import card_fields as fields
from tests.formats.making import PICTURE, card, picture_with, read, text_chunk, written


def changed(contents, field, value):
    return replace(contents, cards=(with_field(contents.cards[0], field, value),))


def test_a_newer_field_typed_and_deleted_leaves_no_trace():
    contents = read(card())
    assert changed(changed(contents, fields.NICKNAME, "Addy"), fields.NICKNAME, "") == contents


def test_v3_fields_put_away_in_a_v2_card_are_shown_and_survive_an_edit():
    contents = read(written(read(card(version=3, nickname="Addy", source=["mill"])), "card-v2"))
    assert fields.NICKNAME.read(all_values(contents.cards[0])) == "Addy"
    edited = changed(contents, fields.NICKNAME, "Miller")
    assert "nickname" not in written(edited)["data"]
    data = written(read(written(edited)), "card-v3")["data"]
    assert (data["nickname"], data["source"]) == ("Miller", ["mill"])


def test_a_v1_card_takes_later_fields_only_into_a_later_version():
    edited = changed(read({"name": "Ada", "first_mes": "Hello."}), fields.NOTE, "Stay dry.")
    assert "extensions" not in written(edited)
    assert fields.NOTE.read(written(edited, "card-v2")["data"]) == "Stay dry."


@pytest.mark.parametrize("new", [PICTURE, None])
def test_assets_in_a_picture_stay_with_their_card(new):
    asset = png.make_chunk(b"tEXt", b"chara-ext-asset_:0\0QUJD")
    assert bare_picture(picture_with(asset, text_chunk("ccv3", card())), "other.png") == PICTURE
    kept = with_assets_of(picture_with(asset), new, "Ada")
    assert [each.text() for each in png.chunks(kept) if each.keyword] == [b"QUJD"]
    assert with_assets_of(PICTURE, new, "Ada") == new
