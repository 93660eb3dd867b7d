"""Where a selection can be moved or copied to."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

from studio.hosts.registry import host_of_tier
from studio.lore.book import Book, Folder, Node
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.draft import in_one_step
from studio.workflows.tree import arranging, books
from studio.workflows.tree.arranging import TreePosition


@dataclass(frozen=True)
class Destination:
    name: str
    note: str = ""
    spot: TreePosition | None = None  # for entries and folders
    tier: Tier | None = None  # for books
    owner_id: str | None = None


def book_destinations(library: Library) -> list[Destination]:
    def tiers(book: Book) -> str:
        return ", ".join(dict.fromkeys(each.tier.label for each in library.bindings(book.id))) or "Unbound"

    return [Destination(book.name, tiers(book), TreePosition(book.id)) for book in library.all(Book)]


def folder_destinations(library: Library, moving: Sequence[Node] = ()) -> Iterator[Destination]:
    """Books and their folders, less those that are themselves on the move."""
    barred = {node.id for node in arranging.with_descendants(library, moving)}
    for book, top in zip(library.all(Book), book_destinations(library), strict=True):
        yield top
        lorebook = library.lorebook(book.id)
        for node in lorebook.walk():
            if isinstance(node, Folder) and node.id not in barred:
                path = " › ".join([book.name, *(each.name for each in lorebook.folder_path(node)), node.name])
                yield Destination(path, top.note, TreePosition(book.id, node.id))


def tier_destinations(library: Library) -> Iterator[Destination]:
    for tier in Tier:
        host = host_of_tier(tier).label
        if not tier.has_owner:
            yield Destination(tier.label, host, tier=tier)
        for owner in books.owners(library, tier):
            yield Destination(f"{tier.label} › {owner.name}", host, tier=tier, owner_id=owner.id)


def send_nodes(library: Library, nodes: Sequence[Node], spot: TreePosition, *, copying: bool) -> Edit:
    if not copying:
        return arranging.move_nodes(library, nodes, spot)
    originals = arranging.with_descendants(library, nodes)
    edit = arranging.paste_nodes(library, originals, spot)
    return replace(edit, label=f"copy {arranging.describe(originals)}")


def send_books(
    library: Library,
    chosen: Sequence[tuple[Book, Binding | None]],
    tier: Tier,
    owner_id: str | None,
    *,
    copying: bool,
) -> Edit:
    """Each book comes with the binding that it is to leave. A copy is a book of its own."""

    def send(library: Library, book: Book, old: Binding | None) -> Edit:
        if not copying:
            return books.rebind(
                library, book.id, library.find(Binding, old.id if old else None), tier, owner_id
            )
        copy = books.copy_book(library, book.id)
        unbound = Edit("copy book", [each for each in copy.put if not isinstance(each, Binding)])
        return unbound.then(books.bind(library, copy.first(Book).id, tier, owner_id))

    return in_one_step(library, [partial(send, book=book, old=old) for book, old in chosen])
