"""The host gets the lore that the user sees."""

import json
from pathlib import Path

import pytest

from studio.formats import registry
from studio.formats.cards import risu_module
from studio.formats.io import png
from studio.lore import fields
from tests.formats.making import (
    card,
    card_entry,
    edited,
    export_of,
    opened,
    picture_with,
    read,
    said,
    text_chunk,
    world,
    world_entry,
    written,
    zipped,
)
from tests.support.terva_folders import put

SCRIPTS = [{"in": "ferry", "out": "boat"}]
ROW = {"key": "mill", "secondkey": "", "insertorder": 5, "comment": "", "content": "Salt.", "id": "r1"}
ASSETS = b"\1\2\0\0\0ab\0"
OFF = "@@dont_activate\n"


def charx(document, files):
    return zipped({**files, "card.json": json.dumps(document)})


def module_with(*rows):
    text = json.dumps({"module": {"regex": SCRIPTS, "lorebook": rows}, "type": "risuModule"}).encode()
    return b"o\0" + len(text).to_bytes(4, "little") + text.translate(risu_module.SCRAMBLED) + ASSETS


def module_in(archive):
    data = opened(archive)[1]["module.risum"]
    assert data.endswith(ASSETS) and int.from_bytes(data[2:6], "little") == len(data) - 6 - len(ASSETS)
    return json.loads(bytes(map(risu_module.SCRAMBLED.index, data[6 : -len(ASSETS)])))["module"]


def test_a_module_is_read_as_risuai_writes_it():
    assert b'{"a"}'.translate(risu_module.SCRAMBLED).hex() == "e620d3207b"


def test_a_charx_module_gets_the_edited_lore_and_keeps_its_scripts():
    archive = charx(card(card_entry(), version=3), {"module.risum": module_with(ROW)})
    contents = read(archive)
    assert opened(registry.render("charx", export_of(contents)).data) == opened(archive)
    changed = edited(contents.lorebooks[0], content="Flour.", position=4, depth=2, role=1, disabled=True)
    module = module_in(registry.render("charx", export_of(contents, lorebook=changed)).data)
    assert module["regex"] == SCRIPTS
    assert [(row["id"], row["content"]) for row in module["lorebook"]] == [
        ("r1", f"@@depth 2\n@@role user\n@@reverse_depth 2\n{OFF}Flour.")
    ]


def test_lore_that_only_the_module_has_is_named_and_then_replaced():
    rows = ROW, ROW | {"comment": "Gone", "content": "Old."}
    contents = read(charx(card(card_entry(), version=3), {"module.risum": module_with(*rows)}))
    assert said(contents).endswith("(“Gone”)")
    assert module_in(registry.render("charx", export_of(contents)).data)["lorebook"] == [ROW]


@pytest.mark.parametrize("to", ["card-v2", "card-v3", "charx", "risu"])
@pytest.mark.parametrize("decorators", ["", "@@activate\n@@depth 1\n"])
def test_an_entry_that_is_off_is_held_back_in_risuai_and_comes_back_as_it_was(to, decorators):
    data = registry.render(
        to, export_of(read(world(world_entry(content=f"{decorators}Twist.", disable=True))))
    ).data
    assert json.dumps(f"{decorators}{OFF}Twist.") in json.dumps(
        opened(data)[0] if to == "charx" else json.loads(data)
    )
    (entry,) = read(data).lorebooks[0].entries
    assert (entry.get(fields.CONTENT), entry.get(fields.DISABLED)) == (f"{decorators}Twist.", True)


def test_a_card_with_an_entry_that_is_off_is_changed_only_by_an_edit_or_another_format():
    document = card(card_entry(), card_entry(enabled=False))
    contents = read(document)
    assert written(contents) == document
    for changed in (
        written(contents, "card-v3"),
        written(contents, lorebook=edited(contents.lorebooks[0], order=1)),
    ):
        assert changed["data"]["character_book"]["entries"][1]["content"] == f"{OFF}Salt."


def test_the_card_is_a_pictures_first_text():
    picture = picture_with(
        png.make_chunk(b"tEXt", b"Software\0paint"), text_chunk("chara", card(version=3)), early=True
    )
    data = registry.render("card-v3", export_of(read(picture), ".png")).data
    assert [each.keyword for each in png.chunks(data) if each.keyword] == ["chara", "ccv3", "software"]


def linked_card(name, text):
    book = {"name": name, "entries": [card_entry(content=text)]}
    return card(extensions={"world": name}, character_book=book)


def texts_in(path):
    return [each["content"] for each in json.loads(Path(path).read_bytes())["entries"].values()]


def test_a_linked_card_comes_with_its_world_info(cli, tmp_path):
    for text in ("Old.", "New."):
        put(tmp_path, {"ada.json": linked_card("Re:Zero", text)})
        assert (
            "import ReZero.json under World Info"
            in cli("convert", "ada.json", "out.png", "--to", "card-v2", "--force").err
        )
        assert texts_in("ReZero.json") == [text]


@pytest.mark.parametrize("target", ["Mill.json", "out.json"])
def test_a_cards_world_info_replaces_no_other_file(cli, tmp_path, target):
    put(
        tmp_path,
        {"ada.json": linked_card("Mill", "New.")} | ({"Mill.json": "Mine"} if target == "out.json" else {}),
    )
    assert cli("convert", "ada.json", target, "--to", "card-v2").code == 0
    assert texts_in(f"{Path(target).stem} World Info/Mill.json") == ["New."]
    assert Path("Mill.json").read_text().startswith("Mine" if target == "out.json" else '{\n  "spec"')


def test_a_card_that_was_never_linked_comes_alone(cli, tmp_path):
    put(tmp_path, {"in/river.json": world(world_entry())})
    cli("convert", "in/river.json", "out.json", "--to", "card-v2")
    assert sorted(each.name for each in tmp_path.iterdir()) == ["in", "out.json"]
