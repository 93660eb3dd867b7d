import pytest

from studio.continuity.entity_suggestions import Source, suggestions
from studio.continuity.prose.timeline import Passage
from studio.continuity.records import Entity


def found(text, names=(), sources=(), speaker=""):
    entities = [Entity(story_id="s", name=name) for name in names]
    return [
        each.alias or (each.entity.name, each.entity.kind, *each.entity.aliases)
        for each in suggestions("s", [Passage("p", text, speaker=speaker)], entities, sources)
    ]


def test_speakers_cards_and_keys_are_suggested_if_the_text_has_them():
    sources = [
        Source(["Mira"]),
        Source(["Absent"]),
        Source(["Josiah", "uncle"], "1", "Josiah Thrupp", "He kept bees."),
        Source(["Gull Inn", "ale"], "2", "The Gull Inn"),
        Source(["brass key"], "3", "Brass key"),
        Source(["rain", "drizzle", "/wet/"], "4", "Weather"),
    ]
    text = "Mira and Josiah sit in the Gull Inn with the brass key, out of the drizzle."
    assert found(text, sources=sources, speaker="Oda") == [
        ("Oda", "character"),
        ("Mira", "character"),
        ("Josiah Thrupp", "character", "Josiah"),
        ("The Gull Inn", "place"),
        ("Brass key", "object"),
    ]
    assert found(text, ["Mira", "Josiah"], sources[:3]) == []


def test_a_short_form_is_offered_if_only_one_name_begins_so():
    assert found("Sera nods at Seraphina Edora.", ["Seraphina Edora"]) == ["Sera"]
    assert found("Sera nods.", ["Seraphina", "Serafim"]) == []
    assert (
        found("The door opens. And then Professor Gandoth comes.", ["Theodor", "Andrea", "Professor Gandoth"])
        == []
    )


@pytest.mark.parametrize(
    ("name", "entry", "text", "kind"),
    [
        ("Tamsin Vey", "Tamsin Vey is the smith of the harbour town.", "I ask Tamsin Vey.", "character"),
        ("Orlo", "Orlo is the harbour master.", "I ask Orlo.", "character"),
        ("Ash Knights", "Tall and quiet.", "I see Ash Knights.", None),
        ("Mary Stone", "Tall and quiet.", "I see Mary Stone.", "character"),
        ("Orlo", "Age: 40\nHair: grey\nLives in the castle.", "I see Orlo.", "character"),
        ("Orlo", "Tavernero del puerto.", "Veo a Orlo, y Orlo me ve, Orlo.", "character"),
        ("Duskfang", "Duskfang is a sword. He who holds it cannot sleep.", "I see Duskfang.", "object"),
        ("Karsh", "Karsh is a desert kingdom. Its king hides his face.", "Karsh is far.", "place"),
        ("Velm", "VELM\ntype = frozen moon", "Velm is far.", "place"),
        ("Ash Pact", "The Ash Pact is an alliance of five towns.", "The Ash Pact holds.", None),
    ],
)
def test_an_entrys_kind_is_told_by_what_it_says(name, entry, text, kind):
    assert found(text, sources=[Source([name], "1", name, entry)]) == ([(name, kind)] if kind else [])
