import base64
import io
import json

import pytest
from PIL import Image

from studio.common.errors import StudioError, UnrelatedFile
from studio.formats.codec import Export
from studio.formats.io.archive import pack
from studio.formats.registry import read_bytes, render
from studio.lore import fields

CARD = json.dumps(
    {
        "spec": "chara_card_v2",
        "data": {"name": "Örla", "character_book": {"entries": [{"keys": ["weir"], "content": "Wet."}]}},
    },
    ensure_ascii=False,
)
NUMBERS = ",".join(map(str, CARD.encode()))


def picture(kind, **options):
    Image.new("RGB", (6, 4), "teal").save(saved := io.BytesIO(), kind, **options)
    return saved.getvalue()


def webp(comment, *, at_top=False):
    exif = Image.Exif()
    exif.update({0x9286: comment} if at_top else {0x8769: {0x9286: comment}})
    return picture("WEBP", exif=exif)


def through_a_card(data, name):
    """The card and the entries of the V2 card that the file is exported as."""
    contents = read_bytes(data, name)
    export = Export(contents.lorebooks[0], contents.cards[0], contents.pictures[0], ".png")
    png = render("card-v2", export).data
    assert Image.open(io.BytesIO(png)).size == (6, 4)
    assert b"Wet." not in contents.pictures[0].data
    again = read_bytes(png, "card.png")
    entries = [(each.get(fields.KEYS), each.get(fields.CONTENT)) for each in again.lorebooks[0].entries]
    return again.cards[0], entries


@pytest.mark.parametrize("at_top", [False, True])
@pytest.mark.parametrize(
    "comment",
    [
        b"ASCII\0\0\0" + CARD.encode(),
        b"ASCII\0\0\0" + NUMBERS.encode(),
        b"UNICODE\0" + CARD.encode("utf-16-be"),
        base64.b64encode(CARD.encode()),
        NUMBERS,
    ],
    ids=["json", "numbers", "utf-16", "base64", "text tag"],
)
def test_a_webp_card_opens(comment, at_top):
    card, entries = through_a_card(webp(comment, at_top=at_top), "orla.webp")
    assert (card.name, entries) == ("Örla", [(["weir"], "Wet.")])


@pytest.mark.parametrize("data", [picture("WEBP"), webp(b"Steps: 20, Seed: 1"), webp(b'{"steps": 20}')])
def test_a_webp_without_a_card_says_so(data):
    with pytest.raises(UnrelatedFile, match="has no card"):
        read_bytes(data, "photo.webp")


def byaf(top="", without=""):
    files = {
        "manifest.json": {
            "characters": ["characters/c1/character.json"],
            "scenarios": ["scenarios/1.json", "scenarios/2.json"],
        },
        "characters/c1/character.json": {
            "name": "Orla",
            "persona": "{Character} ferries {user}, as {{user}} knows.",
            "loreItems": [{"key": "weir, dam", "value": "{character} fears the weir."}],
            "images": [{"path": "images/a.jpg"}],
        },
        "scenarios/1.json": {
            "narrative": "On the river.",
            "firstMessages": [{"text": "Hello."}],
            "exampleMessages": [{"text": "#{user}: Hi\n#{character}: Aboard!"}],
        },
        "scenarios/2.json": {"firstMessages": [{"text": "Again?"}], "messages": [{"text": "Yes"}]},
    }
    packed = {name: json.dumps(each).encode() for name, each in files.items() if name != without}
    packed["characters/c1/images/a.jpg"] = picture("JPEG")
    return pack({top + name: data for name, data in packed.items()})


@pytest.mark.parametrize("top", ["", "Orla/"])
def test_a_backyard_archive_is_a_card(top):
    card, entries = through_a_card(byaf(top), "orla.byaf")
    assert entries == [(["weir", "dam"], "{{char}} fears the weir.")]
    assert card.text("description") == "{{char}} ferries {{user}}, as {{user}} knows."
    assert card.text("mes_example") == "<START>\n{{user}}: Hi\n{{char}}: Aboard!"
    assert (card.text("scenario"), card.text("first_mes")) == ("On the river.", "Hello.")
    assert card.values["alternate_greetings"] == ["Again?"]
    assert "chats were not read" in str(read_bytes(byaf(top), "orla.byaf").notices)


def test_a_backyard_archive_names_the_file_that_it_lacks():
    with pytest.raises(StudioError, match=r"scenarios/2\.json.*missing"):
        read_bytes(byaf(without="scenarios/2.json"), "orla.byaf")


@pytest.mark.parametrize(
    ("persona", "description"),
    [
        ({"kind": "text", "attributes": {"text": ["A pilot."], "old": ["gone"]}}, "A pilot."),
        ({"kind": "wpp", "attributes": {"mind": ["calm", "sly"], "age": ["40"]}}, "mind: calm, sly\nage: 40"),
    ],
)
def test_an_agnai_character_comes_with_its_memory_book(persona, description):
    character = {
        "kind": "character",
        "name": "Orla",
        "persona": persona,
        "greeting": "Hello.",
        "sampleChat": "",
        "insert": {"depth": 3, "prompt": "Stay wary."},
        "avatar": f"data:image/jpeg;base64,{base64.b64encode(picture('JPEG')).decode()}",
        "characterBook": {"kind": "memory", "entries": [{"keywords": ["weir"], "entry": "Wet."}]},
    }
    card, entries = through_a_card(json.dumps(character).encode(), "orla.json")
    assert (card.text("description"), card.text("first_mes")) == (description, "Hello.")
    assert (card.depth_prompt, entries) == ("Stay wary.", [(["weir"], "Wet.")])
