"""Why a book is not used in a replay, and the one step that would bring it in."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from studio.common.english import quoted, shortened
from studio.hosts.registry import host_of
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate import chats
from studio.workflows.simulate.simulation import ResolvedSetup, active_bindings, books_in_use
from studio.workflows.tree.books import owner_of

_USE_IT = "Use the book in this replay"


@dataclass(frozen=True)
class Absence:
    sentence: str
    offer: str = ""  # a button's text
    choices: Mapping[str, object] = field(default_factory=dict)  # of what to simulate
    edit: Edit | None = None


def absence_of(library: Library, resolved: ResolvedSetup, book_id: str) -> Absence:
    name, choices = quoted(library.get(Book, book_id).name), resolved.book_choices
    if books_in_use(library, resolved)[book_id]:
        return Absence(
            f"{name} applies here, but {host_of(resolved.profile).label} does not load this from it."
        )
    others = {other: used for other, used in choices.items() if other != book_id}
    if any(each.book_id == book_id for each in active_bindings(library, resolved)):
        return Absence(f"{name} is not ticked under Books.", _USE_IT, {"books": others})
    owners = [owner_of(library, each) for each in library.bindings(book_id)]
    owners.sort(key=lambda each: not (each and each.name == resolved.character_name))
    for owner in owners:
        if isinstance(owner, Card):
            sentence = f"{name} is bound to the card {shortened(owner.name)}. "
            sentence += (
                f"This chat is with {shortened(resolved.card.name)}."
                if resolved.card
                else "This chat has no card."
            )
            return _with_card(resolved, owner, sentence, others)
        if isinstance(owner, Persona):
            return Absence(
                f"{name} is bound to the persona {shortened(owner.name)}, who is not in this chat.",
                f"Replay as {shortened(owner.name)}",
                {"persona_id": owner.id, "books": others},
                chats.set_persona(resolved.chat, owner.id) if resolved.chat else None,
            )
    if chat := next((each for each in owners if isinstance(each, Chat)), None):
        sentence = f"{name} is bound to another chat, {quoted(chat.name)}."
    elif owners:
        sentence = f"{name} is bound, but it was not one of the books that this chat was played with."
    else:
        sentence = f"{name} is not bound to anything."
    return Absence(sentence, _USE_IT, {"books": {**others, book_id: True}})


def missing_card(library: Library, resolved: ResolvedSetup) -> Absence | None:
    """Offers a chat with no card the one of its speaker or, if it has no lore, the only one with a book."""
    if resolved.chat is None or resolved.card or resolved.chat.is_group:
        return None
    speakers = {resolved.character_name, *(each.name for each in resolved.messages if not each.is_user)}
    folded, owner_ids = set(map(str.casefold, speakers)), {each.owner_id for each in library.bindings()}
    cards = sorted(library.all(Card), key=lambda card: card.id not in owner_ids)
    card = next((card for card in cards if card.name.casefold() in folded), None)
    if card is None and not any(books_in_use(library, resolved).values()):
        with_books = [card for card in cards if card.id in owner_ids]
        card = with_books[0] if len(with_books) == 1 else None
    if card is None:
        return None
    sentence = "This chat has no card."
    if card.id in owner_ids:
        sentence = f"This chat has no card, so the lore of {shortened(card.name)} is not used."
    return _with_card(resolved, card, sentence, resolved.book_choices)


def missing_lore(library: Library, resolved: ResolvedSetup) -> Absence:
    """Says why a replay has no entry at all."""
    used = books_in_use(library, resolved)
    book_id = next((each for each in used if not used[each] and library.lorebook(each).entries), None)
    if book_id is None:
        return Absence("Write an entry, or import a book or a card.")
    return missing_card(library, resolved) or absence_of(library, resolved, book_id)


def _with_card(resolved: ResolvedSetup, card: Card, sentence: str, books: Mapping[str, bool]) -> Absence:
    edit = chats.set_card(resolved.chat, card.id) if resolved.chat else None
    return Absence(
        sentence, f"Replay with {shortened(card.name)}", {"card_id": card.id, "books": books}, edit
    )
