import pytest

from studio.lore.profile import Profile
from tests.checks.agnai_faults import AGNAI_FAULTS
from tests.checks.test_rules import assert_each_fix_clears, check, found, mill
from tests.support.world import entry


def in_agnai(values):
    return mill(Profile(host="agnai"), entry("Sluice", 9, **values))


@pytest.mark.parametrize(("rule", "values"), AGNAI_FAULTS)
def test_a_fault_gives_one_problem_and_each_fix_clears_it(rule, values):
    library = in_agnai(values)
    assert found(library) == [(rule, "Sluice")]
    assert_each_fix_clears(library, rule)


@pytest.mark.parametrize(
    "values",
    [
        {"keys": ["sluic*", "/\\bgate/i", "Müller", "half-moon"]},
        {"keys": ["маяк", "*"], "constant": True},
        {"secondary_keys": ["rain", ""], "selective": False, "position": 1, "content": "{{name}}’s."},
    ],
)
def test_what_works_in_agnai_is_left_alone(values):
    assert check(in_agnai(values)) == []
