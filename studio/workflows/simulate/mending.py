"""Edits to the lore that start from a chat or its report."""

from collections.abc import Iterable, Mapping, Sequence

from rapidfuzz import fuzz

from studio.common.english import counted
from studio.lore import fields
from studio.lore.book import Book
from studio.lore.card import Card, Persona
from studio.lore.entry import Entry, new_entry_values
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.simulate.missing_names import NameSearch
from studio.workflows.simulate.simulation import ResolvedSetup, books_in_use
from studio.workflows.tree.arranging import TreePosition, add_entry
from studio.workflows.tree.books import add_book
from studio.workflows.write.writing import with_field

_LONGEST_KEY = 80
_AROUND_WORDS = " \t\u00a0\u200b\u2029*_\"'“”‘’«»()[],.;:!?…–—。，、「」"


def key_from(selection: str) -> str:
    """Returns the selected words without the marks around them, or nothing if they would make no key."""
    words = selection.strip(_AROUND_WORDS)
    return words if len(words) <= _LONGEST_KEY and len(words.splitlines()) == 1 else ""


def home_books(library: Library, resolved: ResolvedSetup) -> list[Book]:
    """Returns the books in which a new entry would take part in the replay, the largest first."""
    books = (library.get(Book, book_id) for book_id, used in books_in_use(library, resolved).items() if used)
    return sorted(
        (book for book in books if book.enabled), key=lambda book: -len(library.lorebook(book.id).entries)
    )


def entry_for(library: Library, words: str, book: Book | None) -> Edit:
    """With no book, it makes a global one."""
    values = {fields.TITLE.name: words, fields.KEYS.name: [words]}
    if book:
        return add_entry(library, TreePosition(book.id), **values)
    edit = add_book(library, "New book")
    entry = Entry(book_id=edit.first(Book).id, uid=0, values=new_entry_values() | values)
    return Edit("new entry", [*edit.put, entry])


def remove_keys(library: Library, keys: Mapping[str, Iterable[str]], *, keep_one: bool = False) -> Edit:
    """Takes keys by entry id. With `keep_one`, an entry that would be left with no key is left alone."""
    changed, removed = [], 0
    for entry_id, unwanted in keys.items():
        if entry := library.find(Entry, entry_id):
            doomed, before = {key.strip() for key in unwanted}, entry.get(fields.KEYS)
            kept = [key for key in before if key.strip() not in doomed]
            if kept != before and (any(map(str.strip, kept)) or not keep_one):
                changed.append(with_field(entry, fields.KEYS, kept))
                removed += len(before) - len(kept)
    what = counted(removed, "key")
    return Edit(f"remove {what}", changed, done=f"Removed {what}.", is_plain=True)


def likely_owners(entries: Sequence[Entry], words: str) -> list[Entry]:
    """Sorts entries so that those whose title or keys are most like the words come first."""
    wanted = words.casefold()

    def likeness(entry: Entry) -> float:
        return max(fuzz.ratio(wanted, name.casefold()) for name in (entry.label, *entry.get(fields.KEYS)))

    return sorted(entries, key=likeness, reverse=True)


def name_search(library: Library) -> NameSearch:
    speakers: list[Card | Persona] = [*library.all(Card), *library.all(Persona)]
    return NameSearch(
        tuple(library.transcripts()),
        tuple(library.all(Entry)),
        tuple(each.name for each in speakers),
    )
