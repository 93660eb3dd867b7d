"""The books in a Tavern Harness game export: the world's, and each character's. Import only."""

from collections.abc import Iterator
from typing import Any

from studio.formats.apps.app import rows_at, text_of
from studio.formats.books.dialects import LOOSE_BOOK, WORLD_INFO
from studio.formats.books.entry_writer import Target
from studio.formats.books.reader import read_book
from studio.formats.codec import Codec, Format, FormatError, NoticeCollector, OpenedFile, UnsupportedContent
from studio.formats.io.json_text import object_at, parse_json
from studio.lore.book import Lorebook
from studio.lore.contents import Contents
from studio.lore.record import JsonObject

FORMAT = Format("tavern-harness", "Tavern Harness game")


def _recognises(document: Any) -> bool:
    return isinstance(document, dict) and document.get("format") == "tavern-harness-gameplay"


def _owners(game: JsonObject, stem: str) -> Iterator[tuple[str, Any, str]]:
    """Returns each book's name, its JSON, and its fixed text."""
    world = object_at(game, "worldBook")
    name = text_of(world.get("name")).strip() or text_of(game.get("title")).strip() or stem
    yield name, world.get("characterBook"), text_of(world.get("content"))
    people = [object_at(each, "npc") for each in rows_at(game, "npcs")] + [object_at(game, "userPersona")]
    for person in people:
        yield f"{text_of(person.get('name')).strip() or 'Character'}'s lore", person.get("characterBook"), ""


def _respelled(entry: Any) -> Any:
    has_alias = isinstance(entry, dict) and "selective_logic" in entry
    return {"selectiveLogic": entry["selective_logic"], **entry} if has_alias else entry


def _book(name: str, raw: Any, fixed_text: str, notices: NoticeCollector) -> Lorebook | None:
    try:
        book = (parse_json(raw, notices) if raw.strip() else None) if isinstance(raw, str) else raw
        book = book if isinstance(book, dict) else {"entries": book}
        entries = [_respelled(entry) for entry in rows_at(book, "entries")]
    except FormatError as cause:
        raise FormatError(f"the book “{name}” in this game cannot be read: {cause}") from None
    dialect = WORLD_INFO if isinstance(book.get("entries"), dict) else LOOSE_BOOK
    if fixed_text.strip():
        notices.info("A world book’s fixed text became a constant entry.", name)
        spelling = (
            {"key": [], "order": 100} if dialect is WORLD_INFO else {"keys": [], "insertion_order": 100}
        )
        entries.append({"comment": name, "content": fixed_text, "constant": True, "position": 0, **spelling})
    if not entries:
        return None
    return read_book(book | {"name": name, "entries": entries}, name, Target(FORMAT.name, dialect), notices)


def _read(source: OpenedFile) -> Contents:
    books = [_book(*owner, source.notices) for owner in _owners(source.document, source.stem)]
    if not any(books):
        raise UnsupportedContent(
            "this Tavern Harness game has no world book, and no character in it has a lorebook."
        )
    source.notices.info(
        "This is a Tavern Harness game. Only its books were read, not its characters or chat."
    )
    return Contents(format=FORMAT.name, lorebooks=tuple(filter(None, books)))


CODEC = Codec(FORMAT, _read, recognises=_recognises, is_asked_first=True)
