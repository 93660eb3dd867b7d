"""Our own corner of a file, `extensions.lore_studio`, and what else a book keeps of its file."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, Final

from studio.formats.books.dialects import EXTENSIONS
from studio.formats.io.json_text import object_at
from studio.lore.book import Book

OURS: Final = "lore_studio"


def ours_in(holder: Any) -> dict[str, Any]:
    """Returns a copy of our data, which the caller may change."""
    return dict(object_at(object_at(holder, EXTENSIONS), OURS))


def set_ours(holder: dict[str, Any], ours: Mapping[str, Any]) -> None:
    """Replaces our data; with none, leaves no trace. The holder's extensions are copied, not changed."""
    extensions = object_at(holder, EXTENSIONS)
    if ours:
        holder[EXTENSIONS] = {**extensions, OURS: dict(ours)}
    elif OURS in extensions:
        holder[EXTENSIONS] = {key: value for key, value in extensions.items() if key != OURS}


def exchange_unknown_fields(
    unknown: dict[str, Any], ours: dict[str, Any], origin: str, target: str
) -> dict[str, Any]:
    """Puts away the unknown fields of one family of formats, and takes out those of the other."""
    if origin == target:
        return unknown
    returning = object_at(ours, target)
    ours.pop(target, None)
    if unknown:
        ours[origin] = unknown
    return returning


def with_shell_of(book: Book, newer: Book) -> Book:
    """Gives the book what the other's file held. It counts as renamed only if it did before."""
    first_name = book.carried.get("name", newer.carried.get("name"))
    return replace(book, carried={**newer.carried, "name": first_name} if first_name else newer.carried)


def are_of_different_formats(one: Book, other: Book) -> bool:
    return len({each.carried["format"] for each in (one, other) if "format" in each.carried}) > 1
