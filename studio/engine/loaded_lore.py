"""Books and entries as a host has loaded them, in the one shape that links, checks and explanations use."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from studio.common.english import shortened
from studio.engine.keys import KeyIndex, LoadedKey
from studio.lore.book import Lorebook
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.fields import ORDER, Logic
from studio.lore.record import JsonObject
from studio.lore.tiers import Tier


class Varying(NamedTuple):
    """What macros change in an entry from turn to turn."""

    keys: frozenset[str] = frozenset()  # primary and secondary, as loaded
    text: str | None = None  # if its text varies, the part that every turn has


FIXED = Varying()


class LoadedEntry:
    """An entry as a host reads it for one card's turns. A host's subclass adds what its scan needs."""

    entry: Entry
    lorebook: Lorebook
    tier: Tier
    features: Feature  # those of the host's that apply to this entry
    rank: int  # its place in `LoadedLore.entries`
    row: int  # its place in `Replay.rows`
    is_on: bool  # it is switched on, and the host loads it
    text: str  # with macros expanded, like the keys
    keys: Sequence[LoadedKey]
    case_sensitive: bool
    whole_words: bool
    secondary: Sequence[LoadedKey | None] = ()  # None for an empty one, which never matches
    logic: int | None = Logic.AND_ANY  # None for a value that the host does not know
    is_constant = False
    prevents_recursion = False
    excludes_recursion = False

    @property
    def name(self) -> str:
        """This is what the host calls the entry, and what JSON output lists."""
        return f"{self.lorebook.book.name}.{self.entry.uid}"

    @property
    def label(self) -> str:
        """This is what an explanation calls the entry."""
        return shortened(self.entry.label)

    @property
    def precedence(self) -> tuple[Field[Any], float]:
        """Returns the field that moves it in the budget, and its number there. A higher one goes first."""
        return ORDER, float(self.entry.get(ORDER))

    def key_problems(self) -> tuple[str, ...]:
        """Returns a sentence on each regex that was set aside."""
        return ()


class LoadedLore:
    """The books as one card's turns see them."""

    card: Card
    entries: Sequence[LoadedEntry]  # in the order in which the host meets them
    by_row: Mapping[int, LoadedEntry]  # filled in by a replay
    index: KeyIndex[Any]
    recursion_is_on: bool  # the setting
    most_passes: float = 0  # 0 where the profile sets no limit
    scans_names = False
    text_before = ""  # what precedes an entry's text in a scan, where a regex can see it

    @property
    def is_recursive(self) -> bool:
        """Tells whether any entry's text is ever scanned."""
        return self.recursion_is_on

    @property
    def book_values(self) -> JsonObject:
        """A book with these values is matched as these books are."""
        return {}

    def varying(self, item: Any) -> Varying:
        return FIXED

    def why_text_is_unscanned(self, item: LoadedEntry) -> str:
        """Returns a sentence if a rule of this host's own keeps a loaded entry from firing others."""
        return ""

    def is_barred(self, item: LoadedEntry) -> bool:
        """Tells whether a loaded entry can fire on none of this card's turns."""
        return False

    def depth_for(self, item: Any) -> float:
        """Returns how many of the newest messages are searched for an entry's keys."""
        raise NotImplementedError

    def holds(self, text: str, key: LoadedKey, before: str) -> bool:
        """Tells whether a key matches in one piece of a scan text, given what precedes it."""
        if key.is_indexed and key not in self.index.hits(text):
            return False
        return key.is_settled_by_index or key.is_in(before + text)


def logic_holds(logic: int | None, matches: list[bool]) -> bool:
    match logic:
        case Logic.AND_ANY:
            return any(matches)
        case Logic.NOT_ALL:
            return not all(matches)
        case Logic.NOT_ANY:
            return not any(matches)
        case Logic.AND_ALL:
            return all(matches)
    return False
