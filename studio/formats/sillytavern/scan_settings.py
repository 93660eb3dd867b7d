"""SillyTavern's World Info settings, with the defaults of a fresh install."""

from typing import Any

from studio.lore.field import Field, Kind


def _setting(name: str, kind: Kind, default: Any, label: str, help: str, **more: Any) -> Field[Any]:
    return Field(name, kind, label, help, default, default, f"world_info_{name}", **more)


def _number(name: str, default: int, label: str, help: str, **more: Any) -> Field[float]:
    return _setting(name, Kind.NUMBER, default, label, help, **more)


def _switch(name: str, default: bool, label: str, help: str) -> Field[bool]:
    return _setting(name, Kind.SWITCH, default, label, help)


BUDGET_PERCENT = _number(
    "budget", 25, "Budget, %", "The share of the prompt that lore may fill.", limits=(0, 100)
)
BUDGET_CAP = _number("budget_cap", 0, "Budget cap", "The most tokens of lore. 0 means no cap.")
DEPTH = _number("depth", 2, "Scan depth", "How many recent messages are searched.", limits=(0, 1000))
INCLUDE_NAMES = _switch(
    "include_names", True, "Scan speakers’ names", "Each message is searched as “Name: text”."
)
CASE_SENSITIVE = _switch("case_sensitive", False, "Match letter case", "“Rose” differs from “rose”.")
WHOLE_WORDS = _switch("match_whole_words", True, "Whole words", "“king” passes over “kings”.")
RECURSIVE = _switch("recursive", True, "Recursion", "An entry’s text can fire other entries.")
MAX_RECURSION_STEPS = _number(
    "max_recursion_steps", 0, "Most passes", "The first one included. 0 means no limit."
)
MIN_ACTIVATIONS = _number(
    "min_activations", 0, "Minimum activations", "Search further back until this many fire."
)
MIN_ACTIVATIONS_DEPTH = _number(
    "min_activations_depth_max", 0, "Furthest depth", "Where that search stops. 0 means the chat’s start."
)
GROUP_SCORING = _switch(
    "use_group_scoring", False, "Group scoring", "Members with fewer matching keys drop out."
)
CHARACTER_STRATEGY: Field[int] = _setting(
    "character_strategy", Kind.CHOICE, 1, "Tier order", "Whose entries reach the budget first.",
    choices=((1, "Character, then global"), (2, "Global, then character"), (0, "Sorted as one list")),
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
