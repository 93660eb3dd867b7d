"""Finds the JSON in what a model says, and the passages that it quotes."""

import json
import re
from collections.abc import Sequence
from typing import Any

from studio.lore.record import JsonObject

_THOUGHT = "(?:think|thinking|reasoning)"
_OPENING = re.compile(r'\{\s*"')
_WORD = re.compile(r"[^\W_]+")
_MOST_TRIES, _LEAST_QUOTED = 200, 4


class Malformed(Exception):
    """Its text completes “The answer was malformed: …”."""


class CutOff(Malformed):
    pass


def object_in(text: str, names: Sequence[str]) -> JsonObject:
    """Finds the last JSON object with these fields, whatever fences, prose or thinking surround it."""
    text = _without_thinking(text)
    decoder, found, at = json.JSONDecoder(strict=False), [], 0
    for _ in range(_MOST_TRIES):
        if not (opening := _OPENING.search(text, at)):
            break
        try:
            value, at = decoder.raw_decode(text, opening.start())
            found.append({name.casefold(): each for name, each in value.items()})
        except json.JSONDecodeError as error:
            if error.pos >= len(text.rstrip()) or error.msg.startswith("Unterminated"):
                raise CutOff("it ends halfway") from None
            at = max(error.pos, opening.end())
            found.clear()  # what came before was a draft, and what follows may be only a piece
        except (ValueError, RecursionError):
            break
    if whole := [each for each in found if all(name in each for name in names)]:
        return whole[-1]
    raise Malformed(f"it holds no valid JSON with {', '.join(names)}")


def holds_thinking(text: str) -> bool:
    return bool(re.search(f"</?{_THOUGHT}>", text, re.IGNORECASE))


def _without_thinking(text: str) -> str:
    if not re.match(rf"\s*<{_THOUGHT}>", text, re.IGNORECASE):
        # A chat template may have opened the thought. A tag within a line of the answer is only text.
        return re.split(rf"</{_THOUGHT}>(?=\n|\s*(?:```|\{{\s*\"))", text, maxsplit=1)[-1]
    _, *after = re.split(f"</{_THOUGHT}>", text, maxsplit=1, flags=re.IGNORECASE)
    if not after:
        raise CutOff("it never finished thinking")
    return after[0]


def line_of(value: Any) -> str:
    """Returns a text as one line, and an empty one for any other value."""
    if not isinstance(value, str):
        return ""
    return " ".join(value.replace("\0", "").encode(errors="replace").decode().split())


def items_of(answer: JsonObject, name: str) -> list[Any]:
    items = answer[name] or []
    if not isinstance(items, list):
        raise Malformed(f"“{name}” is not a list")
    return items


def lines_of(answer: JsonObject, name: str) -> list[str]:
    return list(dict.fromkeys(filter(None, map(line_of, items_of(answer, name)))))


def located(passage: str, text: str) -> str:
    """Finds a quotation in the text, whatever its case and punctuation. It is empty if there is none."""
    letters = "".join(_WORD.findall(passage))
    if len(letters.encode()) < _LEAST_QUOTED:
        return ""
    if passage in text:
        return passage
    found = re.search(r"[\W_]*".join(letters), text, re.IGNORECASE)
    return found[0] if found else ""
