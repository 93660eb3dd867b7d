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
