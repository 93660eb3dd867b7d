"""Compares a book with the notes that it came from. Notes have no rules, so the book's own stay."""

from dataclasses import replace

from studio.formats.notes.note import source_of, updated
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.workflows.merge.book_diff import BookDiff, Difference, Part, compare
from studio.workflows.merge.entry_matching import pair_entries


def compare_with_notes(mine: Lorebook, notes: Lorebook) -> tuple[BookDiff, list[Difference]]:
    """Also returns the differences that would overwrite words written here."""
    paired, entries, overwritten = _paired(mine, notes), [], set()
    for theirs in notes.entries:
        if own := paired.get(theirs.id):
            merged, overwrites = updated(own, theirs)
            theirs = replace(merged, book_id=theirs.book_id, folder_id=theirs.folder_id, place=theirs.place)
            if overwrites:
                overwritten.add(own.id)
        entries.append(theirs)
    both = compare(mine, Lorebook(notes.book, tuple(entries), notes.folders))
    has_moved = any(
        source_of(paired[each.id]) != source_of(each) for each in notes.entries if each.id in paired
    )
    differences = [
        each
        for each in both.differences
        if (each.part is Part.ARRANGEMENT and has_moved)
        or each.theirs
        or (each.mine and source_of(each.mine))
    ]
    clashes = [each for each in differences if each.theirs and each.theirs.id in overwritten]
    return replace(both, differences=differences), clashes


def _paired(mine: Lorebook, notes: Lorebook) -> dict[str, Entry]:
    """Pairs by file or heading, and then by likeness, which finds a note that was renamed."""
    by_source: dict[str, list[Entry]] = {}
    for entry in mine.entries_in_tree_order():
        by_source.setdefault(source_of(entry), []).append(entry)
    paired = {each.id: own.pop(0) for each in notes.entries if (own := by_source.get(source_of(each)))}
    left = [entry for each in by_source.values() for entry in each]
    return paired | pair_entries(left, [each for each in notes.entries if each.id not in paired])
