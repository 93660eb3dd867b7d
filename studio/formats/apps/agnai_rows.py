"""What our exports tell Agnai of one entry. Its replay reads the same, without writing a whole file."""

from math import inf
from typing import Any

from studio.formats.apps import agnai
from studio.formats.apps.agnai_keys import as_wildcard
from studio.formats.apps.app import ABSENT_KEYS, COPIES, KEPT
from studio.formats.apps.writer import spelled_row
from studio.formats.books.entry_layout import PRIORITY, is_from_card, own_priority, priority_of
from studio.formats.io.json_text import object_at
from studio.formats.risu.card_decorators import decorators_as_fields
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.field import Field
from studio.lore.record import JsonObject

SPELLING = "agnai"  # in the `carried` of an entry in a request: its `spelling_of`, worked out
AS_IMPORTED = "as_imported"  # in a spelling: a scenario's row, which is read in place of any export
_FROM_CARD = "from_card"  # in a spelling: an export takes its decorators out of its text
# The keys of a row that decide what fires, and their stand-ins. The others may be private.
_TELLING = {"keywords", "keys", "entry", "content", PRIORITY, "weight", "insertion_order", "enabled"}
_IN_A_ROW: tuple[Field[Any], ...] = (fields.CONTENT, fields.KEYS, fields.ORDER, fields.DISABLED)


def spelling_of(entry: Entry) -> JsonObject:
    """Returns what an export would take from the entry's file rather than from its values."""
    carried = entry.carried
    if SPELLING in carried:
        return dict(carried[SPELLING])
    spelling: dict[str, Any] = {"at": carried["at"]} if "at" in carried else {}
    if (priority := own_priority(carried)) is not None:
        spelling[PRIORITY] = priority
    if "ours" in carried and (old := object_at(carried["ours"], agnai.FORMAT.name)):
        kept = {key: raw for key, raw in object_at(old, KEPT).items() if key in _TELLING}
        spelling["row"] = {KEPT: kept} | {key: old[key] for key in (ABSENT_KEYS, COPIES) if key in old}
    if is_from_card(carried):
        spelling[_FROM_CARD] = True
    return spelling


def memory_row(entry: Entry) -> JsonObject:
    """Returns the entry as a memory book has it, as far as that decides what fires."""
    spelling = spelling_of(entry)
    values = {each.name: entry.get(each) for each in _IN_A_ROW} | {fields.CONTENT.name: given_text(entry)}
    row = spelled_row(agnai.APP, values, spelling.get("row", {}), "")
    return agnai.with_priority(row, entry.values, spelling.get(PRIORITY))


def given_text(entry: Entry) -> str:
    text = entry.get(fields.CONTENT)
    if "@@" not in text or _FROM_CARD not in spelling_of(entry):
        return text
    return str(decorators_as_fields(entry.values, stays_in_card=False).get(fields.CONTENT, text))


def card_fields(entry: Entry) -> dict[str, Any]:
    """Returns the fields that Agnai reads of a card's entry, each of the type that it insists on."""
    order, priority = entry.get(fields.ORDER), priority_of(entry.values, spelling_of(entry).get(PRIORITY))
    return {
        "keys": [*map(as_wildcard, entry.get(fields.KEYS))],
        "content": given_text(entry),
        "enabled": not entry.get(fields.DISABLED),
        "insertion_order": order,
        PRIORITY: order if priority is None else priority,
    }


def in_card_order(lorebook: Lorebook) -> list[Entry]:
    return sorted(lorebook.entries_in_tree_order(), key=lambda entry: spelling_of(entry).get("at", inf))
