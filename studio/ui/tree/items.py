"""The tree's rows. A book that is bound twice appears twice, so a row is more than its record."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from operator import attrgetter

from studio.hosts.registry import host_named
from studio.lore import fields
from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.profile import DEFAULT_HOST
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.ui.tree.search import BY_TEXT, Search, searchable_text
from studio.workflows.tree.arranging import is_switched_on
from studio.workflows.tree.books import owner_of


@dataclass(frozen=True)
class TreeSection:
    """A section is a top-level row."""

    id: str
    name: str
    tier: Tier | None = None


UNBOUND = TreeSection("unbound", "Unbound")
CARDS = TreeSection("cast", "Cards and personas")
TIER_SECTIONS = {tier: TreeSection(f"tier:{tier}", tier.label, tier) for tier in Tier}

Subject = TreeSection | Book | Folder | Entry | Card | Persona


class TreeItem:
    """Items are made ten thousand at a time, so they have slots and values worked out beforehand."""

    __slots__ = (
        "_text", "binding", "children", "held", "is_on", "is_partial", "is_shown",
        "note", "parent", "rank", "row", "subject", "switch", "tokens",
    )  # fmt: skip

    def __init__(
        self, subject: Subject, parent: "TreeItem | None" = None, binding: Binding | None = None
    ) -> None:
        self.parent = parent
        self.binding = binding  # the one through which its book is shown here
        self.note = ""
        self.row = 0
        self.rank = BY_TEXT  # how well it, or the best row inside it, fits the search
        self.held: Sequence[TreeItem] = ()
        self.children: Sequence[TreeItem] = ()  # those of `held` that the search leaves
        self.tokens: int | None = None
        self.is_on = self.is_shown = True
        self.is_partial = False  # a search may hide some of what it holds
        self.stand_for(subject)

    def stand_for(self, subject: Subject) -> None:
        self.subject = subject
        self.switch = is_switched_on(subject) if isinstance(subject, (Entry, Folder, Book)) else True
        self._text: str | None = None

    @property
    def text(self) -> str:
        """Returns what a search looks through."""
        if self._text is None:
            self._text = searchable_text(self.subject) if isinstance(self.subject, Entry) else ""
        return self._text

    @property
    def key(self) -> str:
        return f"{self.binding.id if self.binding else ''}/{self.subject.id}"

    @property
    def name(self) -> str:
        if not isinstance(self.subject, Entry):
            return self.subject.name
        is_nameless = self.subject.label == str(self.subject.uid) != self.subject.get(fields.TITLE)
        return f"Untitled entry {self.subject.uid}" if is_nameless else self.subject.label

    @property
    def book_id(self) -> str | None:
        if isinstance(self.subject, Entry | Folder):
            return self.subject.book_id
        return self.subject.id if isinstance(self.subject, Book) else None

    def walk(self, *, hidden_too: bool = False) -> Iterator["TreeItem"]:
        """Yields everything below, from top to bottom."""
        for item in self.held if hidden_too else self.children:
            yield item
            if item.held:
                yield from item.walk(hidden_too=hidden_too)


def entries_in(items: Iterable[TreeItem]) -> list[Entry]:
    """Returns the entries among the rows and below them, each once."""
    found: dict[str, Entry] = {}
    for item in items:
        if type(entry := item.subject) is Entry:
            found[entry.id] = entry
        else:
            found.update({each.id: each for each in entries_in(item.children)})
    return list(found.values())


def build_tree(library: Library) -> TreeItem:
    root = TreeItem(TreeSection("root", ""))
    bindings = library.bindings()
    sections = []
    for tier, section in TIER_SECTIONS.items():
        sections.append(item := TreeItem(section, root))
        item.held = [_book_item(library, each.book_id, item, each) for each in bindings if each.tier is tier]
    bound = {binding.book_id for binding in bindings}
    unbound, cards = TreeItem(UNBOUND, root), TreeItem(CARDS, root)
    unbound.held = [
        _book_item(library, book.id, unbound, None) for book in library.all(Book) if book.id not in bound
    ]
    people: list[Card | Persona] = [*library.all(Card), *library.all(Persona)]
    cards.held = [TreeItem(each, cards) for each in people]
    root.held = [each for each in (*sections, unbound, cards) if each.held or _is_always_shown(each.subject)]
    return root


def narrow(item: TreeItem, search: Search, library: Library, typed: Search | None = None) -> bool:
    """Leaves only the rows below that the search finds, best first, and says whether this one stays."""
    typed = typed or search  # inside a folder that the words name, `search` has none left
    item.rank = BY_TEXT
    if not isinstance(item.subject, TreeSection):
        item.rank = max(typed.rank(item.name.casefold()), 1)  # an entry’s very title comes first
        search = search.below(item.name)
    item.is_partial = bool(search)
    lorebook = library.lorebook(item.book_id) if item.book_id and search.asks_beyond_words else None
    words = search.words
    shown: list[TreeItem] = []
    for child in item.held:
        if not isinstance(entry := child.subject, Entry):
            child.is_shown = narrow(child, search, library, typed)
        else:
            child.is_shown = not words or all(map(child.text.__contains__, words))
            if lorebook and child.is_shown:
                child.is_shown = search.admits(lorebook, entry)
            if typed.words and child.is_shown:
                child.rank = typed.rank(entry.label.casefold())
        if child.is_shown:
            shown.append(child)
    if typed.words and shown:
        shown.sort(key=attrgetter("rank"))
        item.rank = min(item.rank, shown[0].rank)
    for row, child in enumerate(shown):
        child.row = row
    item.children = shown
    return bool(shown) or not search


def tally(item: TreeItem, counts: Mapping[str, int]) -> None:
    """Works out which rows are on, and their tokens. A total leaves out what is switched off inside."""
    is_on = item.is_on
    for child in item.children:
        child.is_on = is_on and child.switch
        if type(child.subject) is Entry:
            child.tokens = counts.get(child.subject.id)
        else:
            tally(child, counts)
    rows = item.children
    if isinstance(item.subject, TreeSection):  # a book that is bound twice in a tier counts once
        rows = list({child.subject.id: child for child in rows}.values())
    parts = [child.tokens for child in rows if child.switch]
    has_total = (
        None not in parts and item.subject is not CARDS and not isinstance(item.subject, Card | Persona)
    )
    item.tokens = sum(filter(None, parts)) if has_total else None


def _is_always_shown(section: Subject) -> bool:
    return section is CARDS or (
        isinstance(section, TreeSection) and section.tier in host_named(DEFAULT_HOST).tiers
    )


def _book_item(library: Library, book_id: str, section: TreeItem, binding: Binding | None) -> TreeItem:
    lorebook = library.lorebook(book_id)
    item = TreeItem(lorebook.book, section, binding)
    owner = owner_of(library, binding) if binding else None
    item.note = owner.name if owner else ""
    _fill(item, lorebook, None)
    return item


def _fill(item: TreeItem, lorebook: Lorebook, folder_id: str | None) -> None:
    item.held = [TreeItem(node, item, item.binding) for node in lorebook.children(folder_id)]
    for child in item.held:
        if isinstance(child.subject, Folder):
            _fill(child, lorebook, child.subject.id)
