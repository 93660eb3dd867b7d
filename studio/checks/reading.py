"""Books and entries as checks see them: loaded by the host, and placed among the other books."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice
from typing import Any

from studio.checks.evidence import Evidence
from studio.checks.lore.circles import ByCircle
from studio.checks.problem import Fix, Problem, Revision, Rule, Subject
from studio.checks.request import BookScope, CheckRequest
from studio.common.english import quoted
from studio.common.word_frequency import commonness, language_of
from studio.common.words import WORD
from studio.engine.host import Host
from studio.engine.javascript.runaway import Provoker, Verdict
from studio.engine.keys import LoadedKey
from studio.engine.loaded_lore import LoadedEntry, LoadedLore
from studio.engine.request import BoundBook, ReplayRequest
from studio.engine.runtime import Runtime
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.card import Card
from studio.lore.features import Feature
from studio.lore.field import Field

_LAST_LATIN = "\u024f"


class CheckedEntry:
    """An entry that is switched on. Its text and primary keys are those that it has on every turn."""

    def __init__(self, loaded: LoadedEntry, book: "CheckedBook") -> None:
        self.loaded, self.book, self.entry = loaded, book, loaded.entry
        self.varying = varying = book.lore.varying(loaded)
        self.text = loaded.text if varying.text is None else varying.text
        self.is_constant = loaded.is_constant
        self.never_fires = not loaded.is_on  # or a check has found so
        self.case_sensitive, self.whole_words = loaded.case_sensitive, loaded.whole_words
        self.keys = [key.text for key in loaded.keys if key.text and key.text not in varying.keys]
        self.has_keys = bool(self.keys) or any(key.text in varying.keys for key in loaded.keys)
        self.secondary = [key.text for key in loaded.secondary if key and key.text]
        self.logic: int = self.entry.get(fields.LOGIC) if loaded.logic is None else loaded.logic
        regexes = (key for key in (*loaded.keys, *loaded.secondary) if key and key.is_regex)
        verdicts = ((key.text, book.context.provoker.judge(key)) for key in regexes)
        # These regex keys must not be run.
        self.unusable = {key: verdict for key, verdict in verdicts if verdict is not Verdict.SOUND}

    def has(self, feature: Feature) -> bool:
        return feature in self.loaded.features

    @property
    def groups(self) -> list[str]:
        if not (written := self.entry.get(fields.GROUP)) or not self.has(Feature.GROUPS):
            return []
        return list(dict.fromkeys(filter(None, map(str.lstrip, written.split(",")))))

    @property
    def rolls(self) -> bool:
        """Tells whether a roll can keep it from firing."""
        get = self.entry.get
        return (
            bool(get(fields.USE_PROBABILITY))
            and (get(fields.PROBABILITY) or 0) < 100
            and self.has(Feature.CHANCE)
        )

    @property
    def waits_for_recursion(self) -> bool:
        return bool(self.entry.get(fields.DELAY_UNTIL_RECURSION)) and self.has(Feature.WAITING_FOR_RECURSION)

    @property
    def name(self) -> str:
        return quoted(self.entry.label)

    def name_beside(self, other: "CheckedEntry") -> str:
        return self.name if self.book is other.book else f"{self.name} in {quoted(self.book.name)}"

    def folded(self, key: str) -> str:
        return key if self.case_sensitive or self.is_regex(key) else key.lower()

    def is_regex(self, key: str) -> bool:
        return key[:1] == "/" and self.key(key).is_regex

    def matches(self, key: str, text: str) -> bool:
        return key not in self.unusable and self.key(key).is_in(text)

    def key(self, text: str) -> LoadedKey:
        key: LoadedKey = self.book.lore.index.keys([text], self.case_sensitive, self.whole_words)[0]
        return key

    def times_said(self, key: str) -> int:
        """Counts the chats' messages in which one of its keys matches."""
        return 0 if key in self.unusable else len(self.book.evidence.matched_by(self.key(key)))

    def problem(
        self,
        rule: Rule,
        message: str,
        fixes: Iterable[Fix | None] = (),
        cause: str = "",
        related: Sequence["CheckedEntry"] = (),
        *,
        never_fires: bool = False,
    ) -> Problem:
        """If none of the fixes can be made, the entry can still be switched off."""
        self.never_fires |= never_fires
        offered = tuple(filter(None, fixes)) or (self.switch_off(),)
        subject, others = Subject(self.entry.id, self.book.id), tuple(each.entry.id for each in related)
        return Problem(rule, subject, message, offered, cause, others)

    def revision(self, *changes: tuple[Field[Any], object]) -> Revision:
        values = {changed.name: value for changed, value in changes}
        return Revision(self.entry.id, values, {name: self.entry.values.get(name) for name in values})

    def fix(
        self, label: str, *changes: tuple[Field[Any], object], safe: bool = False, general: str = ""
    ) -> Fix:
        return Fix(label, (self.revision(*changes),), safe, general)

    def switch_off(self, *, safe: bool = False) -> Fix:
        return self.fix("Switch it off", (fields.DISABLED, True), safe=safe)

    def fix_keys(
        self,
        label: str,
        rewritten: Callable[[str], list[str]],
        *others: tuple[Field[Any], object],
        safe: bool = False,
        general: str = "",
    ) -> Fix | None:
        """Returns a fix that puts new keys in the place of each written one, if that changes anything."""
        get, both = self.entry.get, (fields.KEYS, fields.SECONDARY_KEYS)
        lists = [(each, [new for key in get(each) for new in rewritten(key)]) for each in both]
        changes = [*others, *((each, keys) for each, keys in lists if keys != get(each))]
        return self.fix(label, *changes, safe=safe, general=general) if changes else None


class CheckedBook:
    def __init__(
        self, lorebook: Lorebook, scope: BookScope, request: ReplayRequest, context: "CheckContext"
    ) -> None:
        self.lorebook, self.scope, self.request, self.context = lorebook, scope, request, context
        self.lore: LoadedLore = context.host.load(request, request.cards[0], context.runtime)
        self.evidence = context.evidence_in(scope.chat_ids)
        self.id, self.name, self.host = lorebook.book.id, lorebook.book.name, context.host
        loaded = {item.entry.id: item for item in self.lore.entries}
        self.items: list[CheckedEntry] = []
        for entry in filter(lorebook.is_on, lorebook.entries_in_tree_order()):
            context.runtime.checkpoint()
            self.items.append(CheckedEntry(loaded[entry.id], self))
        if self.evidence:
            keys = (key for item in self.items for key in (*item.keys, *item.secondary))
            self.evidence.sought.update(map(str.lower, keys))

    @cached_property
    def language(self) -> str:
        """This is the language that it is played in, as far as is known."""
        return self.evidence.language if self.evidence else language_of(item.text for item in self.items)

    @cached_property
    def speakers(self) -> list[tuple[str, bool]]:
        """Lists the names of those who chat, each with whether it is the user's."""
        known = [(name, False) for name in self.scope.characters] + [
            (name, True) for name in self.scope.users
        ]
        return list(dict.fromkeys([*self.evidence.speakers, *known]))

    @cached_property
    def words_as_written(self) -> set[str]:
        chunks: set[str] = set()
        for item in self.items:
            self.context.runtime.checkpoint()
            chunks.update(item.text.split())
        return set(WORD.findall(" ".join(chunks)))

    def commonness(self, key: str) -> float:
        """A key in another script than the book's is judged by its own language."""
        found = commonness(key, self.language)
        is_foreign = not found and key.isalpha() and min(key) > _LAST_LATIN
        return commonness(key, language_of([key])) if is_foreign else found

    def meets(self, other: "CheckedBook") -> bool:
        return self.scope.meets(other.scope)


class CheckContext:
    """All the books of one check."""

    def __init__(self, host: Host, request: CheckRequest, runtime: Runtime) -> None:
        self.host, self.request, self.runtime = host, request.lore, runtime
        self.chats = {each.chat.id: each for each in request.chats}
        self._evidence: dict[tuple[str, ...], Evidence] = {}
        self.provoker = Provoker(runtime)
        self.books: list[CheckedBook] = []
        self._scopes = request.scopes
        self._bound = {bound.lorebook.book.id: bound for bound in self.request.books}
        governing = host.settings_file.governing(self.request) if host.settings_file else ()
        ids = (bound.lorebook.book.id for bound in governing)
        self._governing = ByCircle((book_id, request.scopes[book_id]) for book_id in ids)

    def read(self) -> None:
        """Has the host load each book by itself, for the card that the book is played with."""
        cards = {card.id: card for card in self.request.cards}
        for book_id, bound in self._bound.items():
            if bound.lorebook.book.enabled:
                scope = self._scopes[book_id]
                card = cards[scope.card_id]
                books = self._settings_books(scope, card) | {book_id: bound}
                alone = replace(self.request, books=tuple(books.values()), cards=(card,))
                self.books.append(CheckedBook(bound.lorebook, scope, alone, self))

    def evidence_in(self, chat_ids: tuple[str, ...]) -> Evidence:
        if chat_ids not in self._evidence:
            messages = (message for each in chat_ids for message in self.chats[each].messages)
            self._evidence[chat_ids] = Evidence(messages, self.runtime.checkpoint)
        return self._evidence[chat_ids]

    def _settings_books(self, scope: BookScope, card: Card) -> dict[str, BoundBook]:
        """Returns, without their entries, the card's own book and the first others with a settings file."""
        ids = list(islice(self._governing.always_with(scope), 2))
        if (own := card.book_id or "") in self._scopes and scope.is_always_with(self._scopes[own]):
            ids.append(own)
        found = ((book_id, self._bound[book_id]) for book_id in ids)
        return {book_id: replace(bound, lorebook=Lorebook(bound.lorebook.book)) for book_id, bound in found}

    def release(self) -> None:
        """Items and their books refer to each other, and would otherwise wait for a full collection."""
        for book in self.books:
            book.items.clear()
        self.books.clear()

    def items(self) -> Iterator[CheckedEntry]:
        for book in self.books:
            for item in book.items:
                self.runtime.checkpoint()
                yield item
