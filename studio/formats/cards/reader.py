"""Reads a character card of any version."""

from typing import Any

from studio.formats.books.dialects import CARD, EXTENSIONS
from studio.formats.books.entry_writer import Target
from studio.formats.books.reader import read_book
from studio.formats.cards.card_fields import BOOK, V1_TEXTS, clean_card_field
from studio.formats.codec import FormatError, NoticeCollector, OpenedFile
from studio.formats.io.json_text import digest, json_inside, object_at, same
from studio.formats.risu.card_lines import digests
from studio.lore.book import Lorebook
from studio.lore.card import Card, Picture
from studio.lore.contents import Contents
from studio.lore.record import JsonObject

MADE_BY_AGNAI = "made_by_agnai"  # in a book's `carried`: “*” and “?” in its keys are wildcards


def card_target(version: int) -> Target:
    return Target(f"card-v{version}", CARD, is_v3=version == 3)


def version_of(document: Any) -> int | None:
    if not isinstance(document, dict):
        return None
    spec = document.get("spec")
    if spec in ("chara_card_v2", "chara_card_v3"):
        return int(spec[-1])
    if spec is None and _is_character(object_at(document, "data")):
        return 2
    return 1 if _is_character(document) else None


def _is_character(data: JsonObject) -> bool:
    # A name and a description alone could be anything.
    return "name" in data and any(name in data for name in (*V1_TEXTS[2:], BOOK))


def copies_in(data: JsonObject) -> dict[str, Any]:
    """Returns what the fields that SillyTavern repeats beside a card's data should hold."""
    extensions = object_at(data, EXTENSIONS)
    copies: dict[str, Any] = {
        name: extensions[name] for name in ("talkativeness", "fav") if name in extensions
    }
    if "creator_notes" in data:
        copies["creatorcomment"] = data["creator_notes"]
    return copies | {name: raw for name, raw in data.items() if name not in ("spec", "spec_version", "data")}


def read_card(source: OpenedFile, version: int) -> Contents:
    document, notices = source.document, source.notices
    data = document if version == 1 else document.get("data")
    if not isinstance(data, dict):
        raise FormatError(f"this says it is a V{version} card, but it has no “data”.")
    if _is_book(spelled := json_inside(data.get(BOOK))):
        notices.repair(f"The card’s “{BOOK}” was JSON in quotes and was read as a book.")
        data = {**data, BOOK: spelled}
    values, odd = _read_fields(data, notices)
    lorebook = _read_book(data, values.get("name") or source.stem, version, notices)
    carried: dict[str, Any] = {"format": card_target(version).format, "odd": odd}
    if BOOK in data:
        carried["book_at"] = list(data).index(BOOK)
    if lorebook:
        carried["book_name"] = lorebook.book.name
        carried |= digests(data[BOOK], lorebook)
    if version > 1:
        carried |= _read_envelope(document, data, version, notices)
    if "modification_date" in data:
        carried["digest"] = digest(data)
    if source.chunks_alike:
        carried["chunks_alike"] = True
    picture = Picture(data=source.picture) if source.picture else None
    card = Card(
        values=values,
        version=version,
        file_name=source.stem,
        book_id=lorebook.book.id if lorebook else None,
        picture_id=picture.id if picture else None,
        carried=carried,
    )
    return Contents(
        format=carried["format"],
        lorebooks=(lorebook,) if lorebook else (),
        cards=(card,),
        pictures=(picture,) if picture else (),
    )


def _read_fields(data: JsonObject, notices: NoticeCollector) -> tuple[dict[str, Any], dict[str, Any]]:
    """Returns the clean values, and the fields that stood otherwise."""
    values = {name: clean_card_field(name, raw) for name, raw in data.items() if name != BOOK}
    odd = {name: data[name] for name, value in values.items() if not same(value, data[name])}
    for name in odd:
        notices.repair(f"The card’s “{name}” had the wrong type and was read as the right one.")
    if BOOK in data and not _is_book(data[BOOK]):
        odd[BOOK] = data[BOOK]
        notices.info(
            f"The card’s “{BOOK}” is null: it has no lore."
            if data[BOOK] is None
            else f"The card’s “{BOOK}” is not a book: it has no lore."
        )
    return values, odd


def _is_book(raw: Any) -> bool:
    return isinstance(raw, dict | list) and bool(raw)


def _read_book(data: JsonObject, card_name: str, version: int, notices: NoticeCollector) -> Lorebook | None:
    raw = data.get(BOOK)
    if not _is_book(raw):
        return None
    if not isinstance(raw, dict):
        notices.repair(f"The card’s “{BOOK}” was a bare list and was made a book.")
        raw = {EXTENSIONS: {}, "entries": raw}
    if version == 1:
        notices.info("SillyTavern does not read a book from a V1 card; export the card as V2 or V3.")
    name = raw.get("name")
    has_name = isinstance(name, str) and name.strip()
    maker = {MADE_BY_AGNAI: True} if "agnai" in object_at(data, EXTENSIONS) else {}
    return read_book(
        raw, str(name) if has_name else f"{card_name}'s lore", card_target(version), notices, **maker
    )


def _read_envelope(
    document: JsonObject, data: JsonObject, version: int, notices: NoticeCollector
) -> dict[str, Any]:
    """Reads what stands around the data. True copies are only named; others are kept until they change."""
    copies = {name: raw for name, raw in copies_in(data).items() if name in document}
    twins = [name for name, raw in copies.items() if same(raw, document[name])]
    envelope = {name: None if name in twins or name == "data" else raw for name, raw in document.items()}
    if "spec" not in document or document["spec"] is None:
        notices.repair("The card did not say its version and was read as V2.")
        envelope |= {"spec": "chara_card_v2", "spec_version": "2.0"}
    if version == 3 and _is_newer(document.get("spec_version")):
        notices.info(
            "The card follows a newer specification than V3.0; what is unknown in it is kept as it is."
        )
    if BOOK in document and BOOK not in data and _is_book(document[BOOK]):
        notices.info(f"“{BOOK}” is outside the card’s data, where SillyTavern ignores it.")
    stale = {name: digest(raw) for name, raw in copies.items() if name not in twins}
    return {"envelope": envelope, "twins": twins, "stale": stale}


def _is_newer(spec_version: Any) -> bool:
    try:
        return float(spec_version) > 3
    except (TypeError, ValueError, OverflowError):
        return False
