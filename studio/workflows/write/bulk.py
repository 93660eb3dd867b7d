"""One change to many entries, as one undo step."""

from collections.abc import Sequence
from enum import Enum
from typing import Any

from studio.common.english import counted
from studio.lore.entry import Entry
from studio.lore.field import Field, Kind
from studio.project.edit import Edit
from studio.workflows.write.writing import with_field

MIXED = object()


class Operation(Enum):
    SET = "set to"
    INCREASE = "increase by"
    DECREASE = "decrease by"
    ADD = "add"
    REMOVE = "remove"
    PREPEND = "start with"
    APPEND = "end with"


def operations_for(field: Field[Any]) -> list[Operation]:
    if field.kind in (Kind.NUMBER, Kind.OPTIONAL_NUMBER, Kind.LEVEL):
        return [Operation.INCREASE, Operation.DECREASE, Operation.SET]
    if field.kind in (Kind.KEYS, Kind.CHOICES):
        return [Operation.ADD, Operation.REMOVE, Operation.SET]
    if field.kind in (Kind.LINE, Kind.TEXT):
        return [Operation.APPEND, Operation.PREPEND, Operation.SET]
    return [Operation.SET]


def shared_value(entries: Sequence[Entry], field: Field[Any]) -> Any:
    """Returns the value that all the entries have, or MIXED."""
    name = field.name
    stored = [entry.values.get(name) for entry in entries]
    first = entries[0].get(field)
    if stored.count(stored[0]) == len(stored) or all(entry.get(field) == first for entry in entries):
        return first
    return MIXED


def shared_items(entries: Sequence[Entry], field: Field[list[str]]) -> list[str]:
    """Returns the items of a list field that all the entries have."""
    shared = entries[0].get(field)
    for entry in entries:
        if not (shared := [item for item in shared if item in entry.get(field)]):
            break
    return shared


def change_all(entries: Sequence[Entry], field: Field[Any], operation: Operation, operand: Any) -> Edit:
    return _edit(entries, field, [_result(field, entry.get(field), operation, operand) for entry in entries])


def change_shared_items(entries: Sequence[Entry], field: Field[list[str]], wanted: list[str]) -> Edit:
    """Makes `wanted` the items that they share, and leaves each entry's others alone."""
    dropped = [item for item in shared_items(entries, field) if item not in wanted]
    kept = ([item for item in entry.get(field) if item not in dropped] for entry in entries)
    return _edit(entries, field, [items + [item for item in wanted if item not in items] for items in kept])


def _edit(entries: Sequence[Entry], field: Field[Any], values: list[Any]) -> Edit:
    pairs = zip(entries, values, strict=True)
    changed = [with_field(entry, field, value) for entry, value in pairs if value != entry.get(field)]
    return Edit.changing(f"{field.label.lower()} of {counted(len(changed), 'entry')}", changed)


def _result(field: Field[Any], value: Any, operation: Operation, operand: Any) -> Any:
    match operation:
        case Operation.SET:
            return operand
        case Operation.INCREASE | Operation.DECREASE:
            start = (field.default or 0) if value is None else value
            moved = start + (operand if operation is Operation.INCREASE else -operand)
            low, high = field.limits
            bounded = max(min(low, start), min(moved, max(high, start)))
            return value if bounded == start else bounded
        case Operation.ADD:
            return value + [item for item in operand if item not in value]
        case Operation.REMOVE:
            unwanted = {item.casefold() for item in operand}
            return [item for item in value if item.casefold() not in unwanted]
        case Operation.PREPEND:
            return operand + value
        case Operation.APPEND:
            return value + operand
