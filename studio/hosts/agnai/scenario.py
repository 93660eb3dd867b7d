"""A scenario's card and memory book, as Agnai would import that very data."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from studio.engine.javascript.values import to_number
from studio.engine.request import ReplayRequest
from studio.engine.scenario import CARD_FORMAT, ScenarioBook
from studio.formats.apps.agnai import FORMAT
from studio.formats.apps.agnai_rows import AS_IMPORTED, SPELLING
from studio.formats.codec import FormatError
from studio.formats.io.json_text import text_at
from studio.hosts.agnai.importing import Memory, card_data, from_book, from_card, rows_in
from studio.hosts.agnai.settings import PRESET_NAMES
from studio.lore import fields
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject


def read_scenario(
    request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
) -> ReplayRequest:
    for book in books:
        if book.format == CARD_FORMAT:
            data = card_data(book.data)
            rows = rows_in(data["character_book"]) if data.get("character_book") else []
            texts = {name: raw for name, raw in data.items() if isinstance(raw, str)}
            card = Card(values={"name": request.cards[0].name, **texts})
            request = book.added(request, _lorebook(rows, map(from_card, rows)), card)
        elif book.format == FORMAT.name:
            rows = rows_in(book.data)
            request = book.added(request, _lorebook(rows, map(from_book, rows)))
        else:
            book.reject_format(FORMAT.name, CARD_FORMAT)
    preset = {}
    for name, setting in PRESET_NAMES.items():
        preset[setting.name] = to_number(settings.get(name))
        if not math.isfinite(preset[setting.name]):
            raise FormatError(f"“{name}” must be a number")
    return replace(request, profile=replace(request.profile, settings={**request.profile.settings, **preset}))


def _lorebook(rows: list[Any], memories: Iterable[Memory | None]) -> Lorebook:
    book = Book(name="")
    entries = (
        Entry(
            book_id=book.id,
            place=at,
            uid=at,
            values={
                fields.TITLE.name: text_at(rows[at], "name"),
                fields.CONTENT.name: memory.text,
                fields.KEYS.name: list(memory.keywords),
                fields.POSITION.name: fields.POSITION.default,
                fields.DISABLED.name: not memory.enabled,
            },
            carried={SPELLING: {AS_IMPORTED: list(memory)}},
        )
        for at, memory in enumerate(memories)
        if memory
    )
    return Lorebook(book, tuple(entries))
