"""What the rest of the program can ask of a host: an application that puts lore into a prompt."""

from collections.abc import Sequence
from types import ModuleType
from typing import Any, NamedTuple, Protocol

from studio.engine.loaded_lore import LoadedLore
from studio.engine.replay import Replay
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.runtime import Runtime
from studio.engine.scenario import ScenarioBook
from studio.lore.book import Book
from studio.lore.card import Card
from studio.lore.features import Feature
from studio.lore.field import Field
from studio.lore.record import JsonObject, Record
from studio.lore.tiers import Tier
from studio.tokens.tokenizer import Tokenizer


class BookSettings(NamedTuple):
    book: Book
    status: str  # what the host makes of its settings, in a word or two
    fields: Sequence[Field[Any]]
    has_file: bool | None  # None for a book that cannot have one


class SettingsInForce(NamedTuple):
    source: str  # a sentence on where they come from
    summary: str
    books: Sequence[BookSettings]
    governing_id: str | None


class SettingsFile(Protocol):
    """A file beside a book, from which a host takes its settings. They are among the book's values."""

    name: str
    help: str
    fields: Sequence[Field[Any]]
    marker: str  # the value that says that a book has the file, even an empty one

    def governing(self, request: ReplayRequest) -> Sequence[BoundBook]:
        """Returns the books whose file could govern other books, in the order in which they win."""

    def in_force(self, request: ReplayRequest) -> SettingsInForce: ...


class Host(Protocol):
    name: str  # stored in profiles, and taken by --host
    label: str
    features: Feature
    tiers: Sequence[Tier]  # its own; it must also find a place for books in the others
    checks: ModuleType  # holds the checks that only this host has
    settings: Sequence[Field[Any]]  # kept in the profile, under names that no other host uses
    budget_help: str  # says what a profile's fixed budget replaces
    budget_settings: Sequence[Field[Any]]  # those of the profile or the settings file that make the budget
    over_budget_note: str  # ends a sentence on how a turn can use more than its budget
    more_settings: Sequence[Field[Any]] = ()  # the same, for what surrounds the scan; each has a section
    macro_names: Sequence[str] = ()  # spelled as they are typed
    options: Sequence[str] = ()  # which of a profile's context, seed and trigger it uses
    depth_setting: Field[Any] | None = None  # the profile's scan depth, which outranks any book's
    trust_setting: Field[bool] | None = None  # the setting that --untrusted switches off
    settings_file: SettingsFile | None = None
    fixed_tokenizer: str = ""  # what it counts with, whatever the profile's tokenizer

    def source_data(self, record: Record, *, is_in_card: bool) -> JsonObject:
        """Returns what it needs of a record's `carried`. The rest never reaches the engine.

        What stands under the host's name goes into saved scenarios, so it must hold nothing private.
        """

    def read_scenario(
        self, request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
    ) -> ReplayRequest:
        """Adds a scenario's books that have a `format`, and its `settings`, which are under the host's names.

        It raises `Refused` where the host would reject a file, and `FormatError` for a faulty scenario.
        """
        for book in books:
            request = book.imported(request)
        return request

    def load(self, request: ReplayRequest, card: Card, runtime: Runtime) -> LoadedLore:
        """Reads the books for one card's turns. The messages play no part."""

    def replay(self, request: ReplayRequest, tokenizer: Tokenizer, runtime: Runtime) -> Replay: ...

    def budget(self, request: ReplayRequest) -> int | None:
        """Returns how many tokens of lore a turn may have, or None for no limit."""

    def try_script(
        self, script: JsonObject, text: str, request: ReplayRequest, runtime: Runtime
    ) -> tuple[str, str]:
        """Returns what a regex script makes of a text, and a sentence if something is wrong with it."""
        return text, f"{self.label} runs no regex scripts."

    def knows_macro(self, name: str) -> bool:
        """The name is in lower case, and is `//` for a comment."""

    def nearest_macro(self, name: str) -> str:
        """Returns the macro that an unknown name was probably meant to be, or an empty text."""
        return ""
