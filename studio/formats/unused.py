"""Finds what an export holds that the model never reads, and leaves it out if that is asked for."""

import re
from dataclasses import replace

from studio.formats.codec import Export, NoticeCollector
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry

# A comment that encloses text, or else one macro, which may have others inside.
_COMMENT = re.compile(
    r"(?is)\{\{\s*//\s*\}\}(?:(?!\{\{\s*//).)*+\{\{\s*///\s*\}\}"
    r"|\{\{\s*(?://|comment\s*:)(?:\{\{[^{}]*+\}\}|[^{}]|\{(?!\{)|\}(?!\}))*+\}\}"
)
_ADVICE = "“Leave out what the model never reads” (--without-unused) removes them."


def prepare_unused(export: Export, notices: NoticeCollector) -> Export:
    if (lorebook := export.lorebook) is None:
        return export
    entries = lorebook.entries_in_tree_order()
    off = [each for each in entries if not lorebook.is_on(each)]
    keyless = [each for each in entries if lorebook.is_on(each) and _has_no_trigger(each)]
    idle = {each.id for each in (*off, *keyless)}
    commented = [each for each in entries if each.id not in idle and _COMMENT.search(_text(each))]
    found = {
        "switched-off entries": off,
        "entries without keys": keyless,
        "{{// comments}} in entries": commented,
    }
    for what, listed in found.items():
        labels = [each.label for each in listed]
        if labels and export.options.without_unused:
            notices.loss(f"As asked, {what} are left out.", *labels)
        elif labels and not export.options.keeps_texts:
            notices.info(
                f"The export has {what}, which the model never reads, but people can. {_ADVICE}", *labels
            )
    if not export.options.without_unused:
        return export
    kept = (_without_comments(each) for each in lorebook.entries if each.id not in idle)
    folders = (each for each in lorebook.folders if each.enabled and not lorebook.is_shut_off(each))
    return replace(export, lorebook=Lorebook(lorebook.book, tuple(kept), tuple(folders)))


def _text(entry: Entry) -> str:
    return entry.get(fields.CONTENT)


def _has_no_trigger(entry: Entry) -> bool:
    """An entry without text gives nothing away. One with a decorator may be switched on by it."""
    has_trigger = any(entry.get(fields.KEYS)) or entry.get(fields.CONSTANT) or entry.get(fields.VECTORIZED)
    return not has_trigger and bool(_text(entry).strip()) and not _text(entry).startswith("@@activate")


def _without_comments(entry: Entry) -> Entry:
    text = _COMMENT.sub("", _text(entry))
    return entry if text == _text(entry) else entry.with_value(fields.CONTENT, text)
