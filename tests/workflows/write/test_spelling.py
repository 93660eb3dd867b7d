import pytest

from studio.lore.card import Persona
from studio.workflows.write import spelling
from studio.workflows.write.dictionary import LANGUAGES, dictionary_of
from tests.support.world import entry


def wrong(text, language="en"):
    found = spelling.FindMisspellings(text, language, text).run(None)
    return [text[start:end] for start, end in found.spans]


@pytest.mark.parametrize(
    "text",
    [
        "{{usr}} and {{setvar::hpx::{{getvar::mxhp}} zzq}} and {{getv",
        "@@dont_activate aftr\nThe door.",
        "`fooo` and\n```\nbarr\n\nbazz\n```",
        "https://exmple.test/pth, www.exmple.test, odaa@exmple.test, exmple.com and mapp.png",
        "<chrname attrb='x'> &nbsp; hit_pts 3rd NPCs McRae",
        "The miller’s colourful neighbours don’t realise that the saltmarsh is _grey_.",
        "水車 мельнница",
    ],
)
def test_what_is_right_or_is_no_prose_is_left_alone(text):
    assert wrong(f"Teh start.\n{text}") == ["Teh"]


def test_usual_mistakes_are_found_and_corrected():
    mistakes = {"recieve": "receive", "Definately": "Definitely", "wierd": "weird", "untill": "until"}
    assert wrong(" ".join(f"*{each}*" for each in mistakes)) == list(mistakes)
    assert {each: spelling.FindCorrections(each, "en").run(None)[0] for each in mistakes} == mistakes


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Das Mühlenhaus ist alt, und es steht nicht in der Stadt, sondern am Flusss.", ["Flusss"]),
        ("L’eau de la rivière est dans le cœur de la vile, et elle n'est pas froidde.", ["froidde"]),
        ("To nie jest tak, że on się na to nie zgadza, ale i tak jest w domu.", []),
    ],
)
def test_the_language_comes_from_the_text(text, expected):
    assert wrong(text, "") == expected


@pytest.mark.parametrize("language", LANGUAGES)
def test_each_language_has_its_dictionary(language):
    nonsense = {"ar": "ضصثقضصث", "fa": "ضصثقضصث", "ru": "ъыъщщ"}.get(language, "xqzzkw")
    assert not dictionary_of(language).accepts(nonsense)


def test_names_and_keys_are_known_in_their_usual_forms():
    known = spelling.project_words([entry("Vael’s Gate", 0, keys=[r"/\bzorn\b/i"]), Persona(name="Ysolde")])
    assert all(
        spelling.is_project_word(each, known.keys()) for each in ("vael", "Zorns", "Ysolde's", "d’Ysolde")
    )
    assert not spelling.is_project_word("Ysodle", known.keys())
    assert spelling.near_project_words("Ysodle", known) == ["Ysolde"]
