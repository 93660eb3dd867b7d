"""A profile: the host, and the settings under which a chat is replayed."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, TypeVar

from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject, Record

T = TypeVar("T")


class Host(StrEnum):
    SILLYTAVERN = "sillytavern"
    TERVA = "terva"

    @property
    def label(self) -> str:
        return {Host.SILLYTAVERN: "SillyTavern", Host.TERVA: "terva"}[self]


def _setting(name: str, kind: Kind, default: Any, label: str, help: str, **more: Any) -> Field[Any]:
    """Defaults are those of a fresh SillyTavern."""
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

SILLYTAVERN_SETTINGS: tuple[Field[Any], ...] = (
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

# terva's other settings are in a book's lore.json.
TRUSTED: Field[bool] = Field(
    "terva_trusted", Kind.SWITCH, "Trusted workspace", "terva loads project lore only after “terva trust”.",
    True, True, world_info="",
)  # fmt: skip


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile(Record):
    name: str = "SillyTavern defaults"
    host: Host = Host.SILLYTAVERN
    settings: JsonObject = field(default_factory=dict)  # by field name; absent ones have their default
    tokenizer: str = ""  # empty for the best one at hand
    context: int = 8192  # the prompt's size: the model's context less the reply's length
    budget: int | None = None  # tokens, in place of the percentage and its cap
    seed: int = 0
    trigger: str = "normal"  # the kind of generation

    def get(self, setting: Field[T]) -> T:
        return setting.read(self.settings)

    @property
    def wanted_tokenizer(self) -> str:
        """Names the tokenizer, or is empty for the best one available. terva needs no vocabulary."""
        return self.tokenizer or ("terva-estimate" if self.host is Host.TERVA else "")
