"""A profile: the host, and the settings under which a chat is replayed."""

from dataclasses import dataclass, field
from typing import TypeVar

from studio.lore.field import Field
from studio.lore.record import JsonObject, Record

T = TypeVar("T")


DEFAULT_HOST = "sillytavern"


@dataclass(frozen=True, slots=True, kw_only=True)
class Profile(Record):
    name: str = "SillyTavern defaults"
    host: str = DEFAULT_HOST  # a name in the registry of hosts
    settings: JsonObject = field(default_factory=dict)  # by field name; absent ones have their default
    tokenizer: str = ""  # empty for the best one at hand
    context: int = 8192  # the prompt's size: the model's context less the reply's length
    budget: int | None = None  # tokens, in place of the percentage and its cap
    seed: int = 0
    trigger: str = "normal"  # the kind of generation

    def get(self, setting: Field[T]) -> T:
        return setting.read(self.settings)
