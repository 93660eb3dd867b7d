import pytest

from studio.continuity.records import Category
from studio.continuity.state_sentences import TEMPLATES, state_sentences


@pytest.mark.parametrize(
    ("place", "told"),
    [
        ("old harbour", "at the old harbour"),
        ("her room", "at her room"),
        ("home", "at home"),
        ("on deck", "on deck"),
    ],
)
def test_a_place_reads_as_a_sentence(place, told):
    assert state_sentences("Ada", {Category.LOCATION: (place,)}, TEMPLATES) == f"Ada is {told}."
