import pytest

from studio.common.near_spellings import Difference, near_spellings
from studio.common.word_frequency import EVERYDAY, commonness, language_of


@pytest.mark.parametrize(
    ("phrase", "text", "found"),
    [
        ("lighthouse", "The light-house is dark.", [("light-house", Difference.SPACING)]),
        ("sea wall", "a Seawall", [("Seawall", Difference.SPACING)]),
        ("café", "the cafe", [("cafe", Difference.SPACING)]),
        ("wolf", "Two wolves", [("wolves", Difference.PLURAL)]),
        ("ferries", "one ferry", [("ferry", Difference.PLURAL)]),
        ("Sarephina", "Ask Seraphina.", [("Seraphina", Difference.SLIP)]),
        ("Old Mlil", "at the old mill", [("old mill", Difference.SLIP)]),
        ("lighthouse", "The Lighthouse. A light. House rules.", []),
        ("cat", "a car", []),
    ],
)
def test_near_spellings(phrase, text, found):
    assert [(text[each.start : each.end], each.difference) for each in near_spellings(phrase, text)] == found


@pytest.mark.parametrize(
    ("language", "text", "everyday"),
    [
        ("en", "It was a long way to the lighthouse.", "Long"),
        ("de", "Der Weg war lang, und sie hat nicht mit ihm gesprochen.", "Weg"),
        ("ru", "Он не знал, что это было, и пошёл в дом.", "дом"),
        ("zh", "我不知道他是谁，但是这个人在等你。", "知道"),
    ],
)
def test_a_text_tells_its_language_and_that_its_everyday_words(language, text, everyday):
    assert language_of([text]) == language
    assert commonness(everyday, language) >= EVERYDAY > commonness("Eldoria", language)
