"""Chooses the books among which an entry's keys are tried."""

from dataclasses import replace

from studio.engine.request import BoundBook, ReplayRequest
from studio.lore.book import Lorebook
from studio.lore.card import Card, Persona
from studio.lore.chat import Chat, Message
from studio.lore.entry import Entry
from studio.lore.tiers import Tier
from studio.project.library import Library
from studio.workflows.simulate.simulation import ResolvedSetup, request_for

_NO_VOCABULARY = "estimate"
_AMPLE_BUDGET = 10**9


def has_book(request: ReplayRequest, book_id: str) -> bool:
    return any(bound.lorebook.book.id == book_id for bound in request.books)


def request_around(
    library: Library, resolved: ResolvedSetup, book_id: str | None, live: ReplayRequest | None
) -> ReplayRequest:
    """Returns the books that can be active with this one. A book outside the setup brings its owner's."""
    if live and (book_id is None or has_book(live, book_id)):
        return replace(live, messages=())
    request = request_for(library, resolved, _NO_VOCABULARY)
    if book_id and not has_book(request, book_id):
        request = request_for(library, _resolved_setup_of(library, resolved, book_id), _NO_VOCABULARY)
    return replace(request, messages=())


def only_book(request: ReplayRequest, book_id: str) -> ReplayRequest:
    """Empties the other books. They stay, since a host may take its settings from one of them."""
    books = (
        each
        if each.lorebook.book.id == book_id
        else replace(each, lorebook=Lorebook(each.lorebook.book, (), ()))
        for each in request.books
    )
    return replace(request, books=tuple(books))


def sentence_request(around: ReplayRequest, entry: Entry, sentence: str) -> ReplayRequest:
    """Returns a request for one message and this entry alone, with an ample budget and a winning roll."""
    owners = [bound.card_id for bound in around.books if bound.lorebook.book.id == entry.book_id]
    card = next((card for card in around.cards if card.id in owners), around.cards[0])
    return replace(
        around,
        books=tuple(_emptied(bound, entry) for bound in around.books),
        cards=(card,),
        messages=(Message(chat_id="", name=around.persona.name, text=sentence, is_user=True),),
        profile=replace(around.profile, tokenizer=_NO_VOCABULARY, budget=_AMPLE_BUDGET),
        roll=0,
    )


def _resolved_setup_of(library: Library, resolved: ResolvedSetup, book_id: str) -> ResolvedSetup:
    resolved = replace(resolved, book_choices={book_id: True})
    for binding in library.bindings(book_id):
        if binding.tier is Tier.CHARACTER and (card := library.find(Card, binding.owner_id)):
            return replace(resolved, chat=None, card=card, messages=())
        if persona := library.find(Persona, binding.owner_id):
            return replace(resolved, persona=persona)
        if chat := library.find(Chat, binding.owner_id):
            card, persona = library.find(Card, chat.card_id), library.find(Persona, chat.persona_id)
            return replace(resolved, chat=chat, card=card, persona=persona, messages=())
    return resolved


def _emptied(bound: BoundBook, entry: Entry) -> BoundBook:
    """Removes every other entry. The books stay, since a host may take its settings from one of them."""
    lorebook = bound.lorebook
    own = tuple(each for each in lorebook.entries if each.id == entry.id)
    return replace(bound, lorebook=Lorebook(lorebook.book, own, lorebook.folders if own else ()))
