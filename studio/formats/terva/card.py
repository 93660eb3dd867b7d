"""What terva makes of a card: it reads fields that SillyTavern passes over, and the other way round."""

from typing import Any

from studio.formats.codec import NoticeCollector
from studio.formats.io.json_text import same
from studio.formats.terva.entry import card_fault
from studio.formats.terva.unsupported import card_changes
from studio.lore import fields
from studio.lore.book import Lorebook
from studio.lore.entry import Entry
from studio.lore.record import JsonObject

SPELLING = "terva_card"  # in the `carried` of an entry in a request: its `card_spelling`, worked out
_READ_BY_TERVA = {
    "enabled": fields.DISABLED.name,
    "position": fields.POSITION.name,
    "case_sensitive": fields.CASE_SENSITIVE.name,
    "insertion_order": fields.ORDER.name,
    "constant": fields.CONSTANT.name,
    "selective": fields.SELECTIVE.name,
}
_MAY_STAY_ABSENT = ("enabled", "position", "case_sensitive")


def note_card_changes(lorebook: Lorebook, notices: NoticeCollector) -> None:
    for entry in lorebook.entries_in_tree_order():
        for change in card_changes(entry) if lorebook.is_on(entry) else ():
            notices.info(f"{change}; a terva lore folder keeps the rule.", entry.label)
        if field := card_fault(entry, card_spelling(entry)):
            notices.info(f"terva refuses a card in which “{field}” has the wrong type.", entry.label)


def is_from_card(lorebook: Lorebook) -> bool:
    book = lorebook.book
    was_converted = bool(book.carried.get("shell", {}).get("originalData"))  # by SillyTavern
    return was_converted or any(map(_was_in_card, (book.carried, *(e.carried for e in lorebook.entries))))


def _was_in_card(carried: JsonObject) -> bool:
    return bool(carried.get("format", "").startswith("card-"))


def card_spelling(entry: Entry) -> JsonObject:
    """Returns an entry's place in the exported card, and the fields there that its values do not tell."""
    # Read off the entry's layout, since writing every entry out would hold up each replay.
    carried = entry.carried
    if SPELLING in carried:
        return dict(carried[SPELLING])
    spelling: dict[str, Any] = {"at": carried["at"]} if "at" in carried else {}
    if not _was_in_card(carried):
        return spelling | {"insertion_order": entry.get(fields.ORDER)}
    present, kept = carried["keys"].split(), carried.get("kept", {})
    for key, name in _READ_BY_TERVA.items():
        if key in kept:
            if same(entry.values.get(name), carried["was"].get(name)):
                spelling[key] = kept[key]
        elif key in _MAY_STAY_ABSENT and key not in present:
            spelling[key] = None
    return spelling
