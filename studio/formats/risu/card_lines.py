"""The lines that a card's entries get for RisuAI's sake. An import takes them out again."""

from collections.abc import Iterable
from typing import Any

from studio.formats.books import off_line
from studio.formats.books.dialects import CARD
from studio.formats.books.entry_reader import EntryReading
from studio.formats.books.extension import ours_in, set_ours
from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import digest, objects_in, text_at
from studio.formats.risu.translation import card_head_for, with_head
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

# In a card's `carried`. A book that goes back as it came gets no lines, and these tell whether it does.
BOOK_DIGEST, VALUES_DIGEST = "book_digest", "values_digest"
FROM_ARCHIVE = "from_archive"  # the card came as a CHARX
_RULES = {*fields.FIELD_BY_NAME, fields.PRIORITY.name}


def digests(written: Any, lorebook: Lorebook) -> dict[str, str]:
    """Takes a card's book as its file has it, and as it was read."""
    entries = lorebook.entries
    if all(map(lorebook.is_on, entries)) and not any(card_head_for(each.values) for each in entries):
        return {}
    marks = map(ours_in, objects_in(written.get("entries") if isinstance(written, dict) else written))
    had_lines = any(off_line.MARK in each or off_line.ADDED in each for each in marks)
    return {BOOK_DIGEST: digest(written)} | ({} if had_lines else {VALUES_DIGEST: values_digest(entries)})


def values_digest(entries: Iterable[Entry]) -> str:
    rules = {
        str(entry.uid): {name: value for name, value in entry.values.items() if name in _RULES}
        for entry in entries
    }
    return digest(rules)


def with_lines(entry: dict[str, Any], values: JsonObject | None = None) -> dict[str, Any]:
    """Takes a written entry. Given its values, it also adds the rules that RisuAI's import would lose."""
    text = text_at(entry, "content")
    if values is not None and text.strip() and (head := card_head_for(values)):
        entry = entry | {"content": with_head(head, text)}
        set_ours(entry, ours_in(entry) | {off_line.ADDED: head})
    return off_line.marked_off(entry) if off_line.fires_though_off(entry) else entry


def add_lines(
    book: dict[str, Any], digest_as_read: str | None, notices: NoticeCollector, *, is_archive: bool
) -> None:
    """Other hosts show such lines to the model, so only RisuAI's own kind of card gets those for rules."""
    old = book["entries"]
    new = [with_lines(each, EntryReading(each, CARD).values if is_archive else None) for each in old]
    if new == old:
        return
    has_off = any(map(off_line.fires_though_off, old))
    has_rules = any(off_line.ADDED in ours_in(each) for each in new)
    if digest(book) == digest_as_read:
        if has_off:
            notices.info(
                "RisuAI ignores an entry’s switch. This book goes back unchanged, so RisuAI still uses the "
                "entries that are off. After any edit, or in another format, they are blocked there too."
            )
        if has_rules:
            notices.info(
                "This book goes back unchanged, so RisuAI still misses some rules of its entries. "
                "After any edit, they are written as decorators (@@ lines)."
            )
        return
    book["entries"] = new
    if has_off:
        notices.info(
            f"RisuAI ignores an entry’s switch, so the text of each entry that is off has the line "
            f"{off_line.OFF_LINE}. To switch one on in another program, delete that line too."
        )
    if has_rules:
        notices.info("Rules that RisuAI does not read from a card are also written as decorators (@@ lines).")
