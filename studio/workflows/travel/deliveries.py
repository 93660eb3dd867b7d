"""Which kind of file each host is given of a book."""

from dataclasses import replace
from typing import NamedTuple

from studio.formats import registry
from studio.lore.book import Book
from studio.lore.profile import Profile
from studio.project.library import Library
from studio.project.records import FileLink
from studio.workflows.files.export_destinations import ExportDestination, FileKind
from studio.workflows.files.exporting import destination_of, kind_of


class Delivery(NamedTuple):
    """How one book is exported."""

    book_id: str
    destination: ExportDestination
    kind: FileKind
    card_id: str | None = None  # what it goes into, if the file is a card; None for a new one
    without_unused: bool = False

    @property
    def is_in_card(self) -> bool:
        return registry.format_named(self.kind[0]).holds_card

    def applied_to(self, profile: Profile) -> Profile:
        return replace(
            profile, settings={**profile.settings, **self.destination.replayed_with.get(self.kind, {})}
        )


def delivery_of(library: Library, link: FileLink) -> Delivery:
    return Delivery(
        link.subject_id, destination_of(library, link), kind_of(link), link.card_id, link.without_unused
    )


def deliveries(library: Library, host: str) -> list[Delivery]:
    """Lists the project's exports to a host, the newest last."""
    links = sorted((each for each in library.all(FileLink) if each.exported), key=lambda each: each.at)
    found = (delivery_of(library, each) for each in links if library.find(Book, each.subject_id))
    return [each for each in found if each.destination.host == host]
