"""The tree's rows. A book that is bound twice appears twice, so a row is more than its record."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field

from studio.lore.book import Book, Folder, Lorebook
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry
from studio.lore.tiers import Binding, Tier
from studio.project.library import Library
from studio.ui.tree.search import Search
from studio.workflows.arranging import is_switched_on
from studio.workflows.books import owner_of


@dataclass(frozen=True)
class Shelf:
    """A top-level row."""

    id: str
    name: str
    tier: Tier | None = None


UNBOUND = Shelf("unbound", "Unbound")
CAST = Shelf("cast", "Cards and personas")
TIER_SHELVES = {tier: Shelf(f"tier:{tier}", tier.label, tier) for tier in Tier}

Subject = Shelf | Book | Folder | Entry | Card | Persona


@dataclass(eq=False, slots=True)
class Item:
    subject: Subject
    parent: "Item | None" = None
    binding: Binding | None = None  # the one through which its book is shown here
    note: str = ""
    row: int = 0
    children: list["Item"] = field(default_factory=list)
    tokens: int | None = None
    is_on: bool = True
    is_partial: bool = False  # a search may hide some of what it holds

    @property
    def key(self) -> str:
        return f"{self.binding.id if self.binding else ''}/{self.subject.id}"

    @property
    def name(self) -> str:
        return self.subject.label if isinstance(self.subject, Entry) else self.subject.name

    @property
    def book_id(self) -> str | None:
        if isinstance(self.subject, Entry | Folder):
            return self.subject.book_id
        return self.subject.id if isinstance(self.subject, Book) else None

    def walk(self) -> Iterator["Item"]:
        """Everything below, from top to bottom."""
        pending = self.children[::-1]
        while pending:
            item = pending.pop()
            yield item
            pending.extend(reversed(item.children))

    def adopt(self, child: "Item") -> None:
        child.parent, child.row = self, len(self.children)
        self.children.append(child)


def entries_in(items: Iterable[Item]) -> list[Entry]:
    """Those among the rows and below them, each once."""
    rows = (each for item in items for each in (item, *(item.walk() if item.children else ())))
    return list({each.subject.id: each.subject for each in rows if isinstance(each.subject, Entry)}.values())


def build_tree(library: Library, search: Search) -> Item:
    root = Item(Shelf("root", ""))
    bindings = library.bindings()
    bound = {binding.book_id for binding in bindings}
    for tier, shelf in TIER_SHELVES.items():
        books = [_book_item(library, each.book_id, each, search) for each in bindings if each.tier is tier]
        _add_shelf(root, shelf, books, even_if_empty=not (search or tier.is_tervas))
    unbound = [
        _book_item(library, book.id, None, search) for book in library.all(Book) if book.id not in bound
    ]
    _add_shelf(root, UNBOUND, unbound, even_if_empty=False)
    cast: list[Card | Persona] = [*library.all(Card), *library.all(Persona)]
    _add_shelf(
        root, CAST, [Item(each) for each in cast if not search.below(each.name)], even_if_empty=not search
    )
    return root


def tally(item: Item, counts: Mapping[str, int]) -> None:
    """Works out which rows are on, and their tokens. A total leaves out what is switched off inside."""
    total: int | None = 0
    counted_books = set()
    for child in item.children:
        subject = child.subject
        own_switch = is_switched_on(subject) if isinstance(subject, Entry | Folder | Book) else True
        child.is_on = item.is_on and own_switch
        if isinstance(subject, Entry):
            child.tokens = counts.get(subject.id)
        else:
            tally(child, counts)
        if own_switch and total is not None and subject.id not in counted_books:
            total = None if child.tokens is None else total + child.tokens
        if isinstance(subject, Book):
            counted_books.add(subject.id)
    item.tokens = None if item.subject == CAST or isinstance(item.subject, Card | Persona) else total


def _add_shelf(root: Item, shelf: Shelf, items: list[Item | None], *, even_if_empty: bool) -> None:
    shelf_item = Item(shelf)
    for item in filter(None, items):
        shelf_item.adopt(item)
    if shelf_item.children or even_if_empty:
        root.adopt(shelf_item)


def _book_item(library: Library, book_id: str, binding: Binding | None, search: Search) -> Item | None:
    lorebook = library.lorebook(book_id)
    owner = owner_of(library, binding) if binding else None
    item = Item(lorebook.book, binding=binding, note=owner.name if owner else "")
    return item if _fill(item, lorebook, search) else None


def _fill(item: Item, lorebook: Lorebook, search: Search) -> bool:
    """Adds a book's or folder's rows, and says whether the search leaves it in the tree."""
    search = search.below(item.name)
    item.is_partial = bool(search)
    for node in lorebook.children(item.subject.id if isinstance(item.subject, Folder) else None):
        if isinstance(node, Folder):
            if _fill(folder := Item(node, binding=item.binding), lorebook, search):
                item.adopt(folder)
        elif not item.is_partial or search.finds(lorebook, node):
            item.adopt(Item(node, binding=item.binding))
    return bool(item.children) or not search
