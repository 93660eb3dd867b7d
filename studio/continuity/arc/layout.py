"""Takes off what a model, a web page or a table has put around a summary's words."""

import json
import re
import unicodedata
from collections.abc import Iterator
from contextlib import suppress

from studio.continuity.arc.headings import Section

_INVISIBLE = re.compile("\x1b\\[[0-9;]*m|[\u200b\ufeff\u2060\x00-\x08\x0e-\x1b]")
_FENCE = re.compile(r"^[ \t]*```.*", re.MULTILINE)
_THOUGHT = re.compile(r"\s*<(think|thinking|reasoning)>.*?</\1>", re.IGNORECASE | re.DOTALL)
_WRAPPER = re.compile(r"\s*\[Summary:(.*)\]\s*", re.IGNORECASE | re.DOTALL)  # SillyTavern's own
_TAGS = [
    (re.compile(pattern, re.IGNORECASE), markdown)
    for pattern, markdown in (
        (r"<h[1-6]>", "\n## "),
        (r"<li>", "\n- "),
        (r"[<\[](b|strong)[>\]]([^<\[\n]*)[<\[]/\1[>\]]", r"**\2**"),
        (r"</h[1-6]>|</li>|</?(?:p|ul|ol|summary)>|<br ?/?>", "\n"),
        (r"</(?:setting|plot.?events|character.?state|world.?facts|open.?threads)>", "\n"),
    )
]
_NAMES = "|".join(Section)
_RUN_IN = re.compile(
    rf"(?:(?<=[^\W\d][.!?;])|(?<=\S) [|/])[ \t]+(?=(?:\d[.)] )?[*\[]{{0,2}}(?i:{_NAMES})[*\]]{{0,2}}:)"
)
_TABLE_RULE = re.compile(r"\s*\|[\s|:]*-[\s|:-]*")
_SIGN_OFF = re.compile(r"\W*(?:let me know if|would you like me to|i hope this)\b", re.IGNORECASE)


def plain_lines(text: str) -> list[str]:
    text = _FENCE.sub("", _INVISIBLE.sub("", unicodedata.normalize("NFC", text)))
    if thought := _THOUGHT.match(text):
        text = text[thought.end() :]
    if wrapped := _WRAPPER.fullmatch(text):
        text = wrapped[1]
    if text.lstrip().startswith("{"):
        with suppress(ValueError, RecursionError):
            text = "\n".join(_outline(json.loads(text)))
    for tag, markdown in _TAGS:
        text = tag.sub(markdown, text)
    lines = [_tidied(line) for line in _RUN_IN.sub("\n", text).rstrip().splitlines()]
    if len(lines) > 2 and not any(map(str.isalnum, lines[-2])) and _SIGN_OFF.match(lines[-1]):
        lines.pop()
    return list(_without_tables(lines))


def _outline(value: object, depth: int = 0) -> Iterator[str]:
    if isinstance(value, dict):
        for name, inside in value.items():
            yield f"{'#' * (depth + 1)} {name}"
            yield from _outline(inside, depth + 1)
    elif isinstance(value, list):
        for each in value:
            yield from _outline(": ".join(map(str, each.values())) if isinstance(each, dict) else each, depth)
    elif value is not None:
        yield f"- {value}"


def _without_tables(lines: list[str]) -> Iterator[str]:
    """A row becomes “first cell: the others”, and the row of column names goes."""
    for line, below in zip(lines, [*lines[1:], ""], strict=False):
        if not (line.lstrip().startswith("|") and line.endswith("|")):
            yield line
        elif not (_TABLE_RULE.fullmatch(line) or _TABLE_RULE.fullmatch(below)):
            first, *others = [cell.strip() for cell in line.split("|") if cell.strip()] or [""]
            yield f"- {first}: {'; '.join(others)}" if others else f"- {first}"


def _tidied(line: str) -> str:
    line = re.sub(r"^\s*>+ ?", "", line)
    return " " * (len(line) - len(line.lstrip())) + " ".join(line.split())
