"""Files that are refused by name, and JSON that is a book, card or chat but for one level."""

from collections.abc import Iterable, Iterator
from typing import Any

from studio.formats.books.character_book import is_surely_lore

_SIGNATURES = (
    (b"\xff\xd8\xff", "a JPEG picture"),
    (b"GIF8", "a GIF picture"),
    (b"%PDF", "a PDF document"),
    (b"SQLite format 3", "a database or a project"),
    (b"\x1f\x8b", "a gzip archive"),
    (b"7z\xbc\xaf", "a 7-Zip archive"),
    (b"Rar!", "a RAR archive"),
    (b"\xd0\xcf\x11\xe0", "an Office file (save a workbook as CSV)"),
)
# Keys that, all together, give a file away.
_CARDS = (
    ({"char_name", "char_persona"}, "a Pygmalion character"),
    ({"aiName", "aiPersona"}, "a Backyard AI character"),
)


def foreign_file(data: bytes) -> str | None:
    if data[4:12] in (b"ftypavif", b"ftypheic"):
        return "an AVIF or HEIC picture"
    return next((what for signature, what in _SIGNATURES if data.startswith(signature)), None)


def foreign_card(document: Any) -> str | None:
    if not isinstance(document, dict) or "spec" in document or "first_mes" in document:
        return None
    return _known(document, _CARDS) or _known(document.get("character"), _CARDS)


def _known(document: Any, signs: Iterable[tuple[set[str], str]]) -> str | None:
    present = document.keys() if isinstance(document, dict) else set()
    return next((what for keys, what in signs if keys <= present), None)


# Only these: a preset's “prompts” would pass for a chat.
_HOLDERS = frozenset({
    "data", "book", "lorebook", "worldinfo", "worldbook", "world", "card", "character", "chat", "messages",
    "contents",
})  # fmt: skip


def unwrapped_candidates(document: Any) -> Iterator[tuple[Any, str]]:
    """Yields what else the document may stand for, each with the notice to give if it does."""
    if isinstance(document, list) and len(document) == 1:
        yield document[0], "The file was a list of one item, which was read in its place."
    if not isinstance(document, dict):
        return
    if is_surely_lore(document):
        yield [document], "The file was one entry, and was made a book."
    if document and all(map(is_surely_lore, document.values())):
        yield {"entries": document}, "The entries were outside “entries”, and were put under it."
    for key, inner in document.items():
        if key.lower().replace("_", "") in _HOLDERS:
            yield inner, f"Only what is under “{key}” was read."
