"""A profile's own attributes, declared as fields so that forms and the palette can offer them."""

from typing import Any

from studio.hosts.registry import HOSTS
from studio.lore.field import Field, Kind
from studio.lore.fields import GENERATION_KINDS
from studio.lore.profile import Profile


def _attribute(name: str, kind: Kind, label: str, help: str, **more: Any) -> Field[Any]:
    default = getattr(Profile(), name)
    return Field(name, kind, label, help, default, default, world_info="", **more)


NAME = _attribute("name", Kind.LINE, "Name", "What this profile is called.")
HOST = _attribute(
    "host",
    Kind.CHOICE,
    "Host",
    "The application whose rules the replay follows.",
    choices=tuple((name, host.label) for name, host in HOSTS.items()),
)
TOKENIZER = _attribute("tokenizer", Kind.DATA, "Tokenizer", "It counts the tokens, and is downloaded once.")
PROMPT_SIZE = _attribute(
    "context",
    Kind.NUMBER,
    "Prompt size",
    "How many tokens the whole prompt may have.",
    limits=(1, 10_000_000),
    known_as="Context Size minus Max Response Length",
)
FIXED_BUDGET = _attribute("budget", Kind.OPTIONAL_NUMBER, "Fixed budget", "Tokens of lore.", none_label="Off")
SEED = _attribute("seed", Kind.NUMBER, "Seed", "Another seed gives other random results.")
TRIGGER = _attribute(
    "trigger",
    Kind.CHOICE,
    "Kind of generation",
    "Entries can be limited to some kinds.",
    choices=GENERATION_KINDS,
)
