import pytest

from studio.common.errors import StudioError
from studio.lore import fields
from studio.workflows.write import replacing
from studio.workflows.write.replacing import Query, find_replacements
from tests.support.world import entry


def replaced(text, *query, **options):
    found = find_replacements(
        [entry("E", 0, content=text)], Query(*query, within=(fields.CONTENT,), **options)
    )
    return found[0].value if found else None


def test_plain_text_is_taken_literally_on_both_sides():
    assert replaced("Costs (a.b) or (axb)", "(A.B)", r"$1 \n") == r"Costs $1 \n or (axb)"


def test_case_and_whole_words():
    assert (
        replaced("Ash ash ashes cendrée", "ash", "elm", match_case=True, whole_words=True)
        == "Ash elm ashes cendrée"
    )
    assert replaced("cendrée", "cendr", "x", whole_words=True) is None


def test_groups_can_be_named_either_way():
    assert replaced("Oda Pim", r"(\w+) (\w+)", r"$2\n\1 [$&] $$", is_regex=True) == "Pim\nOda [Oda Pim] $"


def test_a_key_that_is_replaced_by_nothing_goes():
    (found,) = find_replacements(
        [entry("E", 0, keys=["old", "old mill", "dam"])], Query("old", within=(fields.KEYS,))
    )
    assert (found.value, found.matches) == ([" mill", "dam"], 2)


@pytest.mark.parametrize(
    ("find", "replacement", "words"),
    [("(", "", "not a valid pattern"), ("(a)", "$2", "group 2"), (r"(a|aa)+\1$", "", "takes too long")],
)
def test_a_bad_pattern_is_refused_with_its_cause(monkeypatch, find, replacement, words):
    monkeypatch.setattr(replacing, "MOST_SECONDS", 0)
    with pytest.raises(StudioError, match=words):
        replaced("a" * 80 + "!", find, replacement, is_regex=True)
