"""A V2 card that is spelled for Agnai. It is read again as any other V2 card."""

from dataclasses import replace
from typing import Any

from studio.formats.apps import agnai
from studio.formats.apps.agnai_rows import card_fields, in_card_order
from studio.formats.apps.unsupported import note_unsupported
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.cards import card_versions
from studio.formats.cards.card_fields import BOOK
from studio.formats.cards.writer import write_card
from studio.formats.codec import Codec, Export, NoticeCollector
from studio.formats.io.json_text import object_at
from studio.lore import fields
from studio.lore.book import Lorebook

FORMAT = replace(card_versions.V2.format, name="agnai-card", label="Character card V2 for Agnai")


def _write(export: Export, notices: NoticeCollector) -> bytes:
    if lorebook := export.lorebook:
        note_unsupported(agnai.APP, lorebook, agnai.unsupported, notices)
        agnai.note_wildcards(lorebook, notices)
    # Agnai heeds an entry's switch, so no text needs a line that says so.
    export = replace(export, options=replace(export.options, keeps_texts=True))
    return write_card(export, 2, notices, lambda data: _respell(data, lorebook))


def _respell(data: dict[str, Any], lorebook: Lorebook | None) -> None:
    """Agnai refuses the whole card over one field that is missing or of another type."""
    data[EXTENSIONS] = object_at(data, EXTENSIONS)
    if lorebook is None:
        data.pop(BOOK, None)
        return
    for written, entry in zip(data[BOOK]["entries"], in_card_order(lorebook), strict=True):
        written |= card_fields(entry) | {"enabled": lorebook.is_on(entry)}
        if not isinstance(written.get("name"), str):  # it takes no title from “comment”
            written["name"] = entry.get(fields.TITLE)


CODEC = Codec(FORMAT, card_versions.V2.read, _write)
