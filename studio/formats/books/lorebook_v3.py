"""The stand-alone book of the V3 card specification."""

from typing import Any

from studio.formats.books.dialects import LOOSE_BOOK
from studio.formats.books.entry_writer import Target
from studio.formats.books.reader import read_lone_book
from studio.formats.books.writer import lone_book, write_book
from studio.formats.codec import Codec, Export, Format, FormatError, NoticeCollector, OpenedFile
from studio.formats.io.json_text import dump_json, object_at
from studio.lore.contents import Contents

FORMAT = Format("lorebook-v3", "Lorebook V3", family=LOOSE_BOOK.family)
_TARGET = Target(FORMAT.name, LOOSE_BOOK, is_v3=True)
_SPEC = "lorebook_v3"


def _recognises(document: Any) -> bool:
    return isinstance(document, dict) and document.get("spec") == _SPEC


def _read(source: OpenedFile) -> Contents:
    book = object_at(source.document, "data")
    if "entries" not in book:
        raise FormatError("this says it is a V3 lorebook, but it has no “entries” under “data”.")
    return read_lone_book(source, book, _TARGET, envelope={**source.document, "data": None})


def _write(export: Export, notices: NoticeCollector) -> bytes:
    lorebook = lone_book(export)
    envelope = lorebook.book.carried.get("envelope", {"spec": _SPEC})
    return dump_json({**envelope, "data": write_book(lorebook, _TARGET, notices)})


CODEC = Codec(FORMAT, _read, _write, recognises=_recognises)
