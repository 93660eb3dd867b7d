"""Edits to whole books, and to the tiers that they are bound to."""

from dataclasses import replace

from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.lore.record import Record, new_id
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import Snapshot
from studio.workflows.wording import unused_name

Owner = Card | Persona | Chat
OWNER_KINDS: dict[Tier, type[Owner]] = {Tier.CHARACTER: Card, Tier.PERSONA: Persona, Tier.CHAT: Chat}


def owners(library: Library, tier: Tier) -> list[Owner]:
    return library.all(OWNER_KINDS[tier]) if tier.has_owner else []


def owner_of(library: Library, binding: Binding) -> Owner | None:
    owner = library.record(binding.owner_id)
    return owner if isinstance(owner, Owner) else None


def unused_book_name(library: Library, wanted: str) -> str:
    return unused_name(wanted, (book.name for book in library.all(Book)))


def new_binding(library: Library, book_id: str, tier: Tier, owner_id: str | None = None) -> Binding:
    return Binding(book_id=book_id, tier=tier, owner_id=owner_id, place=library.last_binding_place + 1)


def add_book(library: Library, name: str, tier: Tier = Tier.GLOBAL, owner_id: str | None = None) -> Edit:
    book = Book(name=unused_book_name(library, name))
    return Edit(
        "new book",
        [book, new_binding(library, book.id, tier, owner_id), *_taken_in(library, book.id, owner_id)],
    )


def _taken_in(library: Library, book_id: str, owner_id: str | None) -> list[Card]:
    """A card's first book travels inside it, unless it is inside another card already."""
    card = library.find(Card, owner_id)
    if card is None or card.book_id or any(each.book_id == book_id for each in library.all(Card)):
        return []
    return [replace(card, book_id=book_id)]


def bind(library: Library, book_id: str, tier: Tier, owner_id: str | None = None) -> Edit:
    if any((each.tier, each.owner_id) == (tier, owner_id) for each in library.bindings(book_id)):
        return Edit("bind book")
    return Edit(
        "bind book", [new_binding(library, book_id, tier, owner_id), *_taken_in(library, book_id, owner_id)]
    )


def left_outside(library: Library, card: Card, book_id: str | None) -> list[Book]:
    """Returns the books bound to a card besides the one exported in it. A card holds only one."""
    others = (
        each.book_id for each in library.bindings() if each.owner_id == card.id and each.book_id != book_id
    )
    return [library.get(Book, other) for other in others]


def unbind(binding: Binding) -> Edit:
    return Edit("unbind book", remove=[binding])


def rebind(
    library: Library,
    book_id: str,
    old: Binding | None,
    tier: Tier,
    owner_id: str | None,
    before_id: str | None = None,
) -> Edit:
    """Puts the book in a tier, ahead of one of that tier's bindings or else last, in place of `old`."""
    replaced = [
        each
        for each in library.bindings(book_id)
        if each == old or (each.tier, each.owner_id) == (tier, owner_id)
    ]
    bindings = library.bindings()
    row = next((row for row, each in enumerate(bindings) if each.id == before_id), len(bindings))
    moved = Binding(id=old.id if old else new_id(), book_id=book_id, tier=tier, owner_id=owner_id)
    above, below = (
        [each for each in part if each not in replaced] for part in (bindings[:row], bindings[row:])
    )
    ordered = [replace(each, place=place) for place, each in enumerate([*above, moved, *below])]
    return Edit(
        "move book",
        [*ordered, *_taken_in(library, book_id, owner_id)],
        [each for each in replaced if each.id != moved.id],
    )


def copy_book(library: Library, book_id: str) -> Edit:
    """Adds a copy in the same tiers, with the same uids."""
    lorebook = library.lorebook(book_id)
    book = replace(lorebook.book, id=new_id(), name=unused_book_name(library, f"{lorebook.book.name} (copy)"))
    ids = {node.id: new_id() for node in lorebook.walk()}
    copies = [
        replace(node, id=ids[node.id], book_id=book.id, folder_id=ids.get(node.folder_id or ""))
        for node in lorebook.walk()
    ]
    bindings = [new_binding(library, book.id, each.tier, each.owner_id) for each in library.bindings(book_id)]
    return Edit("duplicate book", [book, *copies, *bindings])


def delete_book(library: Library, book_id: str) -> Edit:
    lorebook = library.lorebook(book_id)
    emptied = [replace(card, book_id=None) for card in library.all(Card) if card.book_id == book_id]
    doomed: list[Record] = [lorebook.book, *lorebook.folders, *lorebook.entries, *library.bindings(book_id)]
    doomed += [each for each in library.all(Snapshot) if each.book_id == book_id]
    return Edit.deleting(f"the book “{lorebook.book.name}”", doomed, emptied)
