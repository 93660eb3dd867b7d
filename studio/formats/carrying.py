"""Handing what one book's file held to another book."""

from dataclasses import replace

from studio.lore.book import Book


def with_shell_of(book: Book, newer: Book) -> Book:
    """The book as if it came from the other's file. It counts as renamed only if it did before."""
    first_name = book.carried.get("name", newer.carried.get("name"))
    return replace(book, carried={**newer.carried, "name": first_name} if first_name else newer.carried)


def are_of_different_formats(one: Book, other: Book) -> bool:
    return len({each.carried["format"] for each in (one, other) if "format" in each.carried}) > 1
