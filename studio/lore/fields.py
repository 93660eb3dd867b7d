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


def _override(name: str, section: str, label: str, help: str, **more: Any) -> Field[bool | None]:
    return _extension(name, Kind.OVERRIDE, None, section, label, help, none_label="As in the profile", **more)


def _timer(name: str, label: str, help: str) -> Field[float | None]:
    return _extension(name, Kind.OPTIONAL_NUMBER, None, TIMING, label, help, none_label="Off")


def _source(name: str, label: str) -> Field[bool]:
    return _switch(name, SOURCES, label, "This text is also searched for the keys.")


TITLE: Field[str] = Field(
    "title",
    Kind.LINE,
    "Title",
    "Your name for the entry. The model never sees it.",
    "",
    "",
    "comment",
    "comment",
    known_as="Title/Memo",
)
CONTENT: Field[str] = Field(
    "content",
    Kind.TEXT,
    "Text",
    "What the model reads when the entry fires.",
    "",
    "",
    "content",
    "content",
    known_as="Content",
)
KEYS: Field[list[str]] = Field(
    "keys", Kind.KEYS, "Keys", "The entry fires if the chat has one of these. /pattern/i is a regex.",
    [], [], "key", "keys", known_as="Primary Keywords",
)  # fmt: skip
CONSTANT: Field[bool] = Field(
    "constant",
    Kind.SWITCH,
    "Constant",
    "Fires on every turn. It needs no key.",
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
    "secondary_keys", Kind.KEYS, [], MATCHING, "Secondary keys", "Checked after a key has matched.",
    world_info="keysecondary", card="secondary_keys", known_as="Optional Filter",
)  # fmt: skip
LOGIC: Field[int] = _extension(
    "logic", Kind.CHOICE, 0, MATCHING, "Secondary logic", "Which secondary keys the chat must have.",
    world_info="selectiveLogic", card="extensions.selectiveLogic",
    choices=(
        (0, "AND ANY: one is present"), (3, "AND ALL: all are present"),
        (2, "NOT ANY: none is present"), (1, "NOT ALL: one is missing"),
    ), known_as="Logic",
)  # fmt: skip
SELECTIVE: Field[bool] = _extension(
    "selective", Kind.SWITCH, True, MATCHING, "Use secondary keys", "When off, they are ignored.",
    missing=False, card="selective", known_as="Selective",
)  # fmt: skip
SCAN_DEPTH: Field[float | None] = _extension(
    "scan_depth", Kind.OPTIONAL_NUMBER, None, MATCHING, "Scan depth", "How many recent messages to search.",
    limits=(0, 1000), none_label="As in the profile",
)  # fmt: skip
CASE_SENSITIVE = _override(
    "case_sensitive",
    MATCHING,
    "Match letter case",
    "If yes, the key “Rose” ignores “rose”.",
    known_as="Case-Sensitive",
)
WHOLE_WORDS = _override(
    "match_whole_words",
    MATCHING,
    "Whole words",
    "If yes, the key “king” ignores “kings”.",
    known_as="Match Whole Words",
)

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
    "order", Kind.NUMBER, 100, PLACEMENT, "Order",
    "A higher number gets the budget first, and goes lower in the prompt.",
    card="insertion_order", limits=(-1_000_000_000, 1_000_000_000),
)  # fmt: skip
DEPTH: Field[float] = _extension(
    "depth", Kind.NUMBER, 4, PLACEMENT, "Depth", "How many messages come after the text."
)
ROLE: Field[int] = _extension(
    "role", Kind.CHOICE, 0, PLACEMENT, "Role", "Who the text is sent as.",
    choices=((0, "System"), (1, "User"), (2, "Assistant")),
)  # fmt: skip
OUTLET_NAME: Field[str] = _extension(
    "outlet_name", Kind.LINE, "", PLACEMENT, "Outlet name", "The name in {{outlet::name}}."
)
IGNORE_BUDGET = _switch(
    "ignore_budget", PLACEMENT, "Ignore the budget", "The budget never cuts it. Its tokens still count."
)

STICKY = _timer("sticky", "Sticky", "Stays on for this many messages.")
COOLDOWN = _timer("cooldown", "Cooldown", "Cannot fire again for this many messages.")
DELAY = _timer("delay", "Delay", "Waits until the chat has this many messages.")
PROBABILITY: Field[float | None] = _extension(
    "probability", Kind.NUMBER, 100, TIMING, "Chance", "How often a match fires it, in percent.",
    missing=None, limits=(0, 100), known_as="Trigger %",
)  # fmt: skip
USE_PROBABILITY: Field[bool] = _extension(
    "use_probability", Kind.SWITCH, True, TIMING, "Use the chance", "When off, every match fires.",
    missing=False, card="extensions.useProbability", known_as="Use Probability",
)  # fmt: skip

EXCLUDE_RECURSION = _switch(
    "exclude_recursion",
    RECURSION,
    "Only from the chat",
    "Other entries cannot fire it.",
    known_as="Non-recursable",
)
PREVENT_RECURSION = _switch(
    "prevent_recursion",
    RECURSION,
    "Fires no others",
    "Its text is not searched for keys.",
    known_as="Prevent further recursion",
)
DELAY_UNTIL_RECURSION: Field[float] = _extension(
    "delay_until_recursion", Kind.LEVEL, 0, RECURSION, "Wait for recursion",
    "Only other entries can fire it, from this level on.", limits=(0, 1000), none_label="Off",
    known_as="Delay until recursion, Recursion Level",
)  # fmt: skip

GROUP: Field[str] = _extension(
    "group",
    Kind.LINE,
    "",
    GROUPS,
    "Group",
    "Only one entry of a group fires. Put commas between groups.",
    known_as="Inclusion Group",
)
GROUP_WEIGHT: Field[float] = _extension(
    "group_weight",
    Kind.NUMBER,
    100,
    GROUPS,
    "Weight",
    "A higher weight is picked more often.",
    known_as="Group Weight",
)
GROUP_OVERRIDE = _switch(
    "group_override",
    GROUPS,
    "Priority",
    "Wins its group. If several have this, the highest order wins.",
    known_as="Prioritize",
)
GROUP_SCORING = _override(
    "use_group_scoring",
    GROUPS,
    "Scoring",
    "Only the entries with the most matching keys can win.",
    known_as="Group Scoring",
)

TRIGGERS: Field[list[str]] = _extension(
    "triggers", Kind.CHOICES, [], FILTERS, "Kinds of generation",
    "Fires only for the ticked kinds. No tick means all kinds.",
    choices=GENERATION_KINDS, known_as="Filter to Generation Triggers",
)  # fmt: skip
CHARACTER_FILTER: Field[JsonObject | None] = _extension(
    "character_filter", Kind.CHARACTER_FILTER, None, FILTERS, "Characters",
    "The cards’ file names, without “.png”.", card=None, known_as="Filter to Characters or Tags",
)  # fmt: skip

MATCH_PERSONA = _source("match_persona_description", "Persona description")
MATCH_DESCRIPTION = _source("match_character_description", "Character description")
MATCH_PERSONALITY = _source("match_character_personality", "Character personality")
MATCH_DEPTH_PROMPT = _source("match_character_depth_prompt", "Character’s note")
MATCH_SCENARIO = _source("match_scenario", "Scenario")
MATCH_CREATOR_NOTES = _source("match_creator_notes", "Creator’s notes")

VECTORIZED = _switch(
    "vectorized",
    OTHER,
    "Vector matching",
    "It can also fire when the chat has a similar meaning.",
    known_as="Vectorized",
)
AUTOMATION_ID: Field[str] = _extension(
    "automation_id", Kind.LINE, "", OTHER, "Automation ID", "Runs the Quick Reply that has this ID."
)
ADD_MEMO = _switch(
    "add_memo",
    OTHER,
    "Show the title field",
    "When off, old versions of SillyTavern hide the title.",
    card=None,
    known_as="Add Memo",
)

ENTRY_FIELDS: tuple[Field[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Field)
)
FIELD_BY_NAME = {field.name: field for field in ENTRY_FIELDS}

# Books have it too. It is no rule and no host knows it, so it is not among ENTRY_FIELDS.
NOTES: Field[str] = Field("notes", Kind.TEXT, "Notes", "Only for you. Exported only if you ask.", "", "", "")
# Nor is this: SillyTavern has no such field, so a file gets it only from an entry that has one.
PRIORITY: Field[float | None] = Field(
    "priority", Kind.OPTIONAL_NUMBER, "Budget priority",
    "In Agnai, a higher number gets the budget first, whatever the order.",
    None, None, "", section=PLACEMENT, limits=ORDER.limits, none_label="Same as the order",
)  # fmt: skip
