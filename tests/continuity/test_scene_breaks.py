import pytest

from studio.continuity.scene_breaks import scene_runs
from studio.lore.chat import Message

TALK = [("Ada", "“Well, what do you make of all this rain?”"), ("Bram", "“Little.”")] * 2


def runs(*said, longest=20):
    messages = [Message(chat_id="c", name=name, text=text) for name, text in said]
    return [(len(each.messages), each.name) for each in scene_runs(messages, longest)]


@pytest.mark.parametrize(
    ("speaker", "text", "name"),
    [
        ("Ada", "*Three days later, the rain stops.*", "Three days later"),
        ("Ada", "The next morning she waits in the Old Mill.", "The Old Mill, the next morning"),
        ("Ada", "*We walk into the dark forest.*", "The dark forest"),
        ("Ada", "---\nSnow.", "Snow"),
        ("Corin", "“Is anybody at home here?”", "Is anybody at home here?"),
    ],
)
def test_a_new_time_place_or_speaker_starts_a_scene(speaker, text, name):
    assert runs(*TALK, (speaker, text)) == [(4, "Well, what do you make…"), (1, name)]


@pytest.mark.parametrize(
    "text",
    [
        "“The next morning we walked into the forest.”",
        "*I will not walk into the forest.*",
        "*I remember how we went to the mill.*",
    ],
)
def test_what_is_only_said_or_thought_of_starts_none(text):
    assert len(runs(*TALK, ("Ada", text))) == 1


def test_a_group_gathers_in_one_scene_and_a_long_one_is_cut():
    assert runs(*((name, "你好。") for name in "ABCDE"), longest=4) == [(4, "你好"), (1, "你好")]
    assert runs(("Ada", "…")) == [(1, "")]
