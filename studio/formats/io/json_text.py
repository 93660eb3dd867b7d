"""JSON as people save it, in; plain JSON, out."""

import hashlib
import json
import math
import re
from collections.abc import Callable, Sequence
from typing import Any

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.io.files import MAX_ENTRIES, MAX_NESTING, check_lines
from studio.lore.record import JsonObject

MAX_CONTAINERS, MAX_VALUES = 5_000_000, 20_000_000
# Not str.splitlines, which also breaks at separators that may stand inside a message.
LINE_BREAK = re.compile(r"\r\n?|\n")
_LINE = re.compile(r"(?<![^\r\n])[ \t]*+(?!//|#)\S[^\r\n]*")  # neither blank nor a comment
_LONGEST_FIRST_LINE = 20_000_000
_STRING = r'"(?:[^"\\]++|\\.)*+(?:"|\\?\Z)'
_COMMENT = r"//[^\r\n]*+|/\*.*?(?:\*/|\Z)"
_COMMENTS = re.compile(rf"{_STRING}|({_COMMENT})", re.DOTALL)
_TRAILING_COMMAS = re.compile(rf"{_STRING}|(,)(?=\s*+[\]}}])", re.DOTALL)
_FENCE = re.compile(r"\s*+```\w*+(?=\s*+[\[{]|[ \t]*+[\r\n])")
_INK = re.compile(r"[^\r\n]")
_TOO_DEEP = f"the JSON is nested deeper than the limit of {MAX_NESTING} levels."
_FAULTS = {
    "Expecting ',' delimiter": (
        "a comma or a closing bracket is missing, or a quote in the text is missing its \\"
    ),
    "Expecting ':' delimiter": "a colon is missing",
    "Expecting property name": "a name in straight double quotes is expected",
    "Expecting value": "a value is expected",
    "Extra data": "more text follows the end",
    "Invalid \\": "a backslash must be doubled",
}


class Repeating(dict[str, Any]):
    """An object in which a name stands twice. As in a browser the last one wins, but `pairs` has all."""

    pairs: list[tuple[str, Any]]


class JsonFault(FormatError):
    """The text is not JSON."""


def parse_json(text: str, notices: NoticeCollector, first_line: int = 1) -> Any:
    check_json_size(text)
    try:
        return _parse(text, notices)
    except json.JSONDecodeError as error:
        if not _may_be_hand_edited(error):
            raise _fault(error, first_line) from None
    try:
        document = _parse(_blanked(_TRAILING_COMMAS, _blanked(_COMMENTS, text)), notices)
    except json.JSONDecodeError as error:
        raise _fault(error, first_line) from None
    notices.repair("Comments or trailing commas, which JSON does not allow, were left out.")
    return document


def parse_json_lines(
    text: str, notices: NoticeCollector, signs: Sequence[str], is_line: Callable[[Any], bool]
) -> list[Any] | None:
    """Returns None unless the first line has a key among `signs`, and passes `is_line`."""
    first = _LINE.search(text, 0, _LONGEST_FIRST_LINE)
    if not (first and any(f'"{key}"' in first[0] for key in signs)):
        return None
    try:
        if not is_line(parse_json(_bare(first[0]), NoticeCollector())):
            return None
    except JsonFault:
        return None
    check_lines(text)
    numbered = [(number, line) for number, line in enumerate(LINE_BREAK.split(text), 1) if _LINE.match(line)]
    lines = []
    for number, line in numbered:
        try:
            lines.append(parse_json(_bare(line), notices, number))
        except JsonFault:
            if number != numbered[-1][0]:
                raise
            notices.repair(f"The last line ({number:,}) was cut off or broken and was left out.")
    return lines


def json_inside(raw: Any) -> Any:
    """Returns the list or object that a text spells, as a database column leaves one, or else None."""
    if not (isinstance(raw, str) and raw.lstrip().startswith(("[", "{"))):
        return None
    try:
        return parse_json(raw, NoticeCollector())
    except FormatError:
        return None


def check_json_size(text: str | bytes) -> None:
    """Counts marks rather than parsing, which would take seconds and many times the text's memory."""
    if len(text) < MAX_CONTAINERS:
        return

    def count(mark: str) -> int:
        return text.count(mark) if isinstance(text, str) else text.count(mark.encode())

    if count('"content"') > MAX_ENTRIES:
        raise FormatError(f"the file has more entries or messages than the limit of {MAX_ENTRIES:,}.")
    if count("{") + count("[") > MAX_CONTAINERS:
        raise FormatError(f"the JSON has more objects and lists than the limit of {MAX_CONTAINERS:,}.")
    if count(",") > MAX_VALUES:
        raise FormatError(f"the JSON has more values than the limit of {MAX_VALUES:,}.")


def json_part(text: str) -> str:
    """Removes the Markdown fence that a chat model puts around a file. Line numbers stay true."""
    if not text or text.isspace():
        raise FormatError("the file is empty.")
    opening = _FENCE.match(text)
    if not opening:
        return text
    return _INK.sub(" ", opening[0]) + text[opening.end() :].rstrip().removesuffix("```")


def dump_json(document: Any, *, indent: int | None = 2) -> bytes:
    separators = (",", ": " if indent else ":")
    text = json.dumps(document, ensure_ascii=False, indent=indent, separators=separators)
    # A lone surrogate becomes its own JSON escape.
    return (text + "\n" * bool(indent)).encode("utf-8", "backslashreplace")


def digest(document: Any) -> str:
    """Tells later whether a document has changed, without keeping a copy."""
    return hashlib.sha256(json.dumps(document, sort_keys=True).encode()).hexdigest()[:24]


def same(one: Any, other: Any) -> bool:
    """Compares as JSON text does: true is not 1, and 1 is not 1.0."""
    return type(one) is type(other) and bool(one == other)


def object_at(holder: Any, key: str) -> dict[str, Any]:
    """Returns the object under a key, or an empty one if anything else is there."""
    value = holder.get(key) if isinstance(holder, dict) else None
    return value if isinstance(value, dict) else {}


def _bare(line: str) -> str:
    return line.strip("\ufeff").rstrip().removesuffix(",")


def _parse(text: str, notices: NoticeCollector) -> Any:
    repeated: list[str] = []
    infinite: list[str] = []

    def make_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        made = dict(pairs)
        if len(made) == len(pairs):
            return made
        repeating = Repeating(made)
        repeating.pairs = pairs
        # Whole entries under one key are all kept, and reported, by the book's reader.
        repeated.extend(key for key, value in pairs if value != made[key] and not _is_entry(value))
        return repeating

    def make_float(spelled: str) -> float | None:
        if math.isfinite(number := float(spelled)):
            return number
        infinite.append(spelled)
        return None

    try:
        document = json.loads(
            text,
            object_pairs_hook=make_object,
            parse_float=make_float,
            parse_constant=make_float,
            strict=False,
        )
    except RecursionError:
        raise FormatError(_TOO_DEEP) from None
    except json.JSONDecodeError:
        raise
    except ValueError:
        raise FormatError("the JSON has a number with thousands of digits.") from None
    _check_nesting(document)
    if infinite:
        notices.repair("NaN or Infinity, which JSON does not allow, was read as null.")
    for key in list(dict.fromkeys(repeated))[:10]:
        notices.repair(f"“{key}” appears twice in one place; the last one was kept, as SillyTavern does.")
    return document


def _is_entry(value: Any) -> bool:
    return isinstance(value, dict) and "content" in value


def _check_nesting(document: Any) -> None:
    level = [document] if isinstance(document, dict | list) else []
    containers = {dict, list, Repeating}
    for _ in range(MAX_NESTING):
        level = [
            child
            for holder in level
            for child in (holder if type(holder) is list else holder.values())  # type: ignore[union-attr]
            if type(child) in containers
        ]
        if not level:
            return
    raise FormatError(_TOO_DEEP)


def _may_be_hand_edited(error: json.JSONDecodeError) -> bool:
    return error.doc[error.pos : error.pos + 1] in ("/", ",", "]", "}")


def _blanked(pattern: re.Pattern[str], text: str) -> str:
    """Blanks rather than removes, so that lines and columns stay true."""
    return pattern.sub(lambda match: _INK.sub(" ", match[0]) if match[1] else match[0], text)


def _fault(error: json.JSONDecodeError, first_line: int) -> JsonFault:
    place = f"line {error.lineno + first_line - 1}, column {error.colno}"
    if error.msg.startswith("Unterminated") or not error.doc[error.pos :].strip():
        return JsonFault(f"the JSON is cut off at {place}.")
    fault = next((ours for theirs, ours in _FAULTS.items() if error.msg.startswith(theirs)), error.msg)
    return JsonFault(f"the JSON is broken at {place}: {fault}.")


def text_at(holder: JsonObject, key: str) -> str:
    value = holder.get(key)
    return value if isinstance(value, str) else ""


def texts_at(holder: JsonObject, key: str) -> list[str]:
    values = holder.get(key)
    return [each for each in values if each and isinstance(each, str)] if isinstance(values, list) else []


def objects_in(values: object) -> list[dict[str, Any]]:
    return [each for each in values if isinstance(each, dict)] if isinstance(values, list) else []
