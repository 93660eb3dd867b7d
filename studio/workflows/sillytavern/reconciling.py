"""Tells who changed what in a book that is both here and there.

Each exchange leaves a fingerprint of every entry as SillyTavern then had it. The side that still matches
its fingerprint is the side that did not change.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto
from itertools import filterfalse

from studio.formats.books import world_info
from studio.formats.codec import Export, NoticeCollector
from studio.formats.foreign_rules import translate_rules
from studio.formats.io.json_text import digest
from studio.formats.private_notes import without_notes
from studio.lore.book import Book, Lorebook
from studio.lore.entry import Entry
from studio.lore.fields import ADD_MEMO, ENTRY_FIELDS
from studio.project.edit import Edit
from studio.project.library import Library
from studio.project.records import SyncBase
from studio.workflows.merge.book_diff import BookDiff, Difference, Part, compare
from studio.workflows.merge.merging import merge
from studio.workflows.merge.text_diff import meaning_of
from studio.workflows.sillytavern.fetching import Fetched, lorebook_in
from studio.workflows.sillytavern.file_links import file_link, linked_record

CHANGED_IN_BOTH = "Changed both here and in SillyTavern. Ticking it replaces your version."
DELETED_THERE = "Changed here, but deleted in SillyTavern. Ticking it deletes it here too."


class _Side(Enum):
    HERE = auto()
    THERE = auto()
    BOTH = auto()


@dataclass(frozen=True, eq=False)
class Reconciliation:
    fetched: Fetched
    both: BookDiff
    incoming: Sequence[Difference]  # changed only there
    unsent: Sequence[Difference]  # changed only here
    conflicts: Sequence[Difference]

    @property
    def book(self) -> Book:
        return self.both.mine.book

    @property
    def changed_there(self) -> list[Difference]:
        return [each for each in (*self.incoming, *self.conflicts) if each.part is not Part.DETAILS]

    def as_question(self) -> BookDiff:
        return replace(self.both, differences=self.conflicts)

    def edit(self, library: Library, conceded: Sequence[Difference] = ()) -> Edit:
        """Takes what came in, and the conflicts that the user gave way on."""
        merged = merge(library, self.both, [*self.incoming, *conceded], "")
        return merged.then(note_exchange(library, self.book.id, self.fetched, self.both.paired))


def reconcile(library: Library, book_id: str, fetched: Fetched) -> Reconciliation:
    both = compare(library.lorebook(book_id), lorebook_in(fetched))
    book, link = linked_record(library, Book, fetched.address)
    is_as_before = bool(book and link and book.id == book_id and link.file_digest == fetched.digest)
    base = library.find(SyncBase, _base_id(book_id, fetched.address))
    judge = _Judge(both, base.fingerprints if base else {})
    sides: dict[_Side, list[Difference]] = {side: [] for side in _Side}
    for each in filterfalse(judge.is_translation, both.differences):
        sides[_Side.HERE if is_as_before else judge.side_of(each)].append(each)
    conflicts = [
        replace(each, caution=DELETED_THERE if each.mine and not each.theirs else CHANGED_IN_BOTH)
        for each in sides[_Side.BOTH]
    ]
    unsent = [each for each in sides[_Side.HERE] if each.part is not Part.DETAILS]
    return Reconciliation(fetched, both, sides[_Side.THERE], unsent, conflicts)


def note_exchange(library: Library, book_id: str, fetched: Fetched, paired: Mapping[str, Entry]) -> Edit:
    """Remembers how the book stands there. `paired` has the project's entries, by the id of theirs."""
    theirs = lorebook_in(fetched)
    name = _base_id(book_id, fetched.address)
    link = file_link(library, book_id, fetched.address, fetched.contents.format, fetched.digest)
    if link is library.record(link.id) and library.record(name):
        return Edit("")
    base = {paired.get(each.id, each).id: _fingerprint(each) for each in theirs.entries}
    return Edit(
        "", [link, SyncBase(id=name, owner_id=book_id, fingerprints=base | _whole_fingerprints(theirs))]
    )


class _Judge:
    def __init__(self, both: BookDiff, base: Mapping[str, str]) -> None:
        self._base = base
        self._my_wholes, self._their_wholes = map(_whole_fingerprints, (both.mine, both.theirs))
        paired_ids = {each.id for each in both.paired.values()}
        # An entry that was deleted or wholly rewritten here leaves its old self unpaired there.
        self._left_behind = {mark for key, mark in base.items() if key not in paired_ids}
        self._unpaired_there = {_fingerprint(e) for e in both.theirs.entries if e.id not in both.paired}
        sent = translate_rules(Export(both.mine), world_info.FORMAT, NoticeCollector()).lorebook or both.mine
        pairs = zip(both.mine.entries, sent.entries, strict=True)
        self._translated = {old.id: _fingerprint(new) for old, new in pairs if new is not old}

    def is_translation(self, difference: Difference) -> bool:
        """Tells whether the entry differs there only because sending translated another host's rules."""
        mine, theirs = difference.mine, difference.theirs
        return bool(mine and theirs and self._translated.get(mine.id) == _fingerprint(theirs))

    def _mark(self, mine: Entry) -> str:
        translated = self._translated.get(mine.id)
        return translated if translated and translated == self._base.get(mine.id) else _fingerprint(mine)

    def side_of(self, difference: Difference) -> _Side:
        mine, theirs, part = difference.mine, difference.theirs, difference.part
        if mine and theirs:
            return _side(self._base.get(mine.id), self._mark(mine), _fingerprint(theirs))
        if theirs:
            return _Side.HERE if _fingerprint(theirs) in self._left_behind else _Side.THERE
        if mine:
            before = self._base.get(mine.id)
            is_own = before is None or before in self._unpaired_there
            return _Side.HERE if is_own else _side(before, self._mark(mine), "")
        if part is Part.DETAILS:
            return _Side.THERE
        side = _side(self._base.get(part.name), self._my_wholes[part.name], self._their_wholes[part.name])
        # The tree is the studio's to arrange, and not worth a question.
        return _Side.HERE if side is _Side.BOTH and part is Part.ARRANGEMENT else side


def _side(before: str | None, mine: str, theirs: str) -> _Side:
    return _Side.HERE if theirs == before else _Side.THERE if mine == before else _Side.BOTH


def _base_id(book_id: str, address: str) -> str:
    return SyncBase.id_for(f"{book_id}:{digest(address)}")


def _fingerprint(entry: Entry) -> str:
    """Hashes what the entry means, since SillyTavern's editor fills in fields that a file left out."""
    values = (meaning_of(each, entry.values) for each in ENTRY_FIELDS if each is not ADD_MEMO)
    return digest([float(each) if isinstance(each, int) and abs(each) < 2**53 else each for each in values])


def _whole_fingerprints(lorebook: Lorebook) -> dict[str, str]:
    tree = [
        (
            [each.name for each in lorebook.folder_path(node)],
            node.map_key if isinstance(node, Entry) else (node.name, node.enabled),
        )
        for node in lorebook.walk()
    ]
    book = without_notes(lorebook.book)
    return {Part.SETTINGS.name: digest([book.values, book.enabled]), Part.ARRANGEMENT.name: digest(tree)}
