"""What Agnai makes of a key, and its wildcards as regex keys."""

import re
from enum import Enum

from studio.lore.keys import looks_like_regex

# JavaScript's \w under the flags “iu”.
WORD_CHARACTERS = "A-Za-z0-9_\u017f\u212a"
WILDCARD = re.compile(r"[*?]")
DELETED_SIGNS = re.compile(r"[\\^$+.()|\[\]{}_]")
_WORD = re.compile(f"[{WORD_CHARACTERS}]")
_SPELLINGS = {"*": r"\w*", "?": r"\w", "/": r"\/"}
_PIECES = {regex: sign for sign, regex in _SPELLINGS.items()}
_PIECE = re.compile(r"\\w\*|\\w|\\/")
_SIMPLE_REGEX = re.compile(r"/(\\b)?((?:\\w\*?+|\\/|[^\\^$+.()|\[\]{}_*?/])++)(\\b)?/i")


class Fault(Enum):
    """Why a key does not find what it says."""

    REGEX = "Agnai has no regex keys, and reads one as plain text"
    BLANK = "Agnai finds a blank key, or one of nothing but signs, in nearly every message"
    EDGE = "Agnai does not find a key that does not begin and end with a letter from A to Z or a digit"
    SIGNS = "Agnai deletes signs such as . ( ) _ from a key"


def without_signs(key: str) -> str:
    return DELETED_SIGNS.sub("", key)


def is_word(character: str) -> bool:
    return bool(_WORD.match(character))


def fault_of(key: str) -> Fault | None:
    """Takes a key as Agnai is given it."""
    if looks_like_regex(key):
        return Fault.REGEX
    if not (sought := without_signs(key := key.strip())):
        return Fault.BLANK
    has_edges = all(is_word(end) or WILDCARD.match(end) for end in (sought[0], sought[-1]))
    if not has_edges or (sought.strip("*?") and not _WORD.search(sought)):
        return Fault.EDGE
    return None if sought == key else Fault.SIGNS


def as_regex(key: str) -> str:
    """Returns a regex key that matches what the wildcards do. A key that is dead in Agnai stays as it is."""
    if not WILDCARD.search(key) or fault_of(key) not in (None, Fault.SIGNS):
        return key
    regex = rf"/\b{''.join(_SPELLINGS.get(each, each) for each in without_signs(key.strip()))}\b/i"
    return regex if looks_like_regex(regex) else key


def as_wildcard(key: str) -> str:
    """Returns the key that Agnai is given: a regex becomes wildcards where they can say the same."""
    if not (simple := _SIMPLE_REGEX.fullmatch(key)):
        return key
    start, body, end = simple.groups()
    body = _PIECE.sub(lambda piece: _PIECES[piece[0]], body)
    if fault_of(body) or body != body.strip():
        return key
    return ("" if start or body[0] == "*" else "*") + body + ("" if end or body[-1] == "*" else "*")
