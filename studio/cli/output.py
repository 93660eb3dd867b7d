"""Results go to standard output; notices and progress to standard error."""

import json
import re
import sys
import unicodedata
from collections.abc import Iterable, Sequence
from pathlib import Path

from studio.common.errors import Notice, shown_name

# A title from someone's file must not be able to steer the terminal.
_CONTROL_CHARACTERS = re.compile(r"[\x00-\x1f\x7f-\x9f]")


def printable(text: str) -> str:
    return _CONTROL_CHARACTERS.sub(" ", text)


def complain(message: str) -> None:
    print(f"lore-studio: {printable(message)}", file=sys.stderr)


def note(message: str) -> None:
    print(printable(message), file=sys.stderr)


def print_notices(notices: Iterable[tuple[Path, Notice]]) -> None:
    for path, notice in notices:
        note(f"{shown_name(path)}: {notice}")


def print_json(value: object) -> None:
    print(json.dumps(value))


def print_table(rows: Sequence[Sequence[str]], *, right: Sequence[int] = (), indent: str = "") -> None:
    cells = [[printable(cell) for cell in row] for row in rows]
    widths = [max(map(_width, column)) for column in zip(*cells, strict=True)]
    for row in cells:
        gaps = (" " * (width - _width(cell)) for cell, width in zip(row, widths, strict=True))
        padded = (
            gap + cell if column in right else cell + gap
            for column, (cell, gap) in enumerate(zip(row, gaps, strict=True))
        )
        print(indent + "  ".join(padded).rstrip())


def _width(text: str) -> int:
    return (
        len(text)
        if text.isascii()
        else sum(1 + (unicodedata.east_asian_width(each) in "WF") for each in text)
    )
