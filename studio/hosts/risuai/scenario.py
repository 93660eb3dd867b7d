"""A scenario's cards and lorebook files, as RisuAI imports them. Nothing is repaired."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from studio.engine.javascript.values import to_number
from studio.engine.request import ReplayRequest
from studio.engine.scenario import CARD_FORMAT, Refused, ScenarioBook
from studio.formats.apps.risu import APP, taken_apart
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.cards.card_fields import BOOK
from studio.formats.codec import FormatError
from studio.formats.io.json_text import object_at, objects_in
from studio.formats.risu.given import RAW_ROW, SOURCE
from studio.formats.risu.importing import Row, is_refused, row_from_card
from studio.hosts.risuai.settings import BUDGET, DEPTH, FULL_WORDS, GREETING, OWN_BUDGET, OWN_DEPTH, RECURSIVE
from studio.lore.book import Book, Lorebook
from studio.lore.card import Card
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

_FILE_FORMAT = "risuai"


def read_scenario(
    request: ReplayRequest, books: Sequence[ScenarioBook], settings: JsonObject
) -> ReplayRequest:
    for book in books:
        if book.format == CARD_FORMAT:
            request = _with_card(request, book)
        elif book.format == _FILE_FORMAT:
            if not isinstance(book.data, dict) or not isinstance(book.data.get("data"), list):
                raise FormatError(f"the book “{book.name}” has no list of rows under “data”")
            request = book.added(request, _lorebook(Book(name=book.name), objects_in(book.data["data"])))
        else:
            book.reject_format(CARD_FORMAT, _FILE_FORMAT)
    return replace(request, profile=replace(request.profile, settings=_settings(settings)))


def _with_card(request: ReplayRequest, book: ScenarioBook) -> ReplayRequest:
    data = object_at(book.data, "data")
    if is_refused(data):
        raise Refused(
            f"RisuAI refuses “{book.name}”: it is missing its extensions, an entry’s keys or an asset."
        )
    written = object_at(data, BOOK)
    own = Book(
        name=book.name,
        values={key: raw for key, raw in written.items() if key != "entries"},
        carried={"shell": {EXTENSIONS: object_at(written, EXTENSIONS)}},
    )
    card = Card(
        values={key: raw for key, raw in data.items() if key != BOOK},
        version=3 if book.data.get("spec") == "chara_card_v3" else 2,
    )
    rows = list(map(row_from_card, objects_in(written.get("entries"))))
    return book.added(request, _lorebook(own, rows), card)


def _lorebook(book: Book, rows: Sequence[Row]) -> Lorebook:
    """The values give an entry its label, and the row is what is scanned."""
    entries = (
        Entry(
            book_id=book.id,
            place=at,
            uid=at,
            values=APP.values_of(taken_apart(row)),
            carried={SOURCE: {RAW_ROW: row}},
        )
        for at, row in enumerate(rows)
    )
    return Lorebook(book, tuple(entries))


def _settings(given: JsonObject) -> dict[str, Any]:
    depth, budget = (
        _number(given, "loreBookDepth", DEPTH.default),
        _number(given, "loreBookToken", BUDGET.default),
    )
    settings: dict[str, Any] = {
        DEPTH.name: depth,
        BUDGET.name: budget,
        GREETING.name: _number(given, "fmIndex", -1) + 1,
    }
    if isinstance(own := given.get("loreSettings"), dict):
        settings |= {
            OWN_DEPTH.name: _number(own, "scanDepth", depth),
            OWN_BUDGET.name: _number(own, "tokenBudget", budget),
            RECURSIVE.name: own.get("recursiveScanning") is None or bool(own["recursiveScanning"]),
            FULL_WORDS.name: bool(own.get("fullWordMatching")),
        }
    return settings


def _number(holder: JsonObject, key: str, default: float) -> float:
    number = default if holder.get(key) is None else to_number(holder[key])
    if math.isfinite(number):
        return number
    if key in ("loreBookDepth", "scanDepth"):
        return math.inf  # RisuAI then scans every message
    raise FormatError(f"“{key}” must be a number")
