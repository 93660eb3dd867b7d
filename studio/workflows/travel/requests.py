"""The open chat as each host would have it, with the files that it would be given.

A host loads an entry through the code that writes it for that host. So a request need only say which kind of
file a book goes out in.
"""

from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from studio.engine.request import BoundBook, ReplayRequest
from studio.formats import registry
from studio.formats.codec import Export, ExportOptions, NoticeCollector
from studio.formats.unused import prepare_unused
from studio.hosts.registry import HOSTS
from studio.lore.book import Book
from studio.lore.tiers import Tier
from studio.project.library import Library
from studio.project.records import FileLink
from studio.workflows.files.export_destinations import ExportDestination, FileKind
from studio.workflows.files.exporting import destination_of, kind_of
from studio.workflows.simulate.baselines import under_profile
from studio.workflows.simulate.source_data import engine_records
from studio.workflows.travel.published import profile_for, published_hosts


class Delivery(NamedTuple):
    """How one book is exported."""

    book_id: str
    destination: ExportDestination
    kind: FileKind
    without_unused: bool = False


def delivery_of(library: Library, link: FileLink) -> Delivery:
    return Delivery(link.subject_id, destination_of(library, link), kind_of(link), link.without_unused)


def deliveries(library: Library) -> list[Delivery]:
    """Lists the project's exports to hosts, the newest last."""
    links = sorted((each for each in library.all(FileLink) if each.exported), key=lambda each: each.at)
    found = (delivery_of(library, each) for each in links if library.find(Book, each.subject_id))
    return [each for each in found if each.destination.host]


def other_requests(
    library: Library, home: ReplayRequest, tried: Delivery | None = None
) -> Iterator[ReplayRequest]:
    """Yields one for each other host. A book goes as it was last exported there, or as `tried`."""
    return (request_on(library, home, host, tried) for host in HOSTS if host != home.profile.host)


def request_on(library: Library, home: ReplayRequest, host: str, tried: Delivery | None) -> ReplayRequest:
    request = under_profile(home, profile_for(library, home.profile, host), home.profile.tokenizer)
    known = [*deliveries(library), *filter(None, [tried])]
    for delivery in {each.book_id: each for each in known if each.destination.host == host}.values():
        if uses_book(request, delivery.book_id):
            request = _delivered(library, request, delivery)
    return request


def uses_book(request: ReplayRequest, book_id: str) -> bool:
    return any(each.lorebook.book.id == book_id for each in request.books)


def _delivered(library: Library, request: ReplayRequest, delivery: Delivery) -> ReplayRequest:
    book_id, is_in_card = delivery.book_id, registry.format_named(delivery.kind[0]).holds_card
    lorebook = engine_records(library).lorebook(library.lorebook(book_id), is_in_card=is_in_card)
    if delivery.without_unused:
        export = Export(lorebook, options=ExportOptions(without_unused=True))
        lorebook = prepare_unused(export, NoticeCollector()).lorebook or lorebook
    cards, holder = list(request.cards), next((c for c in request.cards if c.book_id == book_id), None)
    if holder and not is_in_card:
        cards[cards.index(holder)] = replace(holder, book_id=None)
    elif is_in_card and not holder:
        cards[0] = holder = replace(cards[0], book_id=book_id)

    def given(bound: BoundBook) -> BoundBook:
        if holder and is_in_card:
            return BoundBook(lorebook, Tier.CHARACTER, holder.id if len(cards) == 1 else bound.card_id)
        return replace(bound, lorebook=lorebook)

    books = tuple(given(each) if each.lorebook.book.id == book_id else each for each in request.books)
    settings = {**request.profile.settings, **delivery.destination.replayed_with.get(delivery.kind, {})}
    return replace(
        request, books=books, cards=tuple(cards), profile=replace(request.profile, settings=settings)
    )


def suggested_hosts(library: Library) -> list[str]:
    """Lists the hosts that books were exported for, and that the project does not name yet."""
    exported = {each.destination.host for each in deliveries(library)}
    return [name for name in HOSTS if name in exported and name not in published_hosts(library)]
