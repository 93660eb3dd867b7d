"""How long a regex could take at worst, judged by its syntax alone."""

import re
from enum import IntEnum
from functools import lru_cache
from math import prod

from studio.engine.javascript.regex_syntax import tokens

_MOST_WAYS = 5000  # to match at one place in a text
_MOST_OPEN_REPEATS = 2
_COUNTS = re.compile(r"\{([0-9]{1,3})(?:,([0-9]{1,3}))?\}\??")


class Risk(IntEnum):
    NONE = 0  # its time grows as the text does
    LOW = 1  # a repeat or two, which can be slow on a very long text
    HIGH = 2  # a short text may keep it busy for ever


@lru_cache(maxsize=20_000)
def risk_of(key: str) -> Risk:
    """Rates a valid regex key, given with its slashes."""
    open_groups: list[list[list[int]]] = [[[]]]  # each one's branches, and the ways of each part of those
    open_repeats = 0
    for kind, text in tokens(key[1 : key.rindex("/")]):
        parts = open_groups[-1][-1]
        if kind in ("group", "negative"):
            open_groups.append([[]])
        elif kind == "bar":
            open_groups[-1].append([])
        elif kind == "close" and len(open_groups) > 1:
            ways = _ways(open_groups.pop())
            open_groups[-1][-1].append(ways)
        elif kind in ("optional", "repeat") and parts:
            if counts := _counts(text):
                least, most = counts
                parts[-1] = min((most - least + 1) * parts[-1] ** most, _MOST_WAYS + 1)
                if most > 1 and open_repeats and parts[-1] > most:
                    return Risk.HIGH
            elif parts[-1] > 1:
                return Risk.HIGH
            else:
                open_repeats += 1
                parts[-1] = 2  # more than one, so that a repeat around it is seen
        else:
            parts.append(1)
    if _ways(open_groups[0]) > _MOST_WAYS or open_repeats > _MOST_OPEN_REPEATS:
        return Risk.HIGH
    return Risk.LOW if open_repeats else Risk.NONE


def _ways(branches: list[list[int]]) -> int:
    return min(sum(map(prod, branches)), _MOST_WAYS + 1)


def _counts(quantifier: str) -> tuple[int, int] | None:
    """The fewest and the most times; None where there is no small limit."""
    if quantifier[0] == "?":
        return 0, 1
    counts = _COUNTS.fullmatch(quantifier)
    return (int(counts[1]), int(counts[2] or counts[1])) if counts else None
