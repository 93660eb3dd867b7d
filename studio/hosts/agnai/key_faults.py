"""Says what is wrong with one key in Agnai, and finds one that would work."""

import re

from studio.common.english import quoted
from studio.formats.apps.agnai_keys import DELETED_SIGNS, WORD_CHARACTERS, Fault, without_signs
from studio.hosts.agnai.keys import Key

_FROM_WORD_TO_WORD = re.compile(f"[{WORD_CHARACTERS}](?:.*[{WORD_CHARACTERS}])?")
_SHORTEST = 3


def fault_sentence(key: str, fault: Fault) -> str:
    """It has no full stop."""
    match fault:
        case Fault.REGEX:
            return f"Agnai has no regex keys, so {quoted(key)} does not match"
        case Fault.EDGE:
            return (
                f"Agnai does not find {quoted(key)}, because a key must begin and end with "
                "a letter from A to Z or a digit"
            )
        case Fault.BLANK:
            return f"Agnai deletes every sign of {quoted(key)}, and then finds it in nearly any text"
    return f"Agnai deletes signs from {quoted(key)}, and looks for {quoted(without_signs(key))}"


def working_part(key: str) -> str:
    """Returns the longest part of a key that Agnai finds in it, or an empty text if that is too short."""
    found = (_FROM_WORD_TO_WORD.search(piece) for piece in DELETED_SIGNS.split(key))
    parts = (part[0] for part in found if part and len(part[0]) >= _SHORTEST)
    return max((part for part in parts if Key(part, False, True).is_in(key)), key=len, default="")
