"""A profile: the host, and the settings under which a chat is replayed."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import TypeVar

from studio.lore.field import Field, Kind
from studio.lore.record import JsonObject, Record

T = TypeVar("T")


class Host(StrEnum):
    SILLYTAVERN = "sillytavern"
    TERVA = "terva"

    @property
    def label(self) -> str:
        return {Host.SILLYTAVERN: "SillyTavern", Host.TERVA: "terva"}[self]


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
