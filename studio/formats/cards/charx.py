"""CHARX: a V3 card and its assets in a zip archive, which RisuAI may put behind a JPEG."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from studio.common.errors import StudioError
from studio.formats.apps import risu
from studio.formats.apps.unsupported import note_rules
from studio.formats.books.dialects import CARD
from studio.formats.cards import risu_module
from studio.formats.cards.assets import for_archive, main_icon, path_in_archive
from studio.formats.cards.card_fields import BOOK
from studio.formats.cards.charx_files import CharxFiles, end_of, front_digest, with_files_behind
from studio.formats.cards.cover import make_cover
from studio.formats.cards.edits import bare_picture
from studio.formats.cards.entry_pictures import note_lost_pictures, with_entry_assets, with_entry_pictures
from studio.formats.cards.reader import read_card, version_of
from studio.formats.cards.writer import card_document, card_for
from studio.formats.codec import (
    Codec,
    Container,
    Export,
    Format,
    FormatError,
    NoticeCollector,
    OpenedFile,
    UnsupportedContent,
)
from studio.formats.io import png
from studio.formats.io.archive import JPEG, MAX_FILES, Archive, pack
from studio.formats.io.decoding import decode_text
from studio.formats.io.files import MAX_BYTES, MAX_UNPACKED_BYTES, errors_named
from studio.formats.io.json_text import dump_json, json_part, object_at, parse_json
from studio.formats.risu.card_lines import FROM_ARCHIVE
from studio.formats.risu.unsupported import changed_rules
from studio.lore.contents import Contents

FORMAT = Format("charx", "CHARX card with assets", (".charx",), holds_card=True, family=CARD.family)
_CARD = "card.json"


def _open(source: OpenedFile) -> OpenedFile:
    data, stem, notices = source.document, source.stem, source.notices
    archive = Archive(data, notices)
    sizes = archive.sizes
    card_name = _card_name(sizes)
    if sizes[card_name] > MAX_UNPACKED_BYTES:
        raise FormatError(f"“{_CARD}” unpacks to more than the limit of {MAX_UNPACKED_BYTES // 10**6} MB.")
    document = _document(archive.read(card_name), notices)
    folder = card_name[: -len(_CARD)]
    if card_name != _CARD:
        notices.repair(f"The card was “{card_name}”, but other programs look for “{_CARD}” at the top.")
    names = (name for name in sizes if name != card_name and not name.startswith("__MACOSX/"))
    files = {name.removeprefix(folder): archive.read(name) for name in names}
    if module := files.get(risu_module.FILE_NAME):
        risu_module.note_other_lore(module, _book_in(document), notices)
    jpeg = archive.lead if data.startswith(JPEG) else b""
    picture = _picture(object_at(document, "data"), files, jpeg, notices)
    return OpenedFile(document, stem, notices, picture)


def _card_name(sizes: Mapping[str, int]) -> str:
    """Zipping an unpacked card's folder puts it one level down."""
    found = [name for name in sizes if name.lower().rpartition("/")[2] == _CARD and name.count("/") <= 1]
    if _CARD in found or len(found) == 1:
        return _CARD if _CARD in found else found[0]
    if "xl/workbook.xml" in sizes or "content.xml" in sizes or "word/document.xml" in sizes:
        raise UnsupportedContent("this is an office document. Save a spreadsheet as CSV, and import that.")
    raise UnsupportedContent(
        f"this zip archive has no “{_CARD}” at its top, so it is not a CHARX card. Unpack it first."
    )


def _document(data: bytes, notices: NoticeCollector) -> Any:
    try:
        document = parse_json(json_part(decode_text(data, notices)), notices)
    except FormatError as cause:
        raise FormatError(f"“{_CARD}” in this archive cannot be read: {cause}") from None
    if version_of(document) is None:
        raise FormatError(f"“{_CARD}” in this archive is not a character card.")
    return document


def _picture(
    card: dict[str, Any], files: dict[str, bytes], jpeg: bytes, notices: NoticeCollector
) -> bytes | None:
    assets = card["assets"] if isinstance(card.get("assets"), list) else []
    paths = [path_in_archive(asset) for asset in assets]
    if missing := [path for path in paths if path is not None and path not in files]:
        notices.info("The card names assets that the archive does not have.", *missing)
    if not (files or jpeg):
        return None
    at = main_icon(assets)
    icon = path if at is not None and (path := paths[at]) in files and path else ""
    front = _sound_png(files.get(icon, b"")) or make_cover(str(card.get("name", "")))
    return with_files_behind(front, CharxFiles(files, jpeg, icon, front_digest(front)))


def _sound_png(data: bytes) -> bytes | None:
    try:
        return bare_picture(data[: end_of(data)], "") if data.startswith(png.SIGNATURE) else None
    except FormatError:
        return None


def _read(source: OpenedFile) -> Contents:
    contents = read_card(source, version_of(source.document) or 3)
    cards = tuple(replace(card, carried={**card.carried, FROM_ARCHIVE: True}) for card in contents.cards)
    return with_entry_pictures(replace(contents, format=FORMAT.name, cards=cards))


def _book_in(document: Any) -> dict[str, Any]:
    return object_at(object_at(document, "data"), BOOK)


def _write(export: Export, notices: NoticeCollector) -> bytes:
    card, archived = export.card, CharxFiles()
    if card:
        with errors_named(f"The picture of “{card.name}”"):
            card, archived = for_archive(card, export.picture.data if export.picture else None, notices)
    is_wrapped = export.ending.lower() in (".jpg", ".jpeg")
    if is_wrapped and not archived.jpeg:
        raise StudioError("Only a card that came inside a JPEG can go back into it. End the name in .charx.")
    if archived.jpeg and not is_wrapped:
        notices.info("The JPEG that the archive came in is left off; the card’s own files are all kept.")
    card, pictures = with_entry_assets(card or card_for(export.lorebook), export)
    document = card_document(card, export, 3, notices, is_archive=True)
    if export.lorebook and not export.options.keeps_texts:
        note_rules(risu.APP, export.lorebook, changed_rules, notices)
    files = {_CARD: dump_json(document)} | {
        name: data for name, data in {**archived.files, **pictures}.items() if name != _CARD
    }
    if (module := files.get(risu_module.FILE_NAME)) and (export.lorebook or "book_name" in card.carried):
        files[risu_module.FILE_NAME] = risu_module.with_lore(module, _book_in(document), notices)
    if len(files) > MAX_FILES or sum(map(len, files.values())) > MAX_BYTES:
        notices.info("The archive is larger than Lore Studio itself opens.")
    return pack(files, archived.jpeg if is_wrapped else b"")


CODEC = Codec(FORMAT, _read, _write, opens={Container.ZIP: _open}, remarks_on=note_lost_pictures)
