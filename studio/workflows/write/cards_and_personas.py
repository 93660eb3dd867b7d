"""Edits to cards and personas."""

import time
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from studio.formats.cards.edits import with_field
from studio.lore import card_fields
from studio.lore.book import Book
from studio.lore.card import Card, Persona, Picture
from studio.lore.card_fields import CardField
from studio.lore.chat import Chat
from studio.lore.record import Record, new_id
from studio.lore.tiers import Binding, Tier
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.tree import books
from studio.workflows.wording import unused_name

CardValues = Mapping[CardField[Any], Any]


def add_card(library: Library, name: str = "New character") -> Edit:
    name = unused_name(name, (card.name for card in library.all(Card)))
    return Edit("new card", [Card(values={"name": name, "creation_date": int(time.time())})])


def set_card_value(card: Card, name: str, value: object) -> Edit:
    return Edit.changing("card", [replace(card, values={**card.values, name: value})], (card.id, name))


def with_values(card: Card, values: CardValues) -> Card:
    for field, value in values.items():
        card = with_field(card, field, value)
    return card


def set_card_values(card: Card, values: CardValues, label: str = "") -> Edit:
    """An edit without a label counts as typing, which runs together into one undo step."""
    put, merge_key = [with_values(card, values)], (card.id, *(field.path for field in values))
    return Edit(label, put) if label else Edit.changing("card", put, merge_key)


def books_for_inside(library: Library, card: Card) -> list[Book]:
    """Returns the books that the card could hold. A book is inside one card at most."""
    taken = {each.book_id for each in library.all(Card) if each.id != card.id}
    return [book for book in library.all(Book) if book.id not in taken]


def set_inner_book(library: Library, card: Card, book_id: str | None) -> Edit:
    """The book is bound to the card too. The one that it replaces stays bound."""
    bound = books.bind(library, book_id, Tier.CHARACTER, card.id).put if book_id else ()
    return Edit("change the card’s book", [*bound, replace(card, book_id=book_id)])


def duplicate(library: Library, owner: Card | Persona) -> Edit:
    """The copy is bound to the same books, but for the one inside a card, which is copied too."""
    name = unused_name(f"{owner.name} (copy)", (each.name for each in library.all(type(owner))))
    if isinstance(owner, Card):
        return _duplicate_card(library, owner, name)
    copy = replace(owner, id=new_id(), name=name)
    bindings = [replace(each, id=new_id(), owner_id=copy.id) for each in _bindings_of(library, owner)]
    return Edit("duplicate persona", [copy, *bindings])


def _duplicate_card(library: Library, card: Card, name: str) -> Edit:
    copy = replace(with_field(card, card_fields.NAME, name), id=new_id(), file_name="")
    parts: list[Record] = []
    if picture := library.find(Picture, card.picture_id):
        parts.append(replace(picture, id=new_id()))
        copy = replace(copy, picture_id=parts[0].id)
    if card.book_id:
        book = books.copy_book(library, card.book_id)
        parts += [each for each in book.put if not isinstance(each, Binding)]
        copy = replace(copy, book_id=book.first(Book).id)
    for binding in _bindings_of(library, card):
        book_id = copy.book_id if copy.book_id and binding.book_id == card.book_id else binding.book_id
        parts.append(replace(binding, id=new_id(), book_id=book_id, owner_id=copy.id))
    return Edit("duplicate card", [copy, *parts])


def _bindings_of(library: Library, owner: Record) -> list[Binding]:
    return [each for each in library.bindings() if each.owner_id == owner.id]


def add_persona(library: Library, name: str = "New persona") -> Edit:
    return Edit(
        "new persona", [Persona(name=unused_name(name, (each.name for each in library.all(Persona))))]
    )


def set_persona_text(persona: Persona, name: str, text: str) -> Edit:
    changed = replace(persona, name=text) if name == "name" else replace(persona, description=text)
    return Edit("change persona", [changed], merge_key=(persona.id, name))


def delete_owner(library: Library, owner: Card | Persona) -> Edit:
    """Deletes a card or a persona. Its books stay in the project, unbound."""
    doomed: list[Record] = [owner, *_bindings_of(library, owner)]
    chats = library.all(Chat)
    freed = [replace(chat, card_id=None) for chat in chats if chat.card_id == owner.id]
    freed += [replace(chat, persona_id=None) for chat in chats if chat.persona_id == owner.id]
    if isinstance(owner, Card) and (picture := library.find(Picture, owner.picture_id)):
        doomed.append(picture)
    return Edit.deleting(f"the {type(owner).__name__.lower()} “{owner.name}”", doomed, freed)
