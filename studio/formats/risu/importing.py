"""What RisuAI's own import makes of a card, and what it then does to a character's rows."""

import json
import re
from collections.abc import Iterator
from typing import Any

from studio.formats.books.cleaning import is_number
from studio.formats.books.dialects import EXTENSIONS
from studio.formats.io.json_text import object_at, objects_in, text_at
from studio.formats.risu.decorators import DELAY, ROLES, Test
from studio.lore.fields import Logic, Position
from studio.lore.record import JsonObject

Row = dict[str, Any]

PERCENT, CARD_PERCENT, CARD_FULL_WORDS = (
    "activationPercent",
    "risu_activationPercent",
    "risu_fullWordMatching",
)
_OLD_SPELLINGS = {
    "@@@end": "@@depth 0", "@@end": "@@depth 0",
    "<char>": "{{char}}", "<bot>": "{{char}}", "<user>": "{{user}}",
}  # fmt: skip
_OLD_SPELLING = re.compile("|".join(_OLD_SPELLINGS))


def is_refused(data: JsonObject) -> bool:
    """The data is that of a card outside an archive, where no asset can be embedded."""
    entries = objects_in(object_at(data, "character_book").get("entries"))
    return (
        data.get(EXTENSIONS) is None
        or any(map(lacks_keys, entries))
        or any(map(is_embedded, objects_in(data.get("assets"))))
    )


def is_embedded(asset: Any) -> bool:
    return isinstance(asset, dict) and text_at(asset, "uri").startswith("embeded://")


def lacks_keys(entry: JsonObject) -> bool:
    return not isinstance(entry.get("keys"), list)


def row_from_card(entry: JsonObject) -> Row:
    settings = object_at(entry, EXTENSIONS)
    keys, seconds = _texts(entry.get("keys")), _texts(entry.get("secondary_keys"))
    tests = list(test_lines(settings.get("selectiveLogic"), seconds))
    lines = "".join(f"@@{line}\n" for line in _decorators(settings, tests))
    names = (entry[key] for key in ("name", "comment") if entry.get(key) is not None)
    row = {
        "key": ", ".join(keys),
        "secondkey": ", ".join(seconds),
        "insertorder": entry.get("insertion_order", 100),
        "comment": _printed(next(names, "")),
        "content": lines + _printed(entry.get("content") or ""),
        "alwaysActive": bool(entry.get("constant")),
        "selective": bool(entry.get("selective")) and not tests,
        "useRegex": bool(entry.get("use_regex") and keys and keys[0].startswith("/")),
    }
    if is_number(chance := settings.get(CARD_PERCENT)):
        row[PERCENT] = chance
    return row | {key: entry[key] for key in ("mode", "folder") if key in entry}


def test_lines(logic: object, seconds: list[str]) -> Iterator[str]:
    """Yields the decorators for a logic that a row has no field for."""
    if not seconds or not is_number(logic):
        return
    if logic == Logic.NOT_ALL:
        yield f"{Test.EXCLUDED_TOGETHER.value} {','.join(seconds)}"
    elif logic in (Logic.NOT_ANY, Logic.AND_ALL):
        test = Test.EXCLUDED if logic == Logic.NOT_ANY else Test.NEEDED
        yield from (f"{test.value} {key}" for key in seconds)


def old_chance(row: JsonObject) -> Any:
    """Returns the row's `activationPercent` if RisuAI will still act on it."""
    return (row.get(PERCENT) or None) if _is_old(row) else None


def upgraded_content(row: JsonObject) -> str:
    """Returns a row's content as it is once its character has been opened."""
    content = text_at(row, "content")
    if not _is_old(row):
        return content
    if chance := old_chance(row):
        content = f"@@probability {_printed(chance)}\n{content}"
    if "<" not in content and "@@" not in content:
        return content
    return _OLD_SPELLING.sub(lambda found: _OLD_SPELLINGS[found[0]], content)


def _is_old(row: JsonObject) -> bool:
    return not (is_number(row.get("bookVersion")) and row["bookVersion"] >= 2)


def _decorators(settings: JsonObject, tests: list[str]) -> Iterator[str]:
    if isinstance(whole_words := settings.get("match_whole_words"), bool):
        yield "match_full_word" if whole_words else "match_partial_word"
    if is_number(settings.get("delay")) and settings["delay"] > 0:
        yield f"{DELAY} {_printed(settings['delay'])}"
    yield from tests
    depth, role = settings.get("depth"), settings.get("role")
    if settings.get("position") == Position.AT_DEPTH and is_number(depth) and is_number(role):
        yield f"depth {_printed(depth)}"
        yield f"role {dict[Any, str](enumerate(ROLES)).get(role, 'undefined')}"
    if settings.get("useProbability") and settings.get("probability", 100) != 100:
        yield f"probability {_printed(settings['probability'])}"


def _texts(keys: Any) -> list[str]:
    return ["" if key is None else _printed(key) for key in keys] if isinstance(keys, list) else []


def _printed(value: Any) -> str:
    return value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
