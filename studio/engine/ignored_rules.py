"""Finds what to take out of an entry, so that it has nothing that a host ignores."""

import re
from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.field import Field

_DECORATORS = re.compile(r"\A(?:@@.*\n?)+")


def needed_resets(
    entry: Entry, ignored: Callable[[Entry], list[str]], more: Mapping[Field[Any], Any]
) -> dict[Field[Any], Any]:
    """Resets every rule, and then puts back each that the host follows.

    `more` has the plain values of further fields, and those that are not a rule's default.
    """
    plain = {each: each.default for each in fields.ENTRY_FIELDS if each.section} | dict(more)
    resets = {each: value for each, value in plain.items() if value != entry.get(each)}
    tried = replace(entry, values={**entry.values, **{each.name: value for each, value in resets.items()}})
    for each in list(resets):
        if not ignored(restored := tried.with_value(each, entry.get(each))):
            tried = restored
            del resets[each]
    return resets


def undecorated_text(entry: Entry) -> str:
    return _DECORATORS.sub("", entry.get(fields.CONTENT))
