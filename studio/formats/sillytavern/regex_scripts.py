"""Where SillyTavern keeps regex scripts, and how a script spells its pattern."""

import re
from typing import Any

from studio.formats.io.json_text import object_at, objects_in
from studio.lore.card import Card

_SLASHED = re.compile(r"/(.+)/([A-Za-z]*)")
_FLAGS = frozenset("gimsuxXUAJ")  # the last five are accepted, and then fail


def card_scripts(card: Card) -> list[dict[str, Any]]:
    return objects_in(object_at(card.values, "extensions").get("regex_scripts"))


def as_regex_key(written: str) -> str:
    """Returns `/pattern/flags`. Without slashes, or with unknown flags, the whole text is the pattern."""
    found = _SLASHED.match(written)
    if found and _FLAGS.issuperset(found[2]) and len(set(found[2])) == len(found[2]):
        return found[0]
    first_line = "" if found else next(filter(None, written.split("\n")), "")
    return f"/{first_line or written}/"
