"""What a host must answer about the keys that its entries' texts hold, with no chat at all."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Iterator, Sequence
from typing import Any, NamedTuple


class Link(NamedTuple):
    """One entry's text can fire another."""

    source: str
    target: str
    key: str  # the first of the target's keys that matches, with macros expanded
    conditional: bool = False  # the target also needs secondary keys that this text does not hold


class Mention(NamedTuple):
    """Another entry's key in a text as it is written, in code points."""

    start: int
    end: int
    entry_id: str
    key: str
    obstacle: str = ""  # a sentence on why this does not fire that entry; empty if it does


class LinkTarget(NamedTuple):
    """An entry that recursion can fire. The keys are the host's own objects."""

    entry_id: str
    keys: Sequence[Any]
    secondary: tuple[Any, ...]
    logic: int | None
    is_indexed: bool = True  # whether each secondary key matches only in a text that is said to hold it


class LinkSource(NamedTuple):
    """An entry whose text can fire others."""

    entry_id: str
    keys: Collection[Any]  # the primary keys that match in it
    likely: Collection[Any]  # these include the indexed secondary keys that do
    holds: Callable[[Any], bool]  # whether a secondary key does


class LinkRules(ABC):
    """The books as one character's turns see them."""

    entry_ids: Sequence[str]  # of those that are switched on, and that the host loads
    recursive: bool

    @abstractmethod
    def links(self, entry_id: str | None = None) -> Iterator[Link]:
        """At most one from each entry to each other. With an id, only those from and to that entry."""

    @abstractmethod
    def sources(self) -> Iterator[LinkSource]:
        """With `targets`, the same as `links` in a form that does not list every pair."""

    @abstractmethod
    def targets(self) -> Iterator[LinkTarget]:
        """In the host's order."""

    @abstractmethod
    def idle_links(self) -> Iterator[Link]:
        """Where one entry's text holds another's key, but a rule or setting keeps it from firing."""

    @abstractmethod
    def mentions(self, entry_id: str, text: str) -> Iterator[Mention]:
        """`text` is that entry's, with its macros and decorators still in it."""

    @abstractmethod
    def catches(self, entry_id: str, phrase: str) -> bool:
        """Whether one of the entry's primary keys matches in the phrase, switched on or not."""


# Why a mention fires nothing.
RECURSION_IS_OFF = "Recursion is off, so no entry’s text fires another."
SOURCE_IS_OFF = "This entry never reaches the prompt, so its text fires nothing."
SOURCE_PREVENTS = "This entry’s text is set not to fire others."
TARGET_IS_CONSTANT = "That entry is always on, and needs no key."
TARGET_EXCLUDES = "That entry is set to fire from the chat only."
TARGET_IS_BARRED = "That entry’s rules keep it from firing here."
SECONDARY_FORBIDS = "That entry’s secondary keys rule it out."
