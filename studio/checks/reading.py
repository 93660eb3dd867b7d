"""Books and entries as their host reads them, in one shape for both hosts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import Any

from studio.checks.lore.circles import ByCircle
from studio.checks.lore.runaway import Provoker, Verdict
from studio.checks.problem import Fix, Problem
from studio.checks.request import BookScope, CheckRequest
from studio.checks.rules import Rule
from studio.common.english import quoted
from studio.engine.javascript.values import trim
from studio.engine.request import BoundBook
from studio.engine.runtime import Runtime
from studio.formats.terva import entry as terva_reading
from studio.hosts.sillytavern.generation.macros import Macros
from studio.hosts.sillytavern.scan.entries import ACTIVATE, split_decorators
from studio.hosts.sillytavern.scan.index import KeyIndex
from studio.hosts.sillytavern.scan.keys import Haystack, RegexKey
from studio.hosts.sillytavern.scan.settings import ScanSettings
from studio.hosts.sillytavern.scan.token_counts import TokenCounter
from studio.hosts.terva import keys as terva_keys
from studio.hosts.terva import settings as terva_settings
from studio.lore import fields
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.fields import Logic
from studio.lore.profile import Host
from studio.tokens.catalog import load_tokenizer


@dataclass(eq=False, slots=True)
class CheckedEntry:
    """An entry that is switched on. Its keys and text have their macros expanded."""

    entry: Entry
    book: "CheckedBook"
    text: str
    keys: Sequence[str]  # trimmed, with no blank ones
    secondary: Sequence[str]  # likewise; none where the host ignores them
    logic: int
    is_constant: bool
    case_sensitive: bool
    whole_words: bool
    unusable: Mapping[str, Verdict] = field(default_factory=dict)  # regex keys that must not be run

    @property
    def name(self) -> str:
        return quoted(self.entry.label)

    def name_beside(self, other: "CheckedEntry") -> str:
        return self.name if self.book is other.book else f"{self.name} in {quoted(self.book.name)}"

    def folded(self, key: str) -> str:
        return key if self.case_sensitive or self.is_regex(key) else key.lower()

    def is_regex(self, key: str) -> bool:
        return key[:1] == "/" and not self.book.is_terva and isinstance(self._key(key), RegexKey)

    def matches(self, key: str, text: str) -> bool:
        if self.book.is_terva:
            return terva_keys.Key(key, self.case_sensitive, self.whole_words).is_in(text)
        return key not in self.unusable and self._key(key).find(Haystack(text)) is not None

    def problem(
        self,
        rule: Rule,
        message: str,
        fix: Fix | None = None,
        cause: str = "",
        related: Sequence["CheckedEntry"] = (),
    ) -> Problem:
        others = tuple(each.entry.id for each in related)
        return Problem(rule.name, rule.severity, self.book.id, self.entry.id, message, fix, cause, others)

    def fix(self, label: str, *changes: tuple[Field[Any], object]) -> Fix:
        values = {changed.name: value for changed, value in changes}
        return Fix(label, values, {name: self.entry.values.get(name) for name in values})

    def _key(self, text: str) -> Any:
        return self.book.index.keys([text], self.case_sensitive, self.whole_words)[0]


class CheckedBook:
    def __init__(self, bound: BoundBook, standing: BookScope, context: "CheckContext") -> None:
        lore = context.lore
        self.bound, self.lorebook, self.standing = bound, bound.lorebook, standing
        self.id, self.name = bound.lorebook.book.id, bound.lorebook.book.name
        self.host, self.is_terva = lore.profile.host.label, context.is_terva
        self.card, self.macros = context.card_and_macros(standing.card_id)
        self.settings = context.settings
        self.index = KeyIndex(context.runtime)
        discovery = terva_settings.discover(
            context.deciding_books(standing, self.card), self.card, lore.profile
        )
        self.terva = terva_settings.settle(discovery, lore.profile)
        self.is_in_card = discovery.in_card is bound
        self._user, self._runtime, self._provoker = lore.persona.name, context.runtime, context.provoker
        self.items: list[CheckedEntry] = []

    def read(self) -> None:
        for entry in filter(self.lorebook.is_on, self.lorebook.entries_in_tree_order()):
            self._runtime.checkpoint()
            self.items.append(self._for_terva(entry) if self.is_terva else self._for_sillytavern(entry))

    def meets(self, other: "CheckedBook") -> bool:
        return self.standing.meets(other.standing)

    def _for_terva(self, entry: Entry) -> CheckedEntry:
        if self.is_in_card:
            spelling = self.bound.spellings.get(entry.id, {})
            lore = terva_reading.in_card(entry, spelling, self.card.name, self._user)
        else:
            lore = terva_reading.as_file(entry.values)
        case_sensitive = lore.case_sensitive or self.terva.case_sensitive
        return CheckedEntry(
            entry, self, lore.content, lore.keys, lore.secondary_keys, Logic[lore.logic.upper()],
            lore.constant, case_sensitive, self.terva.whole_words,
        )  # fmt: skip

    def _for_sillytavern(self, entry: Entry) -> CheckedEntry:
        get, expand = entry.get, self.macros.expand
        content = get(fields.CONTENT)
        decorators, content = split_decorators(content) if content.startswith("@@") else ([], content)
        case_sensitive, whole_words = get(fields.CASE_SENSITIVE), get(fields.WHOLE_WORDS)
        secondary = get(fields.SECONDARY_KEYS) if get(fields.SELECTIVE) else ()
        item = CheckedEntry(
            entry,
            self,
            expand(content),
            [text for key in get(fields.KEYS) if (text := trim(expand(key)))],
            [text for key in secondary if (text := trim(expand(key)))],
            get(fields.LOGIC),
            get(fields.CONSTANT) or ACTIVATE in decorators,
            self.settings.case_sensitive if case_sensitive is None else case_sensitive,
            self.settings.whole_words if whole_words is None else whole_words,
        )
        if patterns := [key for key in (*item.keys, *item.secondary) if item.is_regex(key)]:
            verdicts = {key: self._provoker.judge(item._key(key)) for key in patterns}
            item.unusable = {
                key: verdict for key, verdict in verdicts.items() if verdict is not Verdict.SOUND
            }
        return item


class CheckContext:
    """All the books of one check."""

    def __init__(self, request: CheckRequest, runtime: Runtime) -> None:
        self.lore, self.runtime = request.lore, runtime
        self.is_terva = self.lore.profile.host is Host.TERVA
        self.settings = ScanSettings(self.lore.profile)
        self.provoker = Provoker(runtime)
        self.books: list[CheckedBook] = []
        self._standings = request.standings
        self._bound = {bound.lorebook.book.id: bound for bound in self.lore.books}
        self._cards = {card.id: card for card in self.lore.cards}
        self._macros: dict[str, Macros] = {}
        governing = terva_settings.able_to_govern(self.lore.books, self.lore.profile)
        ids = (bound.lorebook.book.id for bound in governing)
        self._governing = ByCircle((book_id, request.standings[book_id]) for book_id in ids)

    def read(self) -> None:
        for book_id, bound in self._bound.items():
            if bound.lorebook.book.enabled:
                self.runtime.checkpoint()
                self.books.append(CheckedBook(bound, self._standings[book_id], self))
                self.books[-1].read()

    def card_and_macros(self, card_id: str) -> tuple[Card, Macros]:
        card = self._cards[card_id]
        if card_id not in self._macros:
            self._macros[card_id] = Macros(card, self.lore.persona, [card])
        return card, self._macros[card_id]

    def deciding_books(self, standing: BookScope, card: Card) -> list[BoundBook]:
        """Those that terva's settings can come from: the card's own, and the first other with a lore.json."""
        ids = list(islice(self._governing.always_with(standing), 2))
        if (
            card.book_id
            and card.book_id in self._bound
            and standing.is_always_with(self._standings[card.book_id])
        ):
            ids.append(card.book_id)
        return [self._bound[book_id] for book_id in ids]

    def release(self) -> None:
        """Items and their books refer to each other, and would otherwise wait for a full collection."""
        for book in self.books:
            book.items.clear()

    @cached_property
    def meter(self) -> TokenCounter:
        return TokenCounter(load_tokenizer(self.lore.profile.wanted_tokenizer), self.runtime)

    def items(self) -> Iterator[CheckedEntry]:
        for book in self.books:
            for item in book.items:
                self.runtime.checkpoint()
                yield item
