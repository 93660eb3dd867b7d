"""JSON that is a book, card or chat but for one level, as scripts, servers and cutting by hand leave it."""

from collections.abc import Iterator
from typing import Any

from studio.formats.books.character_book import is_surely_lore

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
        yield {"entries": document}, "The entries stood outside “entries”, and were put under it."
    for key, inner in document.items():
        if key.lower().replace("_", "") in _HOLDERS:
            yield inner, f"Only what stands under “{key}” was read."
