"""An entry as terva reads it: from a lore file that we export, or from inside a card."""

import re
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from studio.formats.terva.golang import trim, trim_all, valid, whole
from studio.lore import fields
from studio.lore.entry import Entry
from studio.lore.fields import Logic, Position
from studio.lore.record import JsonObject

# Among an entry's values, where it came from a lore folder: its file's name, and why terva rejected it.
FILE_NAME = "terva_file"
FILE_ERROR = "terva_error"
# Why terva cannot read a file that the studio could. The entry stays on, for other hosts and for exports.
ENCODING_ERROR = "terva_encoding_error"
WRAPPING = "terva"  # in its `carried`: all of the file but its text

LONGEST_QUIET_TEXT = 4000  # bytes; `terva lore validate` warns of more
LOGIC_NAMES = {int(logic): logic.name.lower() for logic in Logic}
_MACRO = re.compile(r"(\{\{char\}\}|<bot>|<char>)|\{\{user\}\}|<user>", re.IGNORECASE | re.ASCII)
_CARD_TYPES = {
    "enabled": bool, "constant": bool, "selective": bool, "case_sensitive": bool,
    "position": str, "insertion_order": int,
}  # fmt: skip


class TervaEntry(NamedTuple):
    """terva's fields, under its own names and with its defaults."""

    name: str = ""
    keys: Sequence[str] = ()
    secondary_keys: Sequence[str] = ()
    logic: str = "and_any"
    constant: bool = False
    order: int = 100
    position: str = "after"
    case_sensitive: bool = False
    scan_depth: int = 0
    prevent_recursion: bool = False
    exclude_recursion: bool = False
    enabled: bool = True
    content: str = ""

    @property
    def is_complete(self) -> bool:
        return bool(self.content and (self.keys or self.constant))


def as_file(values: JsonObject) -> TervaEntry:
    value = values.get
    secondary = value(fields.SECONDARY_KEYS.name) if value(fields.SELECTIVE.name) else None
    return TervaEntry(
        trim(valid(value(fields.TITLE.name) or "")),
        _keys(value(fields.KEYS.name)),
        _keys(secondary),
        LOGIC_NAMES.get(value(fields.LOGIC.name) or 0, "and_any"),
        bool(value(fields.CONSTANT.name)),
        whole(fields.ORDER.read(values)),
        "before" if value(fields.POSITION.name) == Position.BEFORE_CHARACTER else "after",
        bool(value(fields.CASE_SENSITIVE.name)),
        max(0, whole(value(fields.SCAN_DEPTH.name) or 0)),
        bool(value(fields.PREVENT_RECURSION.name)),
        bool(value(fields.EXCLUDE_RECURSION.name)),
        not value(fields.DISABLED.name),
        trim(valid(value(fields.CONTENT.name) or "")),
    )


def expand_names(character: str, user: str, text: str) -> str:
    return _MACRO.sub(lambda macro: character if macro[1] else user, text)


def in_card(entry: Entry, spelling: JsonObject, character: str, user: str) -> TervaEntry:
    """`spelling` has the card's own fields, where they differ from what the entry's values would give."""
    expand = partial(expand_names, character, user)
    plain = as_file(entry.values)
    written = _card_fields(entry, spelling)
    order = written["insertion_order"]
    return TervaEntry(
        name=plain.name,
        keys=_keys(map(expand, plain.keys)),
        secondary_keys=_keys(map(expand, plain.secondary_keys)),
        constant=plain.constant,
        order=order if type(order) is int else 0,
        position="before" if written["position"] == "before_char" else "after",
        case_sensitive=written["case_sensitive"] is True,
        enabled=written["enabled"] is not False,
        content=trim(valid(expand(plain.content))),
    )


def card_fault(entry: Entry, spelling: JsonObject) -> str:
    """The field whose type makes terva refuse the whole card, if there is one."""
    written = _card_fields(entry, spelling)
    wrong = (key for key, raw in written.items() if raw is not None and type(raw) is not _CARD_TYPES.get(key))
    return next((key for key in wrong if key in _CARD_TYPES), "")


def _card_fields(entry: Entry, spelling: JsonObject) -> dict[str, Any]:
    return {
        "enabled": not entry.get(fields.DISABLED),
        "insertion_order": entry.values.get(fields.ORDER.name),
        "position": "after_char" if entry.get(fields.POSITION) else "before_char",
        "case_sensitive": entry.get(fields.CASE_SENSITIVE),
        **spelling,
    }


def _keys(texts: Any) -> tuple[str, ...]:
    return tuple(trim_all(map(valid, texts))) if texts else ()
