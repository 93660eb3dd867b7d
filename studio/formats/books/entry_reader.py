"""Reads one entry's values as SillyTavern would, and repairs what it would misread."""

from functools import cache
from typing import Any

from studio.common.errors import NoticeKind
from studio.formats.books import off_line
from studio.formats.books.cleaning import Cleaned, clean, is_number, plain_numbers, plain_type
from studio.formats.books.dialects import (
    ABSENT,
    ALL_FIELDS,
    CARD,
    DISPLAY_INDEX,
    EXTENSIONS,
    UID,
    WORLD_INFO,
    Dialect,
    Slot,
)
from studio.formats.books.entry_layout import put, remember
from studio.formats.books.extension import ours_in
from studio.formats.io.json_text import object_at, same
from studio.lore import fields
from studio.lore.field import Kind

FILTER_UNREAD = "SillyTavern does not read character filters from a card; they are kept for Lore Studio only."
_NULL_IS_A_VALUE = (Kind.OVERRIDE, Kind.OPTIONAL_NUMBER)
_PLAIN_TYPES = {field.name: plain_type(field) for field in fields.ENTRY_FIELDS}
_PLAIN_NUMBERS = {field.name: plain_numbers(field) for field in ALL_FIELDS}
_NO_RULES = (UID, DISPLAY_INDEX, fields.TITLE, fields.ADD_MEMO)


class EntryReading:
    """An entry on its way in. `values` also holds its uid and display index, where it has them."""

    def __init__(self, raw: dict[str, Any], dialect: Dialect) -> None:
        self.dialect = dialect
        self.values: dict[str, Any] = {}
        self.remarks: list[tuple[NoticeKind, str]] = []
        self.ours = ours_in(raw)
        self._entry = dict(raw)
        self._extensions = dict(object_at(raw, EXTENSIONS))
        self._read_fields()
        self._take_off_line()
        self._take_added_lines()
        self._compare_twins()
        if dialect is not WORLD_INFO:
            self._read_fields_without_a_slot()
        if not isinstance(raw.get(EXTENSIONS, {}), dict | None):
            self.remarks.append((NoticeKind.INFO, "“extensions” is not an object and was ignored."))

    def renumber(self, uid: int | str) -> None:
        self.values[UID.name] = uid
        own, *twins = self.dialect.slots(UID.name)
        for slot in (own, *(twin for twin in twins if twin.key in self._entry)):
            self._put(slot, uid)

    def layout(self) -> dict[str, Any]:
        if self._extensions:
            self._entry[EXTENSIONS] = self._extensions
        return remember(self._entry, self.dialect, self.values)

    def _find(self, slot: Slot) -> Any:
        return slot.find(self._entry, self._extensions)

    def _put(self, slot: Slot, value: Any) -> None:
        put(self._entry, self._extensions, slot, value)

    def _read_fields(self) -> None:
        for name, own in self.dialect.own.items():
            raw = (self._extensions if own.nested else self._entry).get(own.key, ABSENT)
            if raw is ABSENT or raw is None or (own.field is fields.TITLE and _is_blank(raw)):
                value = self._read_empty(own, raw)
            elif type(raw) is _PLAIN_TYPES.get(name):
                value = own.spell(raw)
            elif type(raw) is int and raw in _PLAIN_NUMBERS[name]:
                value = raw
            else:
                value = self._read_slot(own, raw)
            if value is not ABSENT:
                self.values[name] = value

    def _read_slot(self, slot: Slot, raw: Any) -> Any:
        if slot.field is fields.POSITION and self.dialect is WORLD_INFO and _is_unknown_position(raw):
            self.remarks.append((NoticeKind.INFO, "“position” is unknown to SillyTavern: never inserted."))
            return None
        value, remark, repaired, _ = _clean(slot, raw)
        if remark and not slot.is_side:
            self.remarks.append((NoticeKind.REPAIR, remark.format(name=slot.path)))
        if repaired and slot is self.dialect.own[slot.field.name]:
            self._put(slot, value)
        return value

    def _read_empty(self, own: Slot, raw: Any) -> Any:
        name = own.field.name
        if raw is not None or own.field.kind not in _NULL_IS_A_VALUE:
            for twin in self.dialect.twins[name]:
                if twin.stands_in and (found := self._find(twin)) not in (ABSENT, None, ""):
                    return self._read_stand_in(own, twin, found)
        if own.field is fields.DISABLED and self.dialect is CARD:
            self.remarks.append((NoticeKind.INFO, "“enabled” is missing, which SillyTavern reads as off."))
        return self.dialect.implied.get(name, "" if _is_blank(raw) else raw)

    def _read_stand_in(self, own: Slot, twin: Slot, raw: Any) -> Any:
        if twin.is_side and self.dialect is CARD:
            return 0 if raw == "before_char" else 1
        value = self._read_slot(twin, raw)
        if self.dialect is WORLD_INFO and own.field is UID:
            self._put(own, value)
        elif self.dialect is WORLD_INFO and own.field is not fields.TITLE and value != own.field.missing:
            self._put(own, value)
            self.remarks.append(
                (NoticeKind.REPAIR, f"“{own.key}” was missing and was taken from “{twin.key}”.")
            )
        return value

    def _take_off_line(self) -> None:
        """The line stays in an entry that was switched on elsewhere, because it still blocks it."""
        if self.ours.pop(off_line.MARK, None) and fields.DISABLED.read(self.values):
            text = self.values[fields.CONTENT.name] = off_line.without_off_line(
                fields.CONTENT.read(self.values)
            )
            self._put(self.dialect.own[fields.CONTENT.name], text)

    def _take_added_lines(self) -> None:
        """They only repeat the entry's fields for RisuAI."""
        head, text = self.ours.pop(off_line.ADDED, None), fields.CONTENT.read(self.values)
        if isinstance(head, str) and head.startswith("@@") and text.startswith(head):
            self.values[fields.CONTENT.name] = text = text.removeprefix(head)
            self._put(self.dialect.own[fields.CONTENT.name], text)

    def _compare_twins(self) -> None:
        own = self.dialect.own
        for twin in _rule_twins(self.dialect):
            name = twin.field.name
            if twin.key in (self._extensions if twin.nested else self._entry) and self._disagrees(twin):
                text = (
                    f"“{twin.path}” is ignored, as in SillyTavern, which reads “{own[name].path}”."
                    if self._find(own[name]) in (ABSENT, None)
                    else f"“{own[name].path}” and “{twin.path}” disagree; “{own[name].path}” counts."
                )
                self.remarks.append((NoticeKind.INFO, text))

    def _disagrees(self, twin: Slot) -> bool:
        raw, value = self._find(twin), twin.field.read(self.values)
        if raw is None or same(raw, twin.spell(value)):
            return False
        other = _clean(twin, raw).value
        return bool(other != value and (other or value))

    def _read_fields_without_a_slot(self) -> None:
        has_memo = self.ours.get(fields.ADD_MEMO.name, self._entry.get("comment"))
        self.values[fields.ADD_MEMO.name] = bool(has_memo)
        name = fields.CHARACTER_FILTER.name
        if (raw := self.ours.pop(name, None)) is not None:
            self.values[name] = clean(fields.CHARACTER_FILTER, raw).value
            if filters_anyone(self.values[name]):
                self.remarks.append((NoticeKind.INFO, FILTER_UNREAD))


@cache
def _rule_twins(dialect: Dialect) -> tuple[Slot, ...]:
    twins = (twin for twins in dialect.twins.values() for twin in twins if twin.field not in _NO_RULES)
    # In World Info the extensions are a leftover of a card import, and stale as a rule.
    return tuple(twin for twin in twins if not (twin.nested and dialect is WORLD_INFO))


def filters_anyone(character_filter: Any) -> bool:
    return bool(character_filter and (character_filter.get("names") or character_filter.get("tags")))


def _is_blank(raw: Any) -> bool:
    return raw is False or raw in ("", [])


def _is_unknown_position(raw: Any) -> bool:
    return is_number(raw) and raw not in list(fields.Position)


def _clean(slot: Slot, raw: Any) -> Cleaned:
    if slot.field is UID:
        return Cleaned(_uid(raw))
    if slot.key == "enabled":
        enabled = clean(fields.SELECTIVE, raw)  # any switch that is on by default
        return enabled._replace(value=not enabled.value)
    cleaned = clean(slot.field, raw)
    return cleaned._replace(repaired=False) if slot.field is DISPLAY_INDEX else cleaned


def _uid(raw: Any) -> int | str | None:
    if isinstance(raw, float):
        return int(raw) if raw.is_integer() else str(raw)
    return raw if type(raw) is int or (type(raw) is str and 0 < len(raw) <= 1000) else None
