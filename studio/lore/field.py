"""How a field of an entry or a profile is declared."""

from dataclasses import dataclass
from enum import Enum, auto
from typing import Generic, TypeVar

from studio.lore.record import JsonObject

T = TypeVar("T")


class Kind(Enum):
    LINE = auto()  # str
    TEXT = auto()  # str, many lines
    KEYS = auto()  # list[str]
    SWITCH = auto()  # bool
    OVERRIDE = auto()  # bool, or None to follow the profile
    NUMBER = auto()  # int or float
    OPTIONAL_NUMBER = auto()  # int or float, or None
    LEVEL = auto()  # int, or a bool that stands for 0 or 1
    CHOICE = auto()  # one value of `choices`
    CHOICES = auto()  # a list of values of `choices`
    CHARACTER_FILTER = auto()  # {"isExclude": bool, "names": [str], "tags": [str]}, or None
    DATA = auto()  # a list or a map, with an editor of its own


@dataclass(frozen=True, eq=False)
class Field(Generic[T]):
    name: str  # as stored in projects, so it never changes
    kind: Kind
    label: str
    help: str
    default: T  # what a new entry has
    missing: T  # what an absent or null value amounts to
    world_info: str  # SillyTavern's spelling
    card: str | None = None  # dotted path in a card's entry; None where cards have no place for it
    section: str = ""  # where a form shows it; empty for fields with a place of their own
    choices: tuple[tuple[int | str, str], ...] = ()  # value and label
    limits: tuple[int, int] = (0, 1_000_000)  # for editors; files may hold anything
    none_label: str = "Not set"
    known_as: str = ""  # what SillyTavern's screens call it, where that is not the label

    @property
    def full_help(self) -> str:
        return f"{self.help}\nIn SillyTavern: {self.known_as}" if self.known_as else self.help

    def read(self, values: JsonObject) -> T:
        value: T | None = values.get(self.name)
        return self.missing if value is None else value
