"""Every format, told apart by content. A new one is a module with a `Codec`, listed here."""

import os
from dataclasses import replace
from pathlib import Path, PurePath
from typing import Any

from studio.formats import (
    bible,
    card_webp,
    cards,
    character_book,
    charx,
    ledger_csv,
    lorebook_v3,
    openai_chat,
    png,
    sheet,
    sillytavern_chat,
    text_chat,
    world_info,
)
from studio.formats.apps import (
    agnai,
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
from studio.formats.archive import Archive
from studio.formats.card_png import open_png
from studio.formats.codec import Codec, Source, Unreadable, Unrelated
from studio.formats.decoding import NotText
from studio.formats.files import blaming, check_size, file_bytes
from studio.formats.foreign import foreign_card, foreign_chat, foreign_file
from studio.formats.format import Export, Format, Rendered
from studio.formats.notes import Notes
from studio.formats.private import prepare_notes, with_notes_read
from studio.formats.speakers import Cast
from studio.formats.terva import reader as terva_reader
from studio.formats.terva import writer as terva_writer
from studio.formats.terva.card import note_card_changes
from studio.formats.text_files import parse_text
from studio.formats.unused import prepare_unused
from studio.formats.wrappers import meant_documents
from studio.lore.book import Book
from studio.lore.contents import Contents
from studio.lore.errors import StudioError, shown_name

# Their entries pass for a character book's, and their games for chats, so these are asked first.
_APPS = tuple(
    app.CODEC
    for app in (
        tavern_harness,
        marinara,
        novelai,
        agnai_character,
        agnai,
        risu,
        janitor,
        kobold,
        infinite_worlds,
        ai_dungeon,
    )
)
# In the order offered to the user.
_CODECS = (
    world_info.CODEC,
    cards.V3,
    cards.V2,
    charx.CODEC,
    character_book.CODEC,
    lorebook_v3.CODEC,
    cards.V1,
    *_APPS,
    backyard.CODEC,
    card_webp.CODEC,
    ledger_csv.CODEC,
    sheet.CODEC,
    bible.CODEC,
    sillytavern_chat.CODEC,
    openai_chat.CODEC,
    text_chat.CODEC,
)


def read_file(path: Path, cast: Cast | None = None) -> Contents:
    """A cast says that a chat is expected, and who may speak in it."""
    if os.path.isdir(path):  # noqa: PTH112 (Path.is_dir raises on a name that is too long)
        return _read_folder(Path(os.path.normpath(path.absolute())))
    with blaming(shown_name(path)):
        data = file_bytes(path)
    return read_bytes(data, path.name, cast)


def read_bytes(data: bytes, file_name: str, cast: Cast | None = None) -> Contents:
    notes = Notes()
    with blaming(file_name):
        check_size(len(data))
        if charx.is_archive(data):
            contents = _read_archive(data, PurePath(file_name).stem, notes)
        elif card_webp.is_webp(data):
            contents = card_webp.CODEC.read(card_webp.open_webp(data, PurePath(file_name).stem, notes))
        else:
            contents = _read_source(_open(data, PurePath(file_name).stem, notes, cast))
    contents = replace(contents, notices=notes.notices(), legacy_encoding=notes.legacy_encoding)
    return recast(_with_notes_read(contents), cast or Cast())


def recast(contents: Contents, cast: Cast) -> Contents:
    """Gives the chats of formats that do not name their user and character the names that are known."""
    return text_chat.recast(openai_chat.recast(contents, cast), cast)


def writable_formats() -> tuple[Format, ...]:
    """Those of one file."""
    return tuple(codec.format for codec in _CODECS if codec.write)


def export_formats() -> tuple[Format, ...]:
    return (*writable_formats(), terva_writer.FORMAT)


def format_named(name: str) -> Format:
    return terva_writer.FORMAT if name == terva_writer.FORMAT.name else _codec_named(name).format


def import_only_origin(book: Book) -> Format | None:
    """The format that a book came from, if nothing can go back into it."""
    name = book.carried.get("format")
    return next((each.format for each in _CODECS if each.format.name == name and not each.write), None)


def render(format_name: str, export: Export) -> Rendered:
    notes = Notes()
    target = format_named(format_name)
    export = prepare_notes(prepare_unused(export, notes), target, notes)
    if target.is_folder:
        image = terva_writer.write_folder(export, notes)
        return Rendered(b"", notes.notices(), image)
    codec = _codec_named(format_name)
    if codec.write is None:
        raise StudioError(f"The format “{format_name}” can only be read. Choose from: {_writable_names()}.")
    if export.ending.lower() == ".png" and ".png" not in codec.format.endings:
        usual = codec.format.endings[0]
        raise StudioError(f"{codec.format.label} cannot be a PNG. End the name in {usual}, or choose a card.")
    data = codec.write(export, notes)
    if export.lorebook:
        terva_writer.note_what_only_terva_holds(export.lorebook.book, notes)
        if codec.format.holds_card and codec is not cards.V1:
            note_card_changes(export.lorebook, notes)
    return Rendered(data, notes.notices())


def _read_archive(data: bytes, stem: str, notes: Notes) -> Contents:
    if source := backyard.open_backyard(Archive(data, Notes()), stem, notes):
        return backyard.CODEC.read(source)
    return charx.CODEC.read(charx.open_charx(data, stem, notes))


def _read_folder(path: Path) -> Contents:
    notes = Notes()
    with blaming(shown_name(path)):
        contents = terva_reader.read_source(path, notes)
    return _with_notes_read(replace(contents, notices=notes.notices()))


def _with_notes_read(contents: Contents) -> Contents:
    return replace(contents, lorebooks=tuple(map(with_notes_read, contents.lorebooks)))


def _writable_names() -> str:
    return ", ".join(each.name for each in export_formats())


def _codec_named(name: str) -> Codec:
    for codec in _CODECS:
        if codec.format.name == name:
            return codec
    raise StudioError(f"There is no format “{name}”. Choose from: {_writable_names()}.")


def _open(data: bytes, stem: str, notes: Notes, cast: Cast | None) -> Source:
    if data.startswith(png.SIGNATURE):
        return open_png(data, stem, notes)
    if what := foreign_file(data):
        advice = " Cards travel in PNG or JSON; a site may have converted it." if "picture" in what else ""
        raise Unreadable(f"this is {what}, which Lore Studio cannot import.{advice}")
    try:
        return Source(parse_text(data, notes, cast), stem, notes)
    except NotText:
        raise Unreadable(
            "this is neither text nor a PNG, so it holds no lorebook, card or chat. "
            "If it is text with control characters in it, give --encoding utf-8."
        ) from None


def _read_source(source: Source) -> Contents:
    if what := foreign_card(source.document):
        raise Unreadable(f"this is {what}, which Lore Studio cannot import. Export it as a V2 card there.")
    if codec := _codec_for(source.document):
        return codec.read(source)
    meant = [
        (document, notice) for document, notice in meant_documents(source.document) if _codec_for(document)
    ]
    if len(meant) != 1:
        raise _refusal(source.document)
    document, notice = meant[0]
    source.notes.repair(notice)
    return _read_source(replace(source, document=document))


def _codec_for(document: Any) -> Codec | None:
    return next((codec for codec in (*_APPS, *_CODECS) if codec.recognises(document)), None)


def _refusal(document: Any) -> Unreadable:
    if what := foreign_chat(document):
        advice = "Save it as plain text, with lines such as “Name: words”."
        return Unreadable(f"this is {what}, which Lore Studio cannot import. {advice}")
    if isinstance(document, list) and document and all(map(_codec_for, document)):
        return Unreadable(f"this is a list of {len(document):,} books or cards. Save each as its own file.")
    has_entries = isinstance(document, dict) and document.get("entries")
    hint = " None of its “entries” has “content” or “keys”." if has_entries else ""
    return Unrelated(f"this JSON is not a lorebook, a card or a chat.{hint}")
