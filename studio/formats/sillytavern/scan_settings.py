"""SillyTavern's World Info settings, with the defaults of a fresh install."""

from typing import Any

from studio.lore.field import Field, Kind


def _setting(name: str, kind: Kind, default: Any, label: str, help: str, **more: Any) -> Field[Any]:
    return Field(name, kind, label, help, default, default, f"world_info_{name}", **more)


def _number(name: str, default: int, label: str, help: str, **more: Any) -> Field[float]:
    return _setting(name, Kind.NUMBER, default, label, help, **more)


def _switch(name: str, default: bool, label: str, help: str, **more: Any) -> Field[bool]:
    return _setting(name, Kind.SWITCH, default, label, help, **more)


BUDGET_PERCENT = _number(
    "budget",
    25,
    "Budget in percent",
    "How much of the prompt size lore may use.",
    limits=(0, 100),
    known_as="Context %",
)
BUDGET_CAP = _number(
    "budget_cap", 0, "Budget cap", "The budget is never more tokens than this. 0 means no cap."
)
DEPTH = _number("depth", 2, "Scan depth", "How many recent messages are searched.", limits=(0, 1000))
INCLUDE_NAMES = _switch(
    "include_names",
    True,
    "Scan speakers’ names",
    "Each message is searched as “Name: text”.",
    known_as="Include Names",
)
CASE_SENSITIVE = _switch(
    "case_sensitive", False, "Match letter case", "The key “Rose” ignores “rose”.", known_as="Case Sensitive"
)
WHOLE_WORDS = _switch(
    "match_whole_words", True, "Whole words", "The key “king” ignores “kings”.", known_as="Match Whole Words"
)
RECURSIVE = _switch(
    "recursive", True, "Recursion", "An entry’s text can fire other entries.", known_as="Recursive Scan"
)
MAX_RECURSION_STEPS = _number(
    "max_recursion_steps",
    0,
    "Recursion limit",
    "How many scans to run, with the first one. 0 means no limit.",
    known_as="Max Recursion Steps",
)
MIN_ACTIVATIONS = _number(
    "min_activations",
    0,
    "Minimum activations",
    "Older messages are searched until this many entries fire.",
    known_as="Min Activations",
)
MIN_ACTIVATIONS_DEPTH = _number(
    "min_activations_depth_max",
    0,
    "Maximum depth",
    "How far back that search may go. 0 means the whole chat.",
    known_as="Max Depth",
)
GROUP_SCORING = _switch(
    "use_group_scoring",
    False,
    "Group scoring",
    "In a group, only the entries with the most matching keys can win.",
    known_as="Use Group Scoring",
)
CHARACTER_STRATEGY: Field[int] = _setting(
    "character_strategy", Kind.CHOICE, 1, "Order of books", "Which books get the budget first.",
    choices=((1, "Character lore first"), (2, "Global lore first"), (0, "Sorted evenly, as one list")),
    known_as="Insertion Strategy",
)  # fmt: skip

SCAN_SETTINGS: tuple[Field[Any], ...] = (
    BUDGET_PERCENT,
    BUDGET_CAP,
    DEPTH,
    INCLUDE_NAMES,
    CASE_SENSITIVE,
    WHOLE_WORDS,
    RECURSIVE,
    MAX_RECURSION_STEPS,
    MIN_ACTIVATIONS,
    MIN_ACTIVATIONS_DEPTH,
    GROUP_SCORING,
    CHARACTER_STRATEGY,
)
