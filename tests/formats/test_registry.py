import json
import zlib

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.codec import Export
from studio.formats.io import files, png
from studio.lore import fields
from tests.formats.making import (
    PICTURE,
    book_of,
    card,
    only_entry,
    picture_with,
    read,
    said,
    text_chunk,
    world,
    world_entry,
    written,
)


def book_text(content):
    return json.dumps(world(world_entry(content=content)), indent=1, ensure_ascii=False)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"])
def test_any_unicode_encoding_reads_alike(encoding):
    data = book_text("Café 塔 🌊").replace("\n", "\r\n").encode(encoding)
    assert only_entry(data).get(fields.CONTENT) == "Café 塔 🌊"
    assert not read(data).notices


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1252", "The café’s “größte” mill — €5"),
        ("cp1251", "Старая мельница стоит у реки и мелет соль для всего города."),
        ("cp1250", "Stary młyn stoi nad rzeką i miele sól dla całego miasta, choć już się chwieje."),
        ("cp932", "古い水車小屋は川のそばに立っていて、町のために塩をひいています。"),
        ("gbk", "古老的磨坊坐落在河边，为整个城市磨盐。人们每天都到这里来。"),
    ],
)
def test_a_windows_encoding_is_read_and_named(encoding, text):
    contents = read(book_text(text).encode(encoding))
    assert contents.lorebooks[0].entries[0].get(fields.CONTENT) == text
    assert "not UTF-8" in said(contents)


@pytest.mark.parametrize("text", ["é", "😀", "a" * 300_000 + "ő", '<meta charset="cp1251">é'], ids=len)
def test_utf8_with_one_wide_letter_is_utf8(text):
    contents = read(book_text(text).encode())
    assert contents.lorebooks[0].entries[0].get(fields.CONTENT) == text
    assert (contents.notices, contents.legacy_encoding) == ((), None)


def test_comments_and_trailing_commas_are_passed_over_but_not_in_text():
    text = """// mine
    {"entries": {"0": {"uid": 0, /* " */ "content": "a, ] // b /* c */", "key": ["x",], // d
    },},}"""
    assert only_entry(text.encode()).values == {"content": "a, ] // b /* c */", "keys": ["x"]}
    assert "trailing commas" in said(read(text.encode()))


def test_a_markdown_fence_is_passed_over():
    assert only_entry(f"```json\n{book_text('a ```')}\n```\n".encode()).get(fields.CONTENT) == "a ```"


def test_nan_and_infinity_become_null():
    contents = read(b'{"entries": {"0": {"uid": 0, "order": NaN, "a": -Infinity, "b": 1e999}}}')
    assert written(contents)["entries"]["0"] == {"uid": 0, "order": None, "a": None, "b": None}
    assert "NaN" in said(contents)


def test_a_lone_surrogate_comes_back():
    document = world(world_entry(content="half \ud83d, \\\udc00"))
    assert written(read(document)) == document


def test_the_ending_does_not_decide():
    assert read(picture_with(text_chunk("chara", card())), "ada.json").format == "card-v2"
    assert read(world(world_entry()), "book.PNG").format == "world-info"


CARD_PICTURE = picture_with(text_chunk("chara", card()))
REFUSED = {
    "empty": b" \n",
    "cut off at line 2, column 13": b'{\n "entries": "a',
    "broken at line 3, column 2": b'{ // fine\n "a": 1\n "b": 2}',
    "nested deeper": b"[" * 100_000,
    "limit of 100 levels": b"[" * 101 + b"]" * 101,
    "thousands of digits": b"[" + b"1" * 5000 + b"]",
    "not JSON": b"Dear diary",
    "web page": b"<!DOCTYPE html>",
    "neither text nor a PNG": b"\1\2\0\0\0\7",
    "not a lorebook": {"name": "left-pad", "description": "A package"},
    "not a lorebook, a card": {"entries": [{"request": {}}]},
    "has no “data”": {"spec": "chara_card_v2"},
    "has no “entries”": {"spec": "lorebook_v3", "data": {}},
    "neither a list nor a map": card(character_book={"entries": "x"}),
    "may have removed it": PICTURE,
    "PNG is cut off": CARD_PICTURE[:-20],
    "PNG is damaged": CARD_PICTURE.replace(b"chara", b"charb"),
    "card in this picture cannot be read": picture_with(png.make_chunk(b"tEXt", b"chara\0eyJh")),
    "picture is damaged": b"RIFF\0\0\0\0WEBPVP8 ",
    "Pygmalion character": {"char_name": "", "char_persona": ""},
    "JPEG": b"\xff\xd8\xff\xe0",
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_file_is_refused_with_its_name_and_the_cause(cause):
    with pytest.raises(StudioError, match=rf"^odd\.json: .*{cause}"):
        read(REFUSED[cause], "odd.json")


def test_a_huge_file_is_refused_unread(tmp_path):
    with (tmp_path / "huge.json").open("wb") as file:
        file.truncate(files.MAX_BYTES + 1)
    with pytest.raises(StudioError, match=r"huge\.json: .*limit of 200 MB"):
        registry.read_file(tmp_path / "huge.json")


def test_a_chunk_that_unpacks_too_far_is_refused():
    packed = zlib.compress(bytes(files.MAX_UNPACKED_BYTES + 10_000), 1)
    with pytest.raises(StudioError, match="unpacks to more"):
        read(picture_with(png.make_chunk(b"zTXt", b"chara\0\0" + packed)))


def test_a_missing_file_and_a_folder_are_told_apart(tmp_path):
    with pytest.raises(StudioError, match=r"gone\.json: there is no such file"):
        registry.read_file(tmp_path / "gone.json")
    with pytest.raises(StudioError, match="a folder"):
        registry.read_file(tmp_path)


def test_what_cannot_be_written_is_explained():
    lorebook = book_of(world())
    with pytest.raises(StudioError, match=r"no format “doc”.*world-info, card-v3"):
        registry.format_named("doc")
    with pytest.raises(StudioError, match="only be read"):
        registry.render("sillytavern-chat", Export(lorebook))
    with pytest.raises(StudioError, match="cannot be a PNG"):
        registry.render("world-info", Export(lorebook, ending=".png"))
    with pytest.raises(StudioError, match="“Ada” has no lorebook"):
        registry.render("world-info", Export(None, read(card()).cards[0]))


def test_each_writable_format_is_recognised_as_itself():
    for each in (each for each in registry.export_formats() if each.can_be_read and not each.is_folder):
        for ending in each.endings:
            data = registry.render(each.name, Export(book_of(world(world_entry())), ending=ending)).data
            assert read(data).format == {"agnai-card": "card-v2"}.get(each.name, each.name)
            assert bool(read(data).cards) is each.holds_card
