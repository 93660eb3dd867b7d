"""The handbook: a lorebook on writing lorebooks. It is never stored, so it is always the shipped one."""

from dataclasses import replace

from studio.lore import fields
from studio.lore.book import Folder, Lorebook
from studio.lore.entry import Entry
from studio.project.edit import Edit
from studio.project.library import Library
from studio.workflows.samples.shipped_books import book_from, nodes_from, read_source
from studio.workflows.tree.books import unused_book_name


def read_handbook() -> Lorebook:
    """Reads the handbook, with new ids each time."""
    source = read_source("handbook/handbook.toml")
    book = book_from(source)
    nodes = list(nodes_from(book, source))
    return Lorebook(
        book,
        tuple(node for node in nodes if isinstance(node, Entry)),
        tuple(node for node in nodes if isinstance(node, Folder)),
    )


def copy_handbook(library: Library) -> Edit:
    """Copies the handbook as an ordinary book, bound to nothing."""
    handbook = read_handbook()
    book = replace(handbook.book, name=unused_book_name(library, handbook.book.name))
    return Edit("copy the handbook", [book, *handbook.folders, *handbook.entries])


def search(handbook: Lorebook, query: str) -> list[Entry]:
    """Finds the entries that hold every word. Those with the words in their title or keys come first."""
    words = query.casefold().split()

    def holds(entry: Entry, *more: str) -> bool:
        text = " ".join((entry.label, *entry.get(fields.KEYS), *more)).casefold()
        return all(word in text for word in words)

    found = [entry for entry in handbook.entries if holds(entry, entry.get(fields.CONTENT))]
    return sorted(found, key=lambda entry: not holds(entry))
