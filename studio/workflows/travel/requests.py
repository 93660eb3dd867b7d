"""The open chat as each host would have it, with the files that it would be given.

A host loads an entry through the code that writes it for that host. So a request need only say which kind of
file a book goes out in.
"""

from collections.abc import Iterator
from dataclasses import replace

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats import registry
from studio.formats.codec import Export, ExportOptions, NoticeCollector
from studio.formats.foreign_rules import translate_rules
from studio.formats.unused import prepare_unused
from studio.hosts.registry import HOSTS
from studio.lore.card import Card
from studio.lore.card_fields import ASSETS
from studio.lore.tiers import Tier
from studio.project.library import Library
from studio.workflows.simulate.baselines import under_profile
from studio.workflows.simulate.source_data import engine_records
from studio.workflows.travel.deliveries import Delivery, deliveries
from studio.workflows.travel.published import profile_for


def other_requests(
    library: Library, home: ReplayRequest, tried: Delivery | None = None
) -> Iterator[ReplayRequest]:
    """Yields one for each other host. A book goes as it was last exported there, or as `tried`."""
    return (request_on(library, home, host, tried) for host in HOSTS if host != home.profile.host)


def request_on(library: Library, home: ReplayRequest, host: str, tried: Delivery | None) -> ReplayRequest:
    request = under_profile(home, profile_for(library, home.profile, host), home.profile.tokenizer)
    card_ids = {card.id for card in home.cards}
    known = [each for each in deliveries(library, host) if not each.is_in_card or each.card_id in card_ids]
    known += [tried] if tried and tried.destination.host == host else []
    for delivery in {each.book_id: each for each in known}.values():
        if uses_book(request, delivery.book_id):
            request = _delivered(library, request, delivery)
    return request


def uses_book(request: ReplayRequest, book_id: str) -> bool:
    return any(each.lorebook.book.id == book_id for each in request.books)


def _delivered(library: Library, request: ReplayRequest, delivery: Delivery) -> ReplayRequest:
    book_id, records = delivery.book_id, engine_records(library)
    card = library.find(Card, delivery.card_id) if delivery.is_in_card else None
    export = Export(library.lorebook(book_id), card)
    export = translate_rules(export, registry.format_named(delivery.kind[0]), NoticeCollector())
    lorebook = records.lorebook(export.lorebook or library.lorebook(book_id), is_in_card=delivery.is_in_card)
    if delivery.without_unused:
        export = Export(lorebook, options=ExportOptions(without_unused=True))
        lorebook = prepare_unused(export, NoticeCollector()).lorebook or lorebook
    cards = [replace(each, book_id=None) if each.book_id == book_id else each for each in request.cards]
    at = next((at for at, each in enumerate(cards) if each.id == delivery.card_id), 0)
    if delivery.is_in_card:
        # A card from outside the chat decides how the book is written. The chat keeps its character.
        file = records.record(card) if card else Card(values={})
        values = {**cards[at].values, ASSETS.key: file.values.get(ASSETS.key)}
        cards[at] = replace(
            cards[at], book_id=book_id, values=values, version=file.version, carried=file.carried
        )

    def given(bound: BoundBook) -> BoundBook:
        if delivery.is_in_card:
            return BoundBook(lorebook, Tier.CHARACTER, bound.card_id and cards[at].id)
        return replace(bound, lorebook=lorebook)

    books = tuple(given(each) if each.lorebook.book.id == book_id else each for each in request.books)
    return replace(request, books=books, cards=tuple(cards), profile=delivery.applied_to(request.profile))
