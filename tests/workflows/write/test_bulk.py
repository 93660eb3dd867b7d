from dataclasses import replace

import pytest

from studio.lore import fields
from studio.workflows.write import bulk
from studio.workflows.write.bulk import Operation
from tests.support.world import entry

PAIR = [entry("A", 0, keys=["mill", "Dam"], probability=95), entry("B", 1, keys=["mill"], order=5, sticky=2)]


@pytest.mark.parametrize(
    ("field", "operation", "operand", "expected"),
    [
        (fields.ORDER, Operation.INCREASE, 10, {"A": 110, "B": 15}),
        (fields.PROBABILITY, Operation.INCREASE, 10, {"A": 100}),
        (fields.STICKY, Operation.DECREASE, 5, {"B": 0}),
        (fields.STICKY, Operation.INCREASE, 1, {"A": 1, "B": 3}),
        (fields.KEYS, Operation.ADD, ["Dam"], {"B": ["mill", "Dam"]}),
        (fields.KEYS, Operation.REMOVE, ["dam"], {"A": ["mill"]}),
        (fields.TITLE, Operation.PREPEND, "Old ", {"A": "Old A", "B": "Old B"}),
    ],
)
def test_only_the_entries_that_change_are_written(field, operation, operand, expected):
    assert {
        each.id: each.get(field) for each in bulk.change_all(PAIR, field, operation, operand).put
    } == expected


def test_changing_the_shared_keys_spares_each_entrys_own():
    edit = bulk.change_shared_items(PAIR, fields.KEYS, ["weir"])
    assert [each.get(fields.KEYS) for each in edit.put] == [["Dam", "weir"], ["weir"]]


def test_an_absent_value_equals_what_it_amounts_to():
    entries = [PAIR[0], replace(PAIR[1], values={})]
    assert bulk.shared_value(entries, fields.CONSTANT) is False
    assert bulk.shared_value(entries, fields.SELECTIVE) is bulk.MIXED
