"""SillyTavern's settings for what surrounds the scan, with the defaults of a fresh install.

A field's `world_info` is its dotted path in settings.json. A profile keeps these and nothing else of that
file, which also holds passwords.
"""

from typing import Any

from studio.lore import fields
from studio.lore.field import Field, Kind

MODEL_SECTION, NOTE_SECTION, CHAT_SECTION = "Model", "Author’s note", "Messages"
GROUP_SECTION, VECTOR_SECTION, PROMPT_SECTION = "Groups", "Vectors", "Chat-completion prompt"
SCRIPT_SECTION, VARIABLE_SECTION = "Regex scripts", "Variables"
OWN_TEXT = "SillyTavern’s own text"
_PREFIXES = {"ext": "extension_settings", "oai": "oai_settings", "pu": "power_user"}
_KINDS = {bool: Kind.SWITCH, int: Kind.NUMBER, float: Kind.NUMBER, str: Kind.LINE}


def _field(
    section: str, name: str, path: str, default: Any, label: str, help: str, **more: Any
) -> Field[Any]:
    kind = more.pop("kind", Kind.CHOICE if "choices" in more else _KINDS.get(type(default), Kind.DATA))
    top, dot, rest = path.partition(".")
    path = f"{_PREFIXES.get(top, top)}{dot}{rest}"
    return Field(name, kind, label, help, default, default, path, section=section, **more)


def _own_prompt(name: str, label: str, help: str) -> Field[str | None]:
    """SillyTavern's own wording is not ours to ship, so None stands for it."""
    return _field(PROMPT_SECTION, name, f"oai.{name}", None, label, help, kind=Kind.TEXT, none_label=OWN_TEXT)


# fmt: off
CHAT_COMPLETION, TEXT_COMPLETION = "chat", "text"
API: Field[str] = _field(
    MODEL_SECTION, "api", "", "", "API", "Automatic means chat completion with an OpenAI tokenizer.",
    choices=(
        ("", "Automatic"), (CHAT_COMPLETION, "Chat completion"), (TEXT_COMPLETION, "Text completion")
    ),
)
MODEL: Field[str] = _field(MODEL_SECTION, "model", "", "", "Model", "The text of {{model}}.")
REPLY_LENGTH: Field[float] = _field(
    MODEL_SECTION, "reply_length", "", 300, "Reply length", "In tokens. It is not in the prompt size.",
    known_as="Max Response Length",
)
CLOCK: Field[str] = _field(
    MODEL_SECTION, "clock", "", "", "Clock",
    "For {{time}} and {{date}}, such as 2025-03-14 15:09. If empty, each reply’s own time is used.",
)
PREVIEWS: Field[bool] = _field(
    MODEL_SECTION, "previews", "", False, "Run previews",
    "With chat completion, SillyTavern also scans after each reply, and macros then change variables.",
)

NOTE: Field[str] = _field(
    NOTE_SECTION, "note", "ext.note.default", "", "Default note", "For a chat with no note of its own.",
    kind=Kind.TEXT, known_as="Default Author’s Note",
)
NOTE_IS_SCANNED: Field[bool] = _field(
    NOTE_SECTION, "note_is_scanned", "ext.note.allowWIScan", False, "Include in World Info scanning",
    "This note and the character’s note are also searched for keys.",
)
NOTE_INTERVAL: Field[float] = _field(
    NOTE_SECTION, "note_interval", "ext.note.defaultInterval", 1, "Insertion frequency",
    "The note is added once in this many user messages. 0 means never.",
)
NOTE_POSITION: Field[int] = _field(
    NOTE_SECTION, "note_position", "ext.note.defaultPosition", 1, "Position", "Where the note goes.",
    choices=((1, "In the chat, at a depth"), (2, "Before the main prompt"), (0, "After the main prompt")),
)
NOTE_DEPTH: Field[float] = _field(
    NOTE_SECTION, "note_depth", "ext.note.defaultDepth", 4, "Depth", "How many messages follow it."
)
NOTE_ROLE: Field[int] = _field(
    NOTE_SECTION, "note_role", "ext.note.defaultRole", 0, "Role", "Who the text is sent as.",
    choices=fields.ROLE.choices,
)
# Each is {"name": a card's file without its ending, "prompt", "useChara", "position"}. The position is 0 to
# replace the note, 1 to go before it and 2 to go after it.
CHARACTER_NOTES: Field[list[Any]] = _field(
    NOTE_SECTION, "character_notes", "ext.note.chara", [], "Characters’ own notes",
    "One replaces the note, or goes before or after it, when that character replies.",
    known_as="Character Author’s Note",
)

SUMMARIES_ON: Field[bool] = _field(
    CHAT_SECTION, "summaries_on", "", True, "Use summaries", "Off if the Summarize extension is switched off."
)
SUMMARY_IS_SCANNED: Field[bool] = _field(
    CHAT_SECTION, "summary_is_scanned", "ext.memory.scan", False, "Scan the summary",
    "The chat’s summary is also searched for keys.", known_as="Include in World Info Scanning",
)
SUMMARY_TEMPLATE: Field[str] = _field(
    CHAT_SECTION, "summary_template", "ext.memory.template", "[Summary: {{summary}}]", "Summary template",
    "The text around the summary.", kind=Kind.TEXT, known_as="Injection Template",
)
SUMMARY_POSITION: Field[int] = _field(
    CHAT_SECTION, "summary_position", "ext.memory.position", 0, "Summary position", "Where the summary goes.",
    choices=(*NOTE_POSITION.choices, (-1, "Not inserted")), known_as="Injection Position",
)
SUMMARY_DEPTH: Field[float] = _field(
    CHAT_SECTION, "summary_depth", "ext.memory.depth", 2, "Summary depth", "How many messages follow it."
)
SUMMARY_ROLE: Field[int] = _field(
    CHAT_SECTION, "summary_role", "ext.memory.role", 0, "Summary role", "Who the text is sent as.",
    choices=fields.ROLE.choices,
)
PERSONA_POSITION: Field[int] = _field(
    CHAT_SECTION, "persona_position", "pu.persona_description_position", 0, "Persona position",
    "At a depth, the persona’s description is scanned too.",
    choices=(
        (0, "In the prompt"), (2, "Top of the note"), (3, "Bottom of the note"),
        (4, "In the chat, at a depth"), (9, "Not inserted"),
    ),
)
PERSONA_DEPTH: Field[float] = _field(
    CHAT_SECTION, "persona_depth", "pu.persona_description_depth", 2, "Persona depth",
    "How many messages follow it.",
)
PERSONA_ROLE: Field[int] = _field(
    CHAT_SECTION, "persona_role", "pu.persona_description_role", 0, "Persona role",
    "Who the text is sent as.", choices=fields.ROLE.choices,
)
ADDS_REASONING: Field[bool] = _field(
    CHAT_SECTION, "adds_reasoning", "pu.reasoning.add_to_prompts", False, "Add reasoning to prompts",
    "The model’s earlier reasoning is sent and scanned.",
)
MOST_REASONINGS: Field[float] = _field(
    CHAT_SECTION, "most_reasonings", "pu.reasoning.max_additions", 1, "Reasoning blocks",
    "How many of the newest are added.", known_as="Max Additions",
)
PARSES_REASONING: Field[bool] = _field(
    CHAT_SECTION, "parses_reasoning", "pu.reasoning.auto_parse", False, "Auto-parse reasoning",
    "A block at the start of a new reply is taken out of its text.",
)
REASONING_PREFIX: Field[str] = _field(
    CHAT_SECTION, "reasoning_prefix", "pu.reasoning.prefix", "<think>", "Reasoning prefix",
    "The text that starts a block.", kind=Kind.TEXT,
)
REASONING_SUFFIX: Field[str] = _field(
    CHAT_SECTION, "reasoning_suffix", "pu.reasoning.suffix", "</think>", "Reasoning suffix",
    "The text that ends a block.", kind=Kind.TEXT,
)
REASONING_SEPARATOR: Field[str] = _field(
    CHAT_SECTION, "reasoning_separator", "pu.reasoning.separator", "\n", "Reasoning separator",
    "The text between a block and its message. The default is a line break.", kind=Kind.TEXT,
)
QUIET_PROMPT: Field[str] = _field(
    CHAT_SECTION, "quiet_prompt", "", "", "Quiet prompt", "The text of a quiet generation. It is scanned.",
    kind=Kind.TEXT,
)
REPLAYS_SWIPES: Field[bool] = _field(
    CHAT_SECTION, "replays_swipes", "", False, "Replay saved swipes",
    "Each saved swipe of a reply gets its own turn.",
)

# A chat from a group in SillyTavern has its own values for these four.
GROUP_MODE: Field[int] = _field(
    GROUP_SECTION, "generation_mode", "", 0, "Group generation mode", "Whose cards go into the prompt.",
    choices=((0, "Swap cards"), (1, "Join cards, without muted"), (2, "Join cards, with muted")),
    known_as="Group generation handling mode",
)
JOIN_PREFIX: Field[str] = _field(
    GROUP_SECTION, "generation_mode_join_prefix", "", "", "Join prefix",
    "Before each member’s text. <FIELDNAME> is the field’s name.", kind=Kind.TEXT,
)
JOIN_SUFFIX: Field[str] = _field(
    GROUP_SECTION, "generation_mode_join_suffix", "", "", "Join suffix", "After each member’s text.",
    kind=Kind.TEXT,
)
MUTED: Field[list[str]] = _field(
    GROUP_SECTION, "disabled_members", "", [], "Muted members",
    "“Join cards, without muted” ignores their cards.", kind=Kind.KEYS,
)
# From a card's file name, with its ending, to tag ids.
TAG_MAP: Field[dict[str, Any]] = _field(
    GROUP_SECTION, "tag_map", "tag_map", {}, "Characters’ tags",
    "Character filters use these tags, and ignore the tags inside a card.",
)
# Each is {"id", "name"}.
TAGS: Field[list[Any]] = _field(GROUP_SECTION, "tags", "tags", [], "Tags", "The name of each tag.")

VECTORS_ON: Field[bool] = _field(
    VECTOR_SECTION, "vectors_on", "ext.vectors.enabled_world_info", False, "Enable for World Info",
    "Vectorized entries also fire when they are similar to the newest messages.",
)
VECTORS_FOR_ALL: Field[bool] = _field(
    VECTOR_SECTION, "vectors_for_all", "ext.vectors.enabled_for_all", False, "Enabled for all entries",
    "Entries that are not vectorized can match too.",
)
VECTOR_QUERY: Field[float] = _field(
    VECTOR_SECTION, "vector_query", "ext.vectors.query", 2, "Query messages",
    "How many of the newest messages are compared.",
)
VECTOR_MOST: Field[float] = _field(
    VECTOR_SECTION, "vector_most", "ext.vectors.max_entries", 5, "Max entries", "How many can match at once."
)
VECTOR_THRESHOLD: Field[float] = _field(
    VECTOR_SECTION, "vector_threshold", "ext.vectors.score_threshold", 0.25, "Score threshold",
    "How similar an entry must be, from 0 to 1.", limits=(0, 1),
)

# Each is {"identifier", "name", "role", "content", …}. None stands for SillyTavern's own.
PROMPTS: Field[list[Any] | None] = _field(
    PROMPT_SECTION, "prompts", "oai.prompts", None, "Prompts", "The preset’s texts."
)
# Each is {"identifier", "enabled"}. None stands for a fresh install's order.
PROMPT_ORDER: Field[list[Any] | None] = _field(
    PROMPT_SECTION, "prompt_order", "", None, "Prompt order", "What is sent, and in which order."
)
LORE_FORMAT: Field[str] = _field(
    PROMPT_SECTION, "wi_format", "oai.wi_format", "{0}", "World Info format", "The entries replace {0}.",
    kind=Kind.TEXT,
)
SCENARIO_FORMAT: Field[str] = _field(
    PROMPT_SECTION, "scenario_format", "oai.scenario_format", "{{scenario}}", "Scenario format",
    "The text around the card’s scenario.", kind=Kind.TEXT,
)
PERSONALITY_FORMAT: Field[str] = _field(
    PROMPT_SECTION, "personality_format", "oai.personality_format", "{{personality}}", "Personality format",
    "The text around the card’s personality.", kind=Kind.TEXT,
)
NEW_CHAT = _own_prompt("new_chat_prompt", "New chat", "Before the first message.")
NEW_GROUP_CHAT = _own_prompt("new_group_chat_prompt", "New group chat", "Before a group’s first message.")
NEW_EXAMPLE = _own_prompt("new_example_chat_prompt", "New example chat", "Before each example.")
GROUP_NUDGE = _own_prompt("group_nudge_prompt", "Group nudge", "After a group’s newest message.")
CONTINUE_NUDGE = _own_prompt("continue_nudge_prompt", "Continue nudge", "After a message to be continued.")
IMPERSONATION = _own_prompt("impersonation_prompt", "Impersonation prompt", "For writing as the user.")
NAMES: Field[int] = _field(
    PROMPT_SECTION, "names_behavior", "oai.names_behavior", 0, "Character names", "How the speaker is sent.",
    choices=((0, "In groups"), (-1, "Never"), (1, "As the message’s name"), (2, "In every message’s text")),
    known_as="Character Names Behavior",
)
SQUASHES: Field[bool] = _field(
    PROMPT_SECTION, "squash_system_messages", "oai.squash_system_messages", False, "Squash system messages",
    "System messages in a row are joined into one.",
)
CONTINUE_PREFILL: Field[bool] = _field(
    PROMPT_SECTION, "continue_prefill", "oai.continue_prefill", False, "Continue prefill",
    "The message to continue is sent last, without the continue nudge.",
)
PINS_EXAMPLES: Field[bool] = _field(
    PROMPT_SECTION, "pin_examples", "pu.pin_examples", False, "Always include examples",
    "Old messages are removed before the examples are.",
)
STRIPS_EXAMPLES: Field[bool] = _field(
    PROMPT_SECTION, "strip_examples", "pu.strip_examples", False, "Never include examples",
    "Entries before and after the examples are lost too.",
)
PREFERS_CARD_PROMPT: Field[bool] = _field(
    PROMPT_SECTION, "prefers_card_prompt", "pu.prefer_character_prompt", True, "Prefer the card’s prompt",
    "Its system prompt replaces the main prompt.", known_as="Prefer Char. Prompt",
)
PREFERS_CARD_INSTRUCTIONS: Field[bool] = _field(
    PROMPT_SECTION, "prefers_card_instructions", "pu.prefer_character_jailbreak", True,
    "Prefer the card’s instructions", "They replace the preset’s post-history instructions.",
    known_as="Prefer Char. Instructions",
)

# A script is {"scriptName", "findRegex", "replaceString", "trimStrings", "placement", "disabled",
# "markdownOnly", "promptOnly", "substituteRegex", "minDepth", "maxDepth"}.
SCRIPTS: Field[list[Any]] = _field(
    SCRIPT_SECTION, "regex_scripts", "ext.regex", [], "Global scripts", "They run first."
)
PRESET_SCRIPTS: Field[list[Any]] = _field(
    SCRIPT_SECTION, "preset_regex_scripts", "", [], "The preset’s scripts", "They run before the card’s."
)
# None allows every card, as someone who has not linked an install would expect.
SCRIPTED_CARDS: Field[list[str] | None] = _field(
    SCRIPT_SECTION, "scripted_cards", "ext.character_allowed_regex", None, "Cards whose scripts may run",
    "A card’s scripts are edited in Write, on its Scripts tab.",
)
SCRIPTS_ON: Field[bool] = _field(
    SCRIPT_SECTION, "scripts_on", "", True, "Run regex scripts", "Off if the extension is switched off."
)

GLOBAL_VARIABLES: Field[dict[str, Any]] = _field(
    VARIABLE_SECTION, "global_variables", "ext.variables.global", {}, "Global variables",
    "Their values before the first turn.",
)
CHAT_VARIABLES: Field[dict[str, Any]] = _field(
    VARIABLE_SECTION, "chat_variables", "", {}, "Chat variables",
    "Their values before the first turn. They replace those in the chat’s file.",
)
# fmt: on

GENERATION_SETTINGS: tuple[Field[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, Field)
)
