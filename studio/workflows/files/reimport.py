"""Importing a file that is another version of a book in the project."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from studio.common.english import listed
from studio.formats.books.extension import are_of_different_formats
from studio.formats.notes.note import are_notes
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card, Picture
from studio.lore.entry import Entry
from studio.lore.record import JsonObject
from studio.project.database import reading
from studio.project.edit import Edit, Origin
from studio.project.history.deletions import Deletion, read_deleted
from studio.project.history.entry_versions import Versioned, walk_back
from studio.project.library import Library
from studio.project.project import Project
from studio.project.records import FileLink
from studio.workflows.files.exporting import card_holding
from studio.workflows.files.importing import ReadFile
from studio.workflows.merge.book_diff import BookDiff, Cards, Difference, Part, Status, compare
from studio.workflows.merge.entry_matching import are_related, pair_entries, text_of
from studio.workflows.merge.following_notes import compare_with_notes
from studio.workflows.merge.merging import card_edit, merge
from studio.workflows.merge.text_diff import changed_fields

EDITED = "You have edited this here, and accepting the change replaces your edit."
OLDER = "The file has one of your earlier versions."
DELETED = "You deleted this here."
ONLY_HERE = "The file does not have this. Accepting the change deletes it here."
_PROSE = ("description", "personality", "scenario", "first_mes")
_CAUTIONS = {
    Part.SETTINGS: "This replaces the settings that the book has here.",
    Part.ARRANGEMENT: "This replaces the way you have arranged the book.",
}


@dataclass(frozen=True)
class Update:
    """A file and the book that it may update, with all that comparing them needs of the project."""

    file: ReadFile
    mine: Lorebook
    cards: Cards | None
    links: Sequence[FileLink]  # between the two
    project_path: Path
    deletions: Sequence[Deletion]
    other_books: Sequence[Lorebook]

    def compare(self) -> BookDiff:
        """Compares, and suggests the harmless differences. It is slow, and can run on any thread."""
        theirs = self.file.contents.lorebooks[0]
        if are_notes(self.file.contents):
            both, clashes = compare_with_notes(self.mine, theirs)
            cautions = dict.fromkeys(clashes, EDITED)
        else:
            both = compare(self.mine, theirs, self.cards)
            cautions = dict(self._overwritten(both))
        cautions |= dict(self._unwanted(both))
        by_part = dict(_CAUTIONS)
        if are_of_different_formats(both.mine.book, both.theirs.book):
            by_part[Part.DETAILS] = (
                "The book came in another format, and this drops what only that file held."
            )
        advised = []
        for each in both.differences:
            caution = cautions.get(each) or by_part.get(each.part, "")
            caution = ONLY_HERE if each.status is Status.REMOVED else caution
            advised.append(replace(each, caution=caution, is_suggested=not caution))
        return replace(both, differences=advised)

    def is_known(self, both: BookDiff) -> bool:
        """Tells whether the book came from or went to this file, and there is nothing to take."""
        is_untouched = any(link.file_digest == _place_of(self.file)[1] for link in self.links)
        return bool(self.links) and (not both.differences or (both.reads_the_same and is_untouched))

    def edit(self, library: Library, both: BookDiff, chosen: Sequence[Difference]) -> Edit:
        file, label = self.file, f"merge {self.file.path.name}"
        path, digest = _place_of(file)
        link = FileLink(
            subject_id=self.mine.book.id,
            card_id=self.cards.mine.id if self.cards and self.cards.mine else None,
            path=path,
            format=file.contents.format,
            exported=False,
            file_digest=digest,
        )
        linking = Edit(label, [link], [each for each in self.links if not each.exported])
        return replace(merge(library, both, chosen, label).then(linking), origin=Origin.FILE)

    def _overwritten(self, both: BookDiff) -> Iterator[tuple[Difference, str]]:
        """Changes to what the user has written since it last came from a file, or went to this one."""
        rows: dict[str, tuple[Difference, Versioned, Versioned]] = {}
        for each in both.differences:
            if each.mine and each.theirs:
                rows[each.mine.id] = (each, each.mine, each.theirs)
            elif each.part is Part.CARD and (cards := self.cards) and cards.mine:
                if cards.mine.name != cards.theirs.name:
                    yield each, f"This turns the card “{cards.mine.name}” into “{cards.theirs.name}”."
                elif cards.my_picture and cards.has_other_picture:
                    yield each, "This replaces the card’s picture too."
                else:
                    rows[cards.mine.id] = (each, cards.mine, cards.theirs)
        exported_at = max((link.at for link in self.links if link.exported), default=0)
        untouched, older, seen = set(), set(), set()
        with reading(self.project_path) as db:
            for key, version in walk_back(db, [mine for _, mine, _ in rows.values()]):
                _, mine, theirs = rows[key]
                was_exported = key not in seen and exported_at > (version.at or 0)
                was_read = version.from_file or (version.at is None and bool(mine.carried))
                if was_exported:
                    seen.add(key)
                if (was_exported or was_read) and _are_alike(mine, version.values):
                    untouched.add(key)
                if _are_alike(theirs, version.values):
                    older.add(key)
        for key, (row, mine, theirs) in rows.items():
            if key in older and mine.values != theirs.values:
                yield row, OLDER
            elif key not in untouched:
                yield row, EDITED

    def _unwanted(self, both: BookDiff) -> Iterator[tuple[Difference, str]]:
        """Entries that are new to the book only because the user deleted them, or moved them away."""
        if not (added := [(each, each.theirs) for each in both.differences if each.theirs and not each.mine]):
            return
        records = (r for each in self.deletions for r in read_deleted(self.project_path, each).records)
        gone = [each for each in records if isinstance(each, Entry) and each.book_id == self.mine.book.id]
        deleted = pair_entries(gone, [entry for _, entry in added])
        homes = _homes_by_text(self.other_books)
        for row, entry in added:
            if entry.id in deleted:
                yield row, DELETED
            elif home := homes.get(text_of(entry)):
                yield row, f"“{home.name}” has an entry with this text."


def find_update(project: Project, file: ReadFile) -> Update | None:
    """Finds the book that is linked to this file, else one of its name, else one with its entries."""
    library, contents = project.library, file.contents
    if len(contents.lorebooks) != 1 or contents.transcripts:
        return None
    theirs, card = contents.lorebooks[0], next(iter(contents.cards), None)
    linked = {link.subject_id for link in _links_to(library, file)}
    texts = _texts(theirs.entries)

    def kinship(mine: Lorebook) -> tuple[bool, bool, float]:
        own, holder = _texts(mine.entries), card_holding(library, mine.book.id)
        share = len(own & texts) / max(len(own), len(texts), 2)  # one text alone is never "mostly"
        if card and holder:
            is_namesake = holder.name == card.name and (
                _share_prose(holder, card) or are_related(mine.entries, theirs.entries)
            )
        else:  # a name alone says little: many books are called "Notes" or "lorebook"
            is_namesake = _is_named(mine.book, theirs.book.name) and are_related(mine.entries, theirs.entries)
        return mine.book.id in linked, is_namesake, share

    ranked = [(kinship(each), each) for each in library.lorebooks()]
    related = [(rank, each) for rank, each in ranked if rank[0] or rank[1] or rank[2] > 0.5]
    return update_of(project, max(related, key=lambda each: each[0])[1].book.id, file) if related else None


def update_of(project: Project, book_id: str, file: ReadFile) -> Update:
    library, contents = project.library, file.contents
    links = [link for link in _links_to(library, file) if link.subject_id == book_id]
    cards = None
    if contents.cards:
        exported_in = (library.find(Card, link.card_id) for link in links)
        mine = next(filter(None, exported_in), None) or card_holding(library, book_id)
        cards = _cards(library, mine, file)
    deletions = [each for each in project.deleted() if book_id in each.book_ids]
    others = [each for each in library.lorebooks() if each.book.id != book_id]
    return Update(file, library.lorebook(book_id), cards, links, project.path, deletions, others)


def was_imported(library: Library, file: ReadFile) -> bool:
    """Tells whether a book or card of the project came from some version of this file."""
    if not (file.contents.lorebooks or file.contents.cards):
        return False
    return any(not link.exported and library.record(link.subject_id) for link in _links_to(library, file))


def compare_lone_card(library: Library, file: ReadFile) -> BookDiff | None:
    """Compares a card that has no book with the card that came from its file, if there is one."""
    contents = file.contents
    if contents.lorebooks or len(contents.cards) != 1:
        return None
    linked = (library.find(Card, link.card_id) for link in _links_to(library, file) if not link.exported)
    if (mine := next(filter(None, linked), None)) is None:
        return None
    no_book = Lorebook(Book(name=mine.name))
    both = compare(no_book, no_book, _cards(library, mine, file))
    caution = "This replaces the card here, with any edits that you made to it."
    changes = [replace(each, caution=caution) for each in both.differences if each.part is Part.CARD]
    return replace(both, differences=changes)


def lone_card_edit(library: Library, file: ReadFile, cards: Cards) -> Edit:
    links = [replace(each, file_digest=file.digest) for each in _links_to(library, file) if not each.exported]
    edit = Edit(f"merge {file.path.name}", links).then(card_edit(library, cards, "", {Part.CARD}))
    return replace(edit, origin=Origin.FILE)


def duplicates_in(library: Library, file: ReadFile) -> str:
    """Sentences for an import's summary, about what the project holds already. Call it before importing."""
    sentences, present = [], library.lorebooks()
    homes = _homes_by_text(present) if file.contents.lorebooks else {}
    for theirs in file.contents.lorebooks:
        found = [homes[text] for text in map(text_of, theirs.entries) if text in homes]
        if twin := next((each for each in present if found and _has_same_entries(each, theirs)), None):
            sentences.append(f"Its entries are identical to those of “{twin.book.name}”.")
        elif found:
            names = list(dict.fromkeys(book.name for book in found))
            where = listed([f"“{name}”" for name in names])
            sentences.append(
                f"1 of its entries repeats text that is already in {where}."
                if len(found) == 1
                else f"{len(found):,} of its entries repeat text that is already in {where}."
            )
    return " ".join(sentences)


def _cards(library: Library, mine: Card | None, file: ReadFile) -> Cards:
    theirs, pictures = file.contents.cards[0], file.contents.pictures
    my_picture = library.find(Picture, mine.picture_id) if mine else None
    their_picture = next((each for each in pictures if each.id == theirs.picture_id), None)
    return Cards(mine, theirs, my_picture, their_picture, [each for each in pictures if each.is_shared])


def _has_same_entries(mine: Lorebook, theirs: Lorebook) -> bool:
    if len(mine.entries) != len(theirs.entries) or _texts(mine.entries) != _texts(theirs.entries):
        return False
    one, other = (sorted(each.entries, key=lambda e: (text_of(e), e.label)) for each in (mine, theirs))
    return not any(changed_fields(a.values, b.values) for a, b in zip(one, other, strict=True))


def _are_alike(record: Versioned, values: JsonObject) -> bool:
    if isinstance(record, Card):
        return record.values == values
    return not changed_fields(record.values, values)


def _share_prose(mine: Card, theirs: Card) -> bool:
    return any(mine.values.get(name) and mine.values[name] == theirs.values.get(name) for name in _PROSE)


def _is_named(book: Book, name: str) -> bool:
    return book.name.strip().casefold() == name.strip().casefold()


def _place_of(file: ReadFile) -> tuple[str, str]:
    return file.place_of(next((each.book.id for each in file.contents.lorebooks), ""))


def _links_to(library: Library, file: ReadFile) -> list[FileLink]:
    path = Path(_place_of(file)[0])
    named = (link for link in library.all(FileLink) if Path(link.path).name == path.name)
    return [link for link in named if Path(link.path).resolve() == path.resolve()]


def _texts(entries: Iterable[Entry]) -> set[str]:
    return set(map(text_of, entries)) - {""}


def _homes_by_text(lorebooks: Iterable[Lorebook]) -> dict[str, Book]:
    return {text: each.book for each in lorebooks for text in _texts(each.entries)}
