"""Writes a character card of any version, as JSON or into a PNG."""

import time
from collections.abc import Callable
from typing import Any

from studio.common.errors import StudioError
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.books.writer import write_book, written_name
from studio.formats.cards.assets import for_plain_card
from studio.formats.cards.card_fields import BOOK, clean_card_field, convert_fields
from studio.formats.cards.cover import make_cover
from studio.formats.cards.edits import has_outgrown
from studio.formats.cards.png_chunks import embed_card
from studio.formats.cards.reader import card_target, copies_in
from studio.formats.codec import Export, NoticeCollector
from studio.formats.io.file_names import is_same_world
from studio.formats.io.files import errors_named
from studio.formats.io.json_text import digest, dump_json, object_at, same
from studio.formats.risu.card_lines import BOOK_DIGEST, FROM_ARCHIVE, add_lines
from studio.lore.book import Lorebook
from studio.lore.card import Card
from studio.lore.record import JsonObject


def write_card(
    export: Export,
    version: int,
    notices: NoticeCollector,
    respell: Callable[[dict[str, Any]], None] | None = None,
) -> bytes:
    """`respell` changes the card's data for one application."""
    with errors_named("The card’s picture"):
        export = for_plain_card(export, version, notices)
    card = export.card or card_for(export.lorebook)
    document = card_document(card, export, version, notices)
    if respell:
        respell(document["data"])
    if export.ending.lower() != ".png":
        if export.picture:
            notices.loss("A JSON card has no place for the picture.")
        return dump_json(document)
    picture = export.picture.data if export.picture else make_cover(card.name)
    with errors_named(f"The picture of “{card.name}”"):
        if version < 3:
            return embed_card(picture, document)
        is_alike = card.version == 3 and card.carried.get("chunks_alike")
        return embed_card(picture, document if is_alike else document | _labels(2), document)


def card_for(lorebook: Lorebook | None) -> Card:
    if lorebook is None:
        raise StudioError("There is no card or lorebook to export.")
    return Card(values={"name": lorebook.book.name})


def _labels(version: int) -> dict[str, str]:
    return {"spec": f"chara_card_v{version}", "spec_version": f"{version}.0"}


def card_document(
    card: Card, export: Export, version: int, notices: NoticeCollector, *, is_archive: bool = False
) -> dict[str, Any]:
    lorebook = export.lorebook
    at_home = card_target(version).is_home_of(card.carried) and not has_outgrown(card)
    data, beside = (
        (_home_fields(card), {}) if at_home else convert_fields(card.values, card.version, version, notices)
    )
    if version > 1:
        _link_book(data, card, lorebook, notices)
    elif lorebook and not (at_home and "book_name" in card.carried):
        notices.loss(f"A V1 card has no place for a book: “{lorebook.book.name}” was left out. Use V2 or V3.")
        lorebook = None
    if lorebook:
        book = write_book(lorebook, card_target(version), notices)
        goes_back = at_home and is_archive == card.carried.get(FROM_ARCHIVE, False)
        if not export.options.keeps_texts:
            add_lines(
                book, card.carried.get(BOOK_DIGEST) if goes_back else None, notices, is_archive=is_archive
            )
        data = _with_book(data, card, book)
    elif at_home and BOOK in card.carried["odd"]:
        data = _with_book(data, card, card.carried["odd"][BOOK])
    if version == 1:
        return data
    if version == 3 and "digest" in card.carried and digest(data) != card.carried["digest"]:
        data["modification_date"] = int(time.time())
    document = _envelope(card.carried, data) | beside
    return (document if at_home else _labels(version) | document | _labels(version)) | {"data": data}


def _home_fields(card: Card) -> dict[str, Any]:
    """Returns the values, with each unchanged oddity as it stood."""
    odd = card.carried["odd"]
    return {
        name: odd[name] if name in odd and same(clean_card_field(name, odd[name]), value) else value
        for name, value in card.values.items()
    }


def _with_book(data: JsonObject, card: Card, book: Any) -> dict[str, Any]:
    items = list(data.items())
    items.insert(card.carried.get("book_at", len(items)), (BOOK, book))
    return dict(items)


def _link_book(data: dict[str, Any], card: Card, lorebook: Lorebook | None, notices: NoticeCollector) -> None:
    """SillyTavern uses the book that `extensions.world` names, not the one in the card."""
    linked, old_name = card.linked_book_name, card.carried.get("book_name")
    name = written_name(lorebook.book) if lorebook else ""
    if lorebook and lorebook.book.id != card.book_id:
        if old_name:
            notices.loss(f"“{name}” replaces the card’s own book “{old_name}”.")
        elif card.book_id:
            notices.loss(f"“{name}” replaces the card’s own book.")
        if linked and linked not in (name, old_name):
            notices.info(f"The card was linked to the book “{linked}” and is now linked to “{name}”.")
    elif not linked or linked != old_name:
        if linked and lorebook and not linked_world(Export(lorebook, card)):
            notices.info(
                f"The card links to “{linked}”. If SillyTavern has that, it ignores the card’s own book."
            )
        return
    data[EXTENSIONS] = {**object_at(data, EXTENSIONS), "world": name}


def _envelope(carried: JsonObject, data: JsonObject) -> dict[str, Any]:
    """Returns what stood around the data, with its copies in step."""
    document = dict(carried.get("envelope", {}))
    copies, stale = copies_in(data), carried.get("stale", {})
    for name in (*carried.get("twins", ()), *stale):
        if name not in copies:
            del document[name]
        elif name not in stale or digest(copies[name]) != stale[name]:
            document[name] = copies[name]
    return document


def linked_world(export: Export) -> str:
    """Names the World Info that SillyTavern uses in place of the card's book, if the card links to it."""
    card, lorebook = export.card, export.lorebook
    if lorebook is None:
        return ""
    if (
        card is None
        or lorebook.book.id != card.book_id
        or card.linked_book_name == card.carried.get("book_name")
    ):
        return written_name(lorebook.book)
    # A book with no name of its own can only be a copy of the linked one.
    is_copy = not lorebook.book.carried.get("shell", {}).get("name") or is_same_world(
        card.linked_book_name, lorebook.book.name
    )
    return card.linked_book_name if is_copy else ""
