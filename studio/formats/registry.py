"""Every format, told apart by content. A new one is a module with a `Codec`, listed here."""

import os
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from studio.common.errors import StudioError, shown_name
from studio.formats.apps import (
    agnai,
    agnai_card,
    agnai_character,
    ai_dungeon,
    backyard,
    infinite_worlds,
    janitor,
    kobold,
    marinara,
    novelai,
    risu,
    tavern_harness,
)
from studio.formats.books import bible, character_book, lorebook_v3, world_info
from studio.formats.cards import card_versions, charx, webp
from studio.formats.chats import app_chats, openai_chat, risu_chat, text_chat
from studio.formats.chats.speakers import KnownNames
from studio.formats.codec import (
    Codec,
    Container,
    Export,
    Format,
    FormatError,
    NoticeCollector,
    OpenedFile,
    Rendered,
    UnsupportedContent,
)
from studio.formats.containers import as_json, unwrap
from studio.formats.foreign_rules import translate_rules
from studio.formats.io.files import errors_named, file_bytes
from studio.formats.notes import document as notes_document
from studio.formats.notes import folder as notes_folder
from studio.formats.private_notes import prepare_notes, with_notes_read
from studio.formats.sillytavern import chat_file
from studio.formats.stories import ledger_csv
from studio.formats.tables import sheet
from studio.formats.terva import reader as terva_reader
from studio.formats.unsupported_files import foreign_card, unwrapped_candidates
from studio.formats.unused import prepare_unused
from studio.lore.book import Book
from studio.lore.contents import Contents

# In the order offered to the user.
_CODECS = (
    world_info.CODEC,
    card_versions.V3,
    card_versions.V2,
    charx.CODEC,
    character_book.CODEC,
    lorebook_v3.CODEC,
    card_versions.V1,
    tavern_harness.CODEC,
    marinara.CODEC,
    novelai.CODEC,
    agnai_character.CODEC,
    agnai.CODEC,
    agnai_card.CODEC,
    risu.CODEC,
    risu_chat.CODEC,
    janitor.CODEC,
    kobold.CODEC,
    infinite_worlds.CODEC,
    ai_dungeon.CODEC,
    notes_document.CODEC,
    backyard.CODEC,
    webp.CODEC,
    ledger_csv.CODEC,
    sheet.CODEC,
    bible.CODEC,
    chat_file.CODEC,
    openai_chat.CODEC,
    app_chats.AGNAI,
    app_chats.SHAREGPT,
    app_chats.WEBUI,
    notes_document.PLAIN_TEXT,
    text_chat.CODEC,
    notes_folder.CODEC,
    terva_reader.CODEC,
)
_IN_ASKING_ORDER = sorted(_CODECS, key=lambda codec: not codec.is_asked_first)
_BY_NAME = {codec.format.name: codec for codec in _CODECS}


def read_file(path: Path, known_names: KnownNames | None = None) -> Contents:
    """Names that are known say that a chat is expected, and who may speak in it."""
    with errors_named(shown_name(path)):
        if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
            return _read(
                Container.FOLDER,
                OpenedFile(Path(os.path.normpath(path.absolute())), path.name, NoticeCollector()),
            )
        data = file_bytes(path)
    return read_bytes(data, path.name, known_names)


def read_bytes(data: bytes, file_name: str, known_names: KnownNames | None = None) -> Contents:
    with errors_named(file_name):
        name = PurePath(file_name)
        source = OpenedFile(
            data, name.stem, NoticeCollector(), known_names=known_names, ending=name.suffix.lower()
        )
        return _read(*unwrap(source))


def export_formats() -> tuple[Format, ...]:
    return tuple(codec.format for codec in _CODECS if codec.write)


def format_named(name: str) -> Format:
    if name not in _BY_NAME:
        raise StudioError(f"There is no format “{name}”. Choose from: {_writable_names()}.")
    return _BY_NAME[name].format


def import_only_origin(book: Book) -> Format | None:
    """Returns the format that a book came from, if nothing can go back into it."""
    codec = _BY_NAME.get(book.carried.get("format", ""))
    return codec.format if codec and not codec.write else None


def render(format_name: str, export: Export) -> Rendered:
    target, notices = format_named(format_name), NoticeCollector()
    if (write := _BY_NAME[format_name].write) is None:
        raise StudioError(f"The format “{format_name}” can only be read. Choose from: {_writable_names()}.")
    if export.ending.lower() == ".png" and ".png" not in target.endings and not target.is_folder:
        raise StudioError(
            f"{target.label} cannot be a PNG. End the name in {target.endings[0]}, or choose a card."
        )
    export = translate_rules(export, target, notices)
    export = prepare_notes(prepare_unused(export, notices), target, notices)
    written = write(export, notices)
    for other in _CODECS:
        if other.remarks_on and other.format is not target:
            other.remarks_on(export, target, notices)
    data, folder = (written, None) if isinstance(written, bytes) else (b"", written)
    return Rendered(data, notices.all(), folder)


def _writable_names() -> str:
    return ", ".join(each.name for each in export_formats())


def _read(container: Container | None, source: OpenedFile) -> Contents:
    contents, notices = (
        _read_container(container, source) if container else _read_json(source),
        source.notices,
    )
    lorebooks = tuple(map(with_notes_read, contents.lorebooks))
    return replace(
        contents, lorebooks=lorebooks, notices=notices.all(), legacy_encoding=notices.legacy_encoding
    )


def _read_container(container: Container, source: OpenedFile) -> Contents:
    for codec in _IN_ASKING_ORDER:
        if container in codec.opens and (opened := codec.opens[container](source)):
            return codec.read(opened)
    return _read_json(as_json(source))


def _read_json(source: OpenedFile) -> Contents:
    if what := foreign_card(source.document):
        raise FormatError(f"this is {what}, which Lore Studio cannot import. Export it as a V2 card there.")
    if codec := _codec_for(source.document):
        return codec.read(source)
    meant = [
        (document, notice)
        for document, notice in unwrapped_candidates(source.document)
        if _codec_for(document)
    ]
    if len(meant) != 1:
        raise _refusal(source.document)
    document, notice = meant[0]
    source.notices.repair(notice)
    return _read_json(replace(source, document=document))


def _codec_for(document: Any) -> Codec | None:
    return next((codec for codec in _IN_ASKING_ORDER if codec.recognises(document)), None)


def _refusal(document: Any) -> FormatError:
    if isinstance(document, list) and document and all(map(_codec_for, document)):
        return FormatError(f"this is a list of {len(document):,} books or cards. Save each as its own file.")
    has_entries = isinstance(document, dict) and document.get("entries")
    hint = " None of its “entries” has “content” or “keys”." if has_entries else ""
    return UnsupportedContent(f"this JSON is not a lorebook, a card or a chat.{hint}")
