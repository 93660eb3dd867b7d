"""Every field of an entry, declared once. Forms, bulk edits and formats are built from these."""

from enum import IntEnum
from typing import Any

from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject


class Logic(IntEnum):
    AND_ANY = 0
    NOT_ALL = 1
    NOT_ANY = 2
    AND_ALL = 3


class Position(IntEnum):
    BEFORE_CHARACTER = 0
    AFTER_CHARACTER = 1
    BEFORE_NOTE = 2
    AFTER_NOTE = 3
    AT_DEPTH = 4
    BEFORE_EXAMPLES = 5
    AFTER_EXAMPLES = 6
    OUTLET = 7


MATCHING = "Matching"
PLACEMENT = "Placement"
TIMING = "Timing and chance"
RECURSION = "Recursion"
GROUPS = "Groups"
FILTERS = "Filters"
SOURCES = "Also scan"
OTHER = "Other"
SECTIONS = (MATCHING, PLACEMENT, TIMING, RECURSION, GROUPS, FILTERS, SOURCES, OTHER)

GENERATION_KINDS = tuple(
    (kind, kind.capitalize())
    for kind in ("normal", "continue", "impersonate", "swipe", "regenerate", "quiet")
)


def _camel(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.capitalize() for word in rest)


def _extension(
    name: str, kind: Kind, default: Any, section: str, label: str, help: str, **more: Any
) -> Field[Any]:
    """Declares a field that is camelCase in World Info, and snake_case among a card entry's extensions."""
    usual = {"missing": default, "world_info": _camel(name), "card": f"extensions.{name}"}
    return Field(name, kind, label, help, default, section=section, **(usual | more))


def _switch(name: str, section: str, label: str, help: str, **more: Any) -> Field[bool]:
    return _extension(name, Kind.SWITCH, False, section, label, help, **more)


def _override(name: str, section: str, label: str, help: str) -> Field[bool | None]:
    return _extension(name, Kind.OVERRIDE, None, section, label, help, none_label="As the profile says")


def _timer(name: str, label: str, help: str) -> Field[float | None]:
    return _extension(name, Kind.OPTIONAL_NUMBER, None, TIMING, label, help, none_label="Off")


def _source(name: str, label: str, what: str) -> Field[bool]:
    return _switch(name, SOURCES, label, f"Look for the keys in {what} too.")


TITLE: Field[str] = Field(
    "title",
    Kind.LINE,
    "Title",
    "Your name for the entry. The model never sees it.",
    "",
    "",
    "comment",
    "comment",
)
CONTENT: Field[str] = Field(
    "content", Kind.TEXT, "Text", "What the model reads when the entry fires.", "", "", "content", "content"
)
KEYS: Field[list[str]] = Field(
    "keys", Kind.KEYS, "Keys", "Any one of these in the chat fires the entry. /pattern/i is a regex.",
    [], [], "key", "keys",
)  # fmt: skip
CONSTANT: Field[bool] = Field(
    "constant",
    Kind.SWITCH,
    "Always on",
    "Fires on every turn, with no key.",
    False,
    False,
    "constant",
    "constant",
)
# Cards hold the opposite of this value.
DISABLED: Field[bool] = Field(
    "disabled", Kind.SWITCH, "Switched off", "Never fires.", False, False, "disable", "enabled"
)

SECONDARY_KEYS: Field[list[str]] = _extension(
    "secondary_keys", Kind.KEYS, [], MATCHING, "Secondary keys", "A further test, once a key has matched.",
    world_info="keysecondary", card="secondary_keys",
)  # fmt: skip
LOGIC: Field[int] = _extension(
    "logic", Kind.CHOICE, 0, MATCHING, "Secondary logic", "What must hold of the secondary keys.",
    world_info="selectiveLogic", card="extensions.selectiveLogic",
    choices=(
        (0, "AND ANY: one is present"), (3, "AND ALL: all are present"),
        (2, "NOT ANY: none is present"), (1, "NOT ALL: one is missing"),
    ),
)  # fmt: skip
SELECTIVE: Field[bool] = _extension(
    "selective", Kind.SWITCH, True, MATCHING, "Use secondary keys", "When off, they are ignored.",
    missing=False, card="selective",
)  # fmt: skip
SCAN_DEPTH: Field[float | None] = _extension(
    "scan_depth", Kind.OPTIONAL_NUMBER, None, MATCHING, "Scan depth", "How many recent messages to search.",
    limits=(0, 1000), none_label="As the profile says",
)  # fmt: skip
CASE_SENSITIVE = _override(
    "case_sensitive", MATCHING, "Match letter case", "Whether “Rose” differs from “rose”."
)
WHOLE_WORDS = _override("match_whole_words", MATCHING, "Whole words", "Whether “king” passes over “kings”.")

POSITION: Field[int | None] = _extension(
    "position", Kind.CHOICE, 0, PLACEMENT, "Position", "Where in the prompt the text goes.",
    missing=None, none_label="Not set: never inserted",
    choices=(
        (0, "Before the character"), (1, "After the character"),
        (5, "Before the examples"), (6, "After the examples"),
        (2, "Before the author’s note"), (3, "After the author’s note"),
        (4, "In the chat, at a depth"), (7, "In an outlet"),
    ),
)  # fmt: skip
ORDER: Field[float] = _extension(
    "order", Kind.NUMBER, 100, PLACEMENT, "Order", "Higher wins the budget, and prints later.",
    card="insertion_order", limits=(-1_000_000_000, 1_000_000_000),
)  # fmt: skip
DEPTH: Field[float] = _extension(
    "depth", Kind.NUMBER, 4, PLACEMENT, "Depth", "In the chat: messages back from the newest."
)
ROLE: Field[int] = _extension(
    "role", Kind.CHOICE, 0, PLACEMENT, "Role", "In the chat: who is said to speak it.",
    choices=((0, "System"), (1, "User"), (2, "Assistant")),
)  # fmt: skip
OUTLET_NAME: Field[str] = _extension(
    "outlet_name", Kind.LINE, "", PLACEMENT, "Outlet name", "In an outlet: the name in {{outlet::name}}."
)
IGNORE_BUDGET = _switch("ignore_budget", PLACEMENT, "Ignore the budget", "Never cut, though it still counts.")

STICKY = _timer("sticky", "Sticky", "Stays on for this many messages.")
COOLDOWN = _timer("cooldown", "Cooldown", "Then rests for this many messages.")
DELAY = _timer("delay", "Delay", "Waits until the chat has this many messages.")
PROBABILITY: Field[float | None] = _extension(
    "probability", Kind.NUMBER, 100, TIMING, "Chance", "Percent of its matches on which it fires.",
    missing=None, limits=(0, 100),
)  # fmt: skip
USE_PROBABILITY: Field[bool] = _extension(
    "use_probability", Kind.SWITCH, True, TIMING, "Roll for the chance", "When off, every match fires.",
    missing=False, card="extensions.useProbability",
)  # fmt: skip

EXCLUDE_RECURSION = _switch(
    "exclude_recursion", RECURSION, "Only from the chat", "Other entries cannot fire it."
)
PREVENT_RECURSION = _switch(
    "prevent_recursion", RECURSION, "Fires no others", "Its text is not searched for keys."
)
DELAY_UNTIL_RECURSION: Field[float] = _extension(
    "delay_until_recursion", Kind.LEVEL, 0, RECURSION, "Wait for recursion",
    "Fires only in recursion, from this level on.", limits=(0, 1000), none_label="Off",
)  # fmt: skip

GROUP: Field[str] = _extension(
    "group", Kind.LINE, "", GROUPS, "Group", "One entry of a group fires. Commas separate groups."
)
GROUP_WEIGHT: Field[float] = _extension(
    "group_weight", Kind.NUMBER, 100, GROUPS, "Weight", "Its share of the group’s draw."
)
GROUP_OVERRIDE = _switch("group_override", GROUPS, "Priority", "Wins its group by order, with no draw.")
GROUP_SCORING = _override(
    "use_group_scoring", GROUPS, "Scoring", "Members with fewer matching keys drop out."
)

TRIGGERS: Field[list[str]] = _extension(
    "triggers", Kind.CHOICES, [], FILTERS, "Kinds of generation", "Fires only for these; for all if none.",
    choices=GENERATION_KINDS,
)  # fmt: skip
CHARACTER_FILTER: Field[JsonObject | None] = _extension(
    "character_filter", Kind.CHARACTER_FILTER, None, FILTERS, "Characters",
    "Card file names, without their ending.", card=None,
)  # fmt: skip

MATCH_PERSONA = _source("match_persona_description", "Persona description", "the user’s persona")
MATCH_DESCRIPTION = _source("match_character_description", "Character description", "the card’s description")
MATCH_PERSONALITY = _source("match_character_personality", "Character personality", "the card’s personality")
MATCH_DEPTH_PROMPT = _source("match_character_depth_prompt", "Character’s note", "the card’s note")
MATCH_SCENARIO = _source("match_scenario", "Scenario", "the card’s scenario")
MATCH_CREATOR_NOTES = _source("match_creator_notes", "Creator’s notes", "the creator’s notes")

VECTORIZED = _switch("vectorized", OTHER, "Vector matching", "The host may also fire it by meaning.")
AUTOMATION_ID: Field[str] = _extension(
    "automation_id", Kind.LINE, "", OTHER, "Automation ID", "Runs the host’s quick reply of this ID."
)
ADD_MEMO = _switch(
    "add_memo", OTHER, "Show the title field", "Older hosts hide the title without it.", card=None
)

ENTRY_FIELDS: tuple[Field[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Field)
)
FIELD_BY_NAME = {field.name: field for field in ENTRY_FIELDS}

# Books have it too. It is no rule and no host knows it, so it is not among ENTRY_FIELDS.
NOTES: Field[str] = Field(
    "notes", Kind.TEXT, "Notes", "Only for you. Never exported, unless you ask for it.", "", "", ""
)
