import json
import random
import struct
import zipfile
from dataclasses import replace

import pytest

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.cards.charx_files import shown_image
from studio.formats.cards.cover import make_cover
from studio.formats.cards.edits import with_assets_of
from studio.formats.io import archive
from studio.workflows.files.converting import Conversion, convert
from tests.formats.charx_samples import CARD, FILES, ICON, JPEG, SMILE, asset, charx
from tests.formats.making import (
    PICTURE,
    card,
    cards_in,
    export_of,
    opened,
    picture_with,
    read,
    said,
    text_chunk,
    zipped,
)


def render(contents, to="charx", ending=".charx", **changes):
    return registry.render(to, export_of(contents, ending, **changes))


def test_the_card_and_every_file_come_back_through_a_project(tmp_path):
    (tmp_path / "ada.charx").write_bytes(charx())
    convert(Conversion(tmp_path / "ada.charx", tmp_path / "ada.lore", "project"))
    second = convert(Conversion(tmp_path / "ada.lore", tmp_path / "again.charx", "charx"))
    assert opened((tmp_path / "again.charx").read_bytes()) == (CARD, FILES)
    assert any("“module.risum” cannot be read and is kept" in notice.text for _, notice in second)


def test_a_jpeg_in_front_is_read_and_can_be_kept():
    contents = read(JPEG + charx(), "ada.jpeg")
    assert render(contents).data.startswith(b"PK")
    wrapped = render(contents, ending=".jpeg").data
    assert wrapped.startswith(JPEG + b"PK")
    assert opened(wrapped) == (CARD, FILES)
    with pytest.raises(StudioError, match="came inside a JPEG"):
        render(read(charx()), ending=".jpeg")


@pytest.mark.parametrize("to", ["card-v2", "card-v3"])
def test_assets_go_into_a_png_and_back_and_the_rest_is_told(to):
    result = render(read(charx()), to, ".png")
    assert "2 files of the CHARX. Export as CHARX to keep all. (“x_meta/1.json”, “module.risum”)" in said(
        result
    )
    assert result.data.endswith(PICTURE[-12:])
    document, files = opened(render(read(result.data)).data)
    held = [files[each["uri"].removeprefix("embeded://")] for each in document["data"]["assets"]]
    assert held == [PICTURE, FILES[SMILE]]
    assert "4 files of the CHARX" in said(render(read(charx()), to, ".json"))


def test_a_png_card_gets_its_picture_as_the_main_icon():
    document, files = opened(render(read(picture_with(text_chunk("chara", card())))).data)
    assert document["spec"] == "chara_card_v3"
    assert document["data"]["assets"] == [asset("icon", "main", "assets/icon/images/main.png")]
    assert files == {"assets/icon/images/main.png": PICTURE}


def test_another_picture_replaces_the_icon_only():
    contents, new = read(charx()), make_cover("Other")
    picture = replace(contents.pictures[0], data=with_assets_of(contents.pictures[0].data, new, "Ada"))
    assert shown_image(picture.data) == new
    _, files = opened(render(contents, picture=picture).data)
    assert files == {name: data for name, data in FILES.items() if name != ICON} | {
        "assets/icon/images/main.png": new
    }


def test_an_icon_that_is_no_png_is_shown_and_kept():
    document = card(version=3, assets=[asset("icon", "main", SMILE)])
    contents = read(charx(document, {SMILE: FILES[SMILE]}))
    assert shown_image(contents.pictures[0].data) == FILES[SMILE]
    assert opened(render(contents).data) == (document, {SMILE: FILES[SMILE]})
    result = render(contents, "card-v3", ".png")
    assert "is not a PNG" in said(result)
    assert dict(cards_in(result.data))["ccv3"]["data"]["assets"][0]["uri"] == "__asset:0"


def test_a_card_zipped_with_its_folder_is_found():
    files = {f"Ada/{name}": data for name, data in {**FILES, "card.json": json.dumps(CARD)}.items()}
    assert opened(render(read(zipped(files | {"__MACOSX/Ada/._card.json": b""}))).data) == (CARD, FILES)


@pytest.mark.parametrize("name", ["../out.png", "a/../../out.png", "/out.png", "C:/out.png", "..\\out.png"])
def test_a_name_that_leads_outside_is_never_written_back(name):
    contents = read(charx(card(version=3, assets=[asset("emotion", "joy", name)]), {name: b"x"}))
    assert "lead outside" in said(contents)
    result = render(contents)
    document, files = opened(result.data)
    assert (document["data"]["assets"], files) == ([], {})
    assert "lead outside" in said(result)


def patched(data, offset, layout, value):
    """With a field of its first directory record changed."""
    changed = bytearray(data)
    struct.pack_into(layout, changed, data.index(b"PK\1\2") + offset, value)
    return bytes(changed)


REFUSED = {
    "cut off": lambda: charx()[:-30],
    "archive is cut off": lambda: JPEG + charx()[:-30],
    "list of files cannot be read": lambda: charx().replace(b"PK\1\2", b"PK\1\3"),
    "“assets/icon/images/1.png” cannot be unpacked": lambda: patched(charx(), 16, "<I", 7),
    "cannot be unpacked": lambda: patched(charx(), 24, "<I", 7),
    "encrypted": lambda: patched(charx(), 8, "<H", 1),
    "limit of 200 MB": lambda: patched(charx(), 24, "<I", 2**31),
    "300 times their size": lambda: charx(files={"a": bytes(21_000_000)}),
    "more files than": lambda: zipped(dict.fromkeys(map(str, range(archive.MAX_FILES + 1)), b""), 0),
    "unusual way": lambda: patched(charx(), 10, "<H", zipfile.ZIP_BZIP2),
    "not a CHARX card": lambda: zipped({"notes.txt": b""}),
    "as CSV": lambda: zipped({"xl/workbook.xml": b""}),
    "cannot be read: the JSON is cut off": lambda: zipped({"card.json": b'{"a": '}),
    "not a character card": lambda: zipped({"card.json": b"[]"}),
}


@pytest.mark.parametrize("cause", REFUSED)
def test_a_bad_archive_is_refused_with_its_cause(cause):
    with pytest.raises(StudioError, match=rf"^odd\.charx: .*{cause}"):
        read(REFUSED[cause](), "odd.charx")


def test_damage_anywhere_is_refused_or_harmless():
    chance, sound, refused = random.Random(5), charx(), 0
    for _ in range(600):
        data = bytearray(sound)
        data[chance.randrange(-400, len(data))] = chance.randrange(256)
        try:
            assert read(bytes(data)).cards[0].name == "Ada"
        except StudioError:
            refused += 1
    assert refused > 100
