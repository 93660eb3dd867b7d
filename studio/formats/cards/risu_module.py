"""A CHARX's `module.risum`: RisuAI's scripts, and a second copy of the lorebook, which RisuAI prefers.

The file is two fixed bytes, a length, that many bytes of JSON with each byte swapped for another, and assets.
"""

import json
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import dump_json, object_at
from studio.formats.risu.card_lines import with_lines
from studio.formats.risu.importing import Row, row_from_card
from studio.lore.record import JsonObject

FILE_NAME = "module.risum"
_OPENING = bytes([111, 0])
_JSON_START = len(_OPENING) + 4
SCRAMBLED = bytes.fromhex(
    "c40d1e0bbd2b3f55fc456ef566534f1ae0bb309486ba6bbf41506f9befdeb710"
    "611720df3289a89d6dabc990000c5dafd2c156e516649182657497ca23d652d1"
    "ffb4a0e82f8a58385a60199649dbd7c83b3e434ba56347aa6a2992f415cf6234"
    "78d31d3ce2058e2a570e1bcd4c2df2402c2579480fb27ab5a76c37e69c7b547e"
    "fe87dc9a02e433a2ebb12e03dd99a6b0e7d58818837cf6bee15c9fc321461f08"
    "4ed076125feefd8f44eaa35e8b2809359e69cc0ac78507ad4af377e967d4da84"
    "8093b64d73fa27267f04c6fbf1723951c236a968acf8edc5b9cbce75a43d81d9"
    "42701c9511bcd88c98f959a113f7147db3ec71c0e38df001ae5b310624223ab8"
)
_UNSCRAMBLED = bytes.maketrans(SCRAMBLED, bytes(range(256)))


def note_other_lore(data: bytes, book: JsonObject, notices: NoticeCollector) -> None:
    """Tells on import what the module has that the card's own book lacks."""
    rows = _rows_in(_document(data))
    texts = {
        text for each in _entries_of(book) for text in (str(each.get("content")), _row_for(each)["content"])
    }
    if others := [row for row in rows if row.get("content") and str(row["content"]) not in texts]:
        outcome = "An export replaces it with the card’s book" if book else "It is kept, but not read"
        notices.loss(
            f"“{FILE_NAME}” has lore that the card’s book does not have, and RisuAI uses that. {outcome}.",
            *(str(row.get("comment") or row.get("key")) for row in others),
        )


def with_lore(data: bytes, book: JsonObject, notices: NoticeCollector) -> bytes:
    """Makes a card's written book the module's lorebook. Its scripts and assets stay as they are."""
    document = _document(data)
    if not (module := object_at(document, "module")):
        notices.loss(f"“{FILE_NAME}” cannot be read and is kept as it is. RisuAI may take old lore from it.")
        return data
    old = _rows_in(document)
    rows = list(_merged([_row_for(each) for each in _entries_of(book)], old))
    if rows == old or not isinstance(module.get("lorebook"), list):  # without one, the card's book counts
        return data
    notices.info(f"RisuAI’s own copy of the book, in “{FILE_NAME}”, was brought up to date.")
    text = dump_json(document | {"module": module | {"lorebook": rows}}).translate(SCRAMBLED)
    return _OPENING + len(text).to_bytes(4, "little") + text + data[_json_end(data) :]


def _json_end(data: bytes) -> int:
    return _JSON_START + int.from_bytes(data[len(_OPENING) : _JSON_START], "little")


def _document(data: bytes) -> Any:
    try:
        return json.loads(data[_JSON_START : _json_end(data)].translate(_UNSCRAMBLED))
    except (ValueError, RecursionError):
        return None


def _objects(listed: Any) -> list[Row]:
    return [each for each in listed if isinstance(each, dict)] if isinstance(listed, list) else []


def _rows_in(document: Any) -> list[Row]:
    return _objects(object_at(document, "module").get("lorebook"))


def _entries_of(book: JsonObject) -> list[Row]:
    return _objects(book.get("entries"))


def _merged(rows: Sequence[Row], old: Sequence[Row]) -> Iterator[Row]:
    """A row that means the same stays as it was. A changed one keeps its id and folder."""
    by_meaning, by_title = defaultdict(list), defaultdict(list)
    for each in reversed(old):
        by_meaning[_meaning(each)].append(each)
    unchanged = [same.pop() if (same := by_meaning[_meaning(row)]) else None for row in rows]
    for each in (row for same in by_meaning.values() for row in same):
        by_title[str(each.get("comment"))].append(each)
    for row, same_row in zip(rows, unchanged, strict=True):
        before = namesakes.pop() if not same_row and (namesakes := by_title[row["comment"]]) else {}
        kept = {key: before[key] for key in ("id", "folder", "mode", "bookVersion") if key in before}
        yield same_row or {"mode": "normal"} | kept | row


def _meaning(row: Row) -> str:
    def keys(name: str) -> list[str]:
        return [key.strip() for key in str(row.get(name) or "").split(",") if key.strip()]

    texts = [row.get(name) or "" for name in ("comment", "content", "alwaysActive", "insertorder")]
    return json.dumps([*texts, keys("key"), keys("secondkey") if row.get("selective") else []])


def _row_for(entry: Row) -> Row:
    return row_from_card(with_lines(entry))
