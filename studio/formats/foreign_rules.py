"""Translates the rules in a card that only RisuAI or Agnai follows, when the book goes to another format.

The entries themselves stay as the card has them, so that each host's replay of that card is exact.
"""

from dataclasses import replace

from studio.formats.apps import agnai, agnai_card, risu
from studio.formats.apps.agnai_keys import as_regex
from studio.formats.books.entry_layout import is_from_card
from studio.formats.cards import charx
from studio.formats.cards.reader import MADE_BY_AGNAI
from studio.formats.codec import Export, Format, NoticeCollector
from studio.formats.risu.card_decorators import decorators_as_fields
from studio.formats.risu.card_lines import FROM_ARCHIVE
from studio.formats.risu.decorators import DEPTH, read_rules
from studio.lore import fields
from studio.lore.entry import Entry

_FOR_RISUAI, _FOR_AGNAI = (risu.FORMAT, charx.FORMAT), (agnai.FORMAT, agnai_card.FORMAT)


def translate_rules(export: Export, target: Format, notices: NoticeCollector) -> Export:
    lorebook, options = export.lorebook, export.options
    if lorebook is None or options.keeps_texts or target in _FOR_RISUAI:
        return export
    leaves_archive = bool(export.card and export.card.carried.get(FROM_ARCHIVE))
    has_wildcards = lorebook.book.carried.get(MADE_BY_AGNAI) and target not in _FOR_AGNAI

    def translated(entry: Entry) -> Entry:
        if not is_from_card(entry.carried) or (
            entry.carried.get("format") == target.name and not leaves_archive
        ):
            return entry
        entry = _with_fields(entry, notices, stays_in_card=target.holds_card and target not in _FOR_AGNAI)
        return _with_regexes(entry, notices) if has_wildcards else entry

    entries = tuple(map(translated, lorebook.entries))
    return (
        export
        if entries == lorebook.entries
        else replace(export, lorebook=replace(lorebook, entries=entries))
    )


def _with_fields(entry: Entry, notices: NoticeCollector, *, stays_in_card: bool) -> Entry:
    if not (changes := decorators_as_fields(entry.values, stays_in_card=stays_in_card)):
        return entry
    notices.info("RisuAI’s decorators (@@ lines) became fields, which other hosts follow too.", entry.label)
    rules = read_rules(entry.get(fields.CONTENT))
    if rules.place == DEPTH and rules.depth > 0:
        notices.info(risu.DEPTH_REMARK, entry.label)
    return replace(entry, values={**entry.values, **{each.name: changes[each] for each in changes}})


def _with_regexes(entry: Entry, notices: NoticeCollector) -> Entry:
    if (keys := [*map(as_regex, entry.get(fields.KEYS))]) == entry.get(fields.KEYS):
        return entry
    notices.info(
        "Agnai made this card, so keys with its wildcards “*” and “?” became regex keys.", entry.label
    )
    return entry.with_value(fields.KEYS, keys)
