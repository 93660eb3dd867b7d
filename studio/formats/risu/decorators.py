"""The `@@` lines at the top of a row's content, as RisuAI reads them."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from studio.common.words import JAVASCRIPT_SPACES

ROLES = ("system", "user", "assistant")
DEPTH, REVERSE_DEPTH = "depth", "reverse_depth"
BEFORE, AFTER = "before_desc", "after_desc"
AFTER_PLACES = (AFTER, "personality", "scenario")
ACTIVATE, DONT_ACTIVATE = "activate", "dont_activate"
KEEP, ONCE = "keep_activate_after_match", "dont_activate_after_match"
DELAY, EVERY, GREETING = "activate_only_after", "activate_only_every", "is_greeting"
_INTEGER = re.compile(r"([+-]?)(?:0[xX]([0-9a-fA-F]{0,200})|([0-9]{1,200}))")


class Test(Enum):
    """What a list of keys must do."""

    NEEDED = "additional_keys"
    EXCLUDED = "exclude_keys"
    EXCLUDED_TOGETHER = "exclude_keys_all"


class Line(NamedTuple):
    name: str
    arguments: list[str]
    is_fallback: bool  # it counts only below a line that was declined

    @property
    def number(self) -> int | None:
        """Reads the first argument as JavaScript's `parseInt` does."""
        found = _INTEGER.match(self.arguments[0]) if self.arguments else None
        if not found or found[2] == "":
            return None
        return int(found[1] + found[2], 16) if found[2] else int(found[0])


@dataclass(slots=True)
class Injection:
    """Text that goes into another entry, or into a part of the user's template."""

    target: str = ""
    is_into_lore: bool = False
    operation: str = "append"
    sought: str = ""


@dataclass(slots=True)
class Rules:
    """A row's text, and what its decorators say. None stands for the row's or the character's own."""

    text: str = ""
    bars: list[tuple[str, int]] = field(default_factory=list)  # by DELAY, EVERY or GREETING
    chances: list[int] = field(default_factory=list)
    forces: list[str] = field(default_factory=list)
    tests: list[tuple[Test, list[str]]] = field(default_factory=list)
    scan_depth: float | None = None
    full_words: bool | None = None
    feeds: bool | None = None
    sees_recursion: bool = True
    priority: float | None = None
    place: str = ""
    depth: int = 0
    role: str = ROLES[0]
    injection: Injection | None = None


def trimmed(text: str) -> str:
    return text.strip(JAVASCRIPT_SPACES)


def listed_keys(text: str) -> list[str]:
    return [key for part in text.split(",") if (key := trimmed(part))]


def read_line(written: str) -> Line:
    line = "@@end" if trimmed(written) == "@@@end" else trimmed(written)
    is_fallback = line.startswith("@@@")
    name, _, rest = line[2 + is_fallback :].partition(" ")
    return Line(name, listed_keys(rest), is_fallback)


def read_rules(content: str) -> Rules:
    text = trimmed(content)
    if not text.startswith("@@"):
        return Rules(text)
    written = text.split("\n")
    end = next((at for at, line in enumerate(written) if not trimmed(line).startswith("@@")), len(written))
    return rules_of(list(map(read_line, written[:end])), trimmed("\n".join(written[end:])))


def rules_of(lines: Sequence[Line], text: str = "") -> Rules:
    rules, was_declined = Rules(text), False
    for line in lines:
        if was_declined or not line.is_fallback:
            was_declined = not (_take_condition(rules, line) or _take_placement(rules, line))
    return rules


def _take_condition(rules: Rules, line: Line) -> bool:
    """Tells whether RisuAI takes the line."""
    name, number = line.name, line.number
    if name in (DELAY, EVERY, GREETING) and number is not None:
        rules.bars.append((name, number))
    elif name == "probability":
        rules.chances += [] if number is None else [number]
    elif name in (ACTIVATE, DONT_ACTIVATE, KEEP, ONCE):
        rules.forces.append(name)
        return name not in (KEEP, ONCE)  # these act, and yet count as declined
    elif name in (test.value for test in Test):
        rules.tests.append((Test(name), line.arguments))
    elif name == "scan_depth":
        rules.scan_depth = math.inf if number is None else number
    elif name in ("match_full_word", "match_partial_word"):
        rules.full_words = name == "match_full_word"
    elif name in ("recursive", "unrecursive"):
        rules.feeds = name == "recursive"
    elif name == "no_recursive_search":
        rules.sees_recursion = False
    else:
        return not name
    return True


def _take_placement(rules: Rules, line: Line) -> bool:
    name, number, first = line.name, line.number, "".join(line.arguments[:1])
    if name in ("priority", "ignore_on_max_context"):
        rules.priority = number if name == "priority" else -1000
    elif name in (DEPTH, REVERSE_DEPTH) and number is not None:
        rules.place, rules.depth = name, number
    elif name == "end":
        rules.place, rules.depth = DEPTH, 0
    elif name == "position" and (first in (BEFORE, *AFTER_PLACES) or first.startswith("pt_")):
        rules.place = first
    elif name == "role" and first in ROLES:
        rules.role = first
    elif name in ("inject_lore", "inject_at"):
        rules.injection = injection = rules.injection or Injection()
        injection.target, injection.is_into_lore = " ".join(line.arguments), name == "inject_lore"
    elif name in ("inject_prepend", "inject_replace"):
        rules.injection = injection = rules.injection or Injection()
        injection.operation, injection.sought = name.removeprefix("inject_"), " ".join(line.arguments)
    else:
        return name == "disable_ui_prompt" and first in ("system_prompt", "post_history_instructions")
    return True
