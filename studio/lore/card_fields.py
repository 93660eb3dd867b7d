"""Every field of a card, declared once. The card editor is built from these."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Generic, TypeVar, cast

from studio.lore import fields
from studio.lore.record import JsonObject

T = TypeVar("T")


@dataclass(frozen=True, eq=False)
class CardField(Generic[T]):
    path: str  # as the specifications spell it, with dots between levels
    label: str
    help: str
    default: T
    since: int  # the first version of the specification that has a place for it
    in_every_prompt: bool = False

    @property
    def key(self) -> str:
        """Returns its outermost name."""
        return self.path.partition(".")[0]

    def read(self, values: JsonObject) -> T:
        """Returns the value, or the default where the card has none of the right type."""
        value: Any = values
        for name in self.path.split("."):
            value = value.get(name) if isinstance(value, Mapping) else None
        if isinstance(self.default, int):
            return cast(T, _number(value, self.default))
        return value if isinstance(value, type(self.default)) else self.default

    def written(self, values: JsonObject, value: T) -> Any:
        """Returns what stands under `key` once this field has the value. Its neighbours are kept."""
        return _nested(values.get(self.key), self.path.split(".")[1:], value)


def _number(value: object, default: int) -> float:
    if isinstance(value, str) and value.isdecimal() and len(value) < 16:
        return int(value)
    return value if isinstance(value, int | float) and not isinstance(value, bool) else default


def _nested(holder: object, names: list[str], value: object) -> object:
    if not names:
        return value
    held = holder if isinstance(holder, Mapping) else {}
    return {**held, names[0]: _nested(held.get(names[0]), names[1:], value)}


def _text(path: str, label: str, help: str, since: int, *, always: bool = False) -> CardField[str]:
    return CardField(path, label, help, "", since, always)


def _list(path: str, label: str, help: str, since: int) -> CardField[list[Any]]:
    return CardField(path, label, help, [], since)


NAME = _text("name", "Name", "It replaces {{char}}.", 1)
DESCRIPTION = _text("description", "Description", "Who the character is. In every prompt.", 1, always=True)
PERSONALITY = _text("personality", "Personality", "A short summary. In every prompt.", 1, always=True)
SCENARIO = _text("scenario", "Scenario", "The situation. In every prompt.", 1, always=True)
EXAMPLES = _text(
    "mes_example", "Example chats", "Examples of how the character talks. Begin each with <START>.", 1
)

FIRST_GREETING = _text("first_mes", "First greeting", "The message that a new chat opens with.", 1)
ALTERNATE_GREETINGS = _list("alternate_greetings", "Alternate", "Offered as another way to open a chat.", 2)
GROUP_GREETINGS = _list("group_only_greetings", "Group only", "Offered only in a group chat.", 3)

SYSTEM_PROMPT = _text(
    "system_prompt", "System prompt", "Replaces the user’s own; {{original}} keeps it.", 2, always=True
)
POST_HISTORY = _text(
    "post_history_instructions", "After the chat", "The last instructions. {{original}} works here too.", 2,
    always=True,
)  # fmt: skip
NOTE = _text(
    "extensions.depth_prompt.prompt", "Character’s note", "SillyTavern puts it among the messages.", 2,
    always=True,
)  # fmt: skip
NOTE_DEPTH: CardField[float] = CardField(
    "extensions.depth_prompt.depth", "Depth", "Messages back from the newest.", 4, 2
)
NOTE_ROLE = CardField("extensions.depth_prompt.role", "Role", "Who the text is sent as.", "system", 2)
NOTE_ROLES = (("system", "System"), ("user", "User"), ("assistant", "Assistant"))
SCRIPTS = _list("extensions.regex_scripts", "Regex scripts", "SillyTavern runs them on the chat’s texts.", 2)

NICKNAME = _text("nickname", "Nickname", "In V3 hosts, {{char}} becomes this.", 3)
CREATOR = _text("creator", "Creator", "Who made the card.", 2)
VERSION = _text("character_version", "Version", "Your own numbering.", 2)
TAGS = _list("tags", "Tags", "For finding the card. The model never sees them.", 2)
CREATOR_NOTES = _text("creator_notes", "Creator’s notes", "For people; never in the prompt.", 2)
TRANSLATED_NOTES: CardField[dict[str, Any]] = CardField(
    "creator_notes_multilingual", "Creator’s notes", "For readers of this language.", {}, 3
)

NOTES = _text("extensions.lore_studio.notes", fields.NOTES.label, fields.NOTES.help, 1)

# The specification keeps these from the user's hands.
CREATED: CardField[float] = CardField("creation_date", "Created", "Set once, when a card is made.", 0, 3)
MODIFIED: CardField[float] = CardField(
    "modification_date", "Modified", "The date in the imported file.", 0, 3
)
SOURCE = _list("source", "Source", "Where the card has come from.", 3)
ASSETS = _list("assets", "Assets", "Pictures and other files. They are kept as they are.", 3)

CARD_FIELDS: tuple[CardField[Any], ...] = tuple(
    value for value in list(globals().values()) if isinstance(value, CardField)
)
PROMPT_FIELDS: tuple[CardField[str], ...] = tuple(each for each in CARD_FIELDS if each.in_every_prompt)
# What SillyTavern calls them, where that differs.
KNOWN_AS: dict[CardField[Any], str] = {
    PERSONALITY: "Personality summary",
    EXAMPLES: "Examples of dialogue",
    FIRST_GREETING: "First message",
    ALTERNATE_GREETINGS: "Alternate Greetings",
    SYSTEM_PROMPT: "Main Prompt",
    POST_HISTORY: "Post-History Instructions",
    CREATOR: "Created by",
    VERSION: "Character Version",
}


def undeclared(values: JsonObject) -> list[str]:
    """Returns the paths of what a card holds besides these fields."""
    known = {name for each in CARD_FIELDS for name in (each.key, each.path.rpartition(".")[0])}
    extensions = values.get("extensions")
    inner = [f"extensions.{name}" for name in extensions] if isinstance(extensions, Mapping) else []
    return [name for name in (*values, *inner) if name not in known]
