"""Sending a book to an install: first what it would change there, then the write."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from studio.common.errors import StudioError
from studio.formats import registry
from studio.formats.books import world_info
from studio.formats.codec import Export, Rendered
from studio.formats.io.file_names import is_same_world, safe_file_stem, world_file_stem
from studio.lore.book import Book, Lorebook
from studio.lore.record import Record
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import FileLink
from studio.services.sillytavern.install import Install
from studio.workflows.merge.book_diff import Difference, compare
from studio.workflows.merge.entry_matching import pair_entries
from studio.workflows.sillytavern.card_lore import CardThere, cards_using, find_card
from studio.workflows.sillytavern.fetching import books_prefix, lorebook_in, parse_book
from studio.workflows.sillytavern.file_links import linked_records
from studio.workflows.sillytavern.reconciling import note_exchange, reconcile

_LOST = "This was changed in SillyTavern since you last imported or sent it. Sending undoes that."


class Sent(NamedTuple):
    edit: Edit  # remembers the exchange
    backups: list[Path]
    about_cards: list[str]


@dataclass(frozen=True)
class Sending:
    install: Install
    library: Library  # a copy
    book_id: str
    name: str  # there
    rendered: Rendered
    there: bytes | None  # None for a new book
    differences: Sequence[Difference]  # from the book there to this one
    changes_there: int  # since the two last met
    is_stranger: bool  # the book there only shares the name
    cards: Sequence[CardThere]  # those whose lore this book is
    card_name: str  # of the card whose World Info it replaces, if any

    def send(self) -> Sent:
        """Writes the book, and then its cards. Raises ChangedMeanwhile."""
        backup = self.install.write_book(self.name, self.rendered.data, replacing=self.there)
        # A server writes the JSON in its own way.
        stored = parse_book(self.install, self.name, self.install.read_book(self.name) or self.rendered.data)
        paired = pair_entries(self.library.lorebook(self.book_id).entries, lorebook_in(stored).entries)
        edit = note_exchange(self.library, self.book_id, stored, paired)
        updates = [each.update(self.install, self.name, lorebook_in(stored)) for each in self.cards]
        return Sent(
            edit.then(Edit("", remove=self._outdated_links(stored.address))),
            list(filter(None, (backup, *(path for _, path in updates)))),
            [said for said, _ in updates],
        )

    def _outdated_links(self, address: str) -> list[FileLink]:
        """One book here stands for one book there."""
        inside = books_prefix(self.install)
        return [
            link
            for book, link in linked_records(self.library, Book)
            if link.path.startswith(inside) and (book.id == self.book_id) != (link.path == address)
        ]


def prepare_sending(install: Install, records: Iterable[Record], book_id: str, name: str = "") -> Sending:
    """Sends under `name`, else its name there, else the one that its card links to, else its own."""
    library = Library(records)
    lorebook = library.lorebook(book_id)
    install.progress.step("Reading the book in SillyTavern…")
    linked_names = _names_there(install, library, book_id)
    tied = next(iter(linked_names), "")
    users = cards_using(library, lorebook, tied)
    found = [(card, find_card(install, library, card)) for card in users]
    cards = list({each.avatar: each for _, each in found if each}.values())
    links = ((each.card.linked_book_name if each else "") or card.linked_book_name for card, each in found)
    world = next(filter(world_file_stem, links), "")
    if tied == safe_file_stem(world) != world_file_stem(world) and world:
        tied = ""  # the card never reads Re_Zero.json
    is_for_card = bool(world) and not (name or tied)
    if is_for_card:
        name = install.find_book(world) or world_file_stem(world)
    else:
        name = _file_name(install, name or tied or lorebook.book.name)
    there = install.read_book(name)
    install.progress.step("Comparing…")
    named = replace(lorebook, book=replace(lorebook.book, name=name))
    rendered = registry.render(world_info.FORMAT.name, Export(named))
    ours = lorebook_in(parse_book(install, name, rendered.data))
    if there is None:
        added = [each for each in compare(Lorebook(Book(name=name)), ours).differences if each.theirs]
        return Sending(install, library, book_id, name, rendered, None, added, 0, False, cards, "")
    try:
        fetched = parse_book(install, name, there)
    except StudioError as error:
        raise StudioError(f"{error} Repair or remove that file in SillyTavern, and send again.") from None
    is_stranger = name not in linked_names
    changed = [] if is_stranger else reconcile(library, book_id, fetched).changed_there
    differences = _with_cautions(compare(lorebook_in(fetched), ours).differences, changed)
    card_name = users[0].name if is_for_card and is_stranger else ""
    return Sending(
        install,
        library,
        book_id,
        name,
        rendered,
        there,
        differences,
        len(changed),
        is_stranger,
        cards,
        card_name,
    )


def _file_name(install: Install, name: str) -> str:
    """On most disks, names that differ only in case are one file."""
    present = install.book_names()
    stem = name if name in present else world_file_stem(name)
    stem = stem if stem.strip(". ") else safe_file_stem(name)
    return stem if stem in present else next((each for each in present if is_same_world(each, stem)), stem)


def _names_there(install: Install, library: Library, book_id: str) -> list[str]:
    inside = books_prefix(install)
    paths = (link.path for book, link in linked_records(library, Book) if book.id == book_id)
    return [
        path[len(inside) : -len(".json")]
        for path in paths
        if path.startswith(inside) and path.endswith(".json")
    ]


def _with_cautions(differences: Sequence[Difference], changed: Sequence[Difference]) -> list[Difference]:
    """Those that undo a change made there come first. The two comparisons run in opposite directions."""
    altered = {each.theirs.id for each in changed if each.theirs}
    deleted = {each.title for each in changed if not each.theirs}
    marked = [
        replace(each, caution=_LOST)
        if (each.mine.id in altered if each.mine else each.title in deleted)
        else each
        for each in differences
    ]
    return sorted(marked, key=lambda each: not each.caution)
