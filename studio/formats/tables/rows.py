"""Splits text into rows of cells.

The csv module is not used: it either stops at a quotation in a hand-typed cell or drops its marks, and one
unclosed quote makes it swallow the following rows in silence.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from studio.formats.codec import FormatError
from studio.formats.io.files import MAX_COLUMNS, MAX_ENTRIES

_LINE_END = re.compile(r"\r*\n|\r|\Z")
_PLAIN_LINE = re.compile(r'([^"\r\n]*+)(?:\r*\n|\r|\Z)')
_TOO_WIDE = f"the table has more columns than the limit of {MAX_COLUMNS:,}."


class CsvRow(NamedTuple):
    line: int  # where it starts
    cells: list[str]


def records(text: str, separator: str, *, lenient: bool = False) -> Iterator[CsvRow]:
    """With `lenient`, an unclosed quote is ordinary text."""
    cell_at = _cell_pattern(separator).match
    at, line = 0, 1
    while at < len(text):
        if plain := _PLAIN_LINE.match(text, at):
            cells, at, height = plain[1].split(separator, MAX_COLUMNS), plain.end(), 1
        else:
            cells, start = [], at
            while len(cells) <= MAX_COLUMNS:
                found = cell_at(text, at)
                assert found is not None  # a bare cell may be empty
                cells.append(_content(found, line, lenient=lenient))
                at = found.end()
                if found["end"] != separator:
                    break
            height = text.count("\n", start, at) or text.count("\r", start, at)
        if len(cells) > MAX_COLUMNS:
            raise FormatError(_TOO_WIDE)
        yield CsvRow(line, cells)
        line += height


def check_length(text: str, separator: str) -> None:
    """Counts filled rows without splitting them, so that too long a table is refused at once."""
    if max(text.count("\n"), text.count("\r")) <= MAX_ENTRIES:
        return
    rows = re.finditer(rf'[\s{re.escape(separator)}]*+(?:[^"\r\n]++|"[^"]*+"?)*+', text)
    if (extra := next(islice(rows, MAX_ENTRIES + 1, None), None)) and extra[0].strip(f"{separator} \r\n"):
        raise FormatError(f"the table has more rows than the limit of {MAX_ENTRIES:,}.")


def _cell_pattern(separator: str) -> re.Pattern[str]:
    mark = re.escape(separator)
    return re.compile(
        r'(?: *+"(?P<quoted>(?:[^"]++|"")*+)" *+'
        r'| *+"(?P<escaped>(?:[^"\\]++|\\.)*+)" *+'
        rf"|(?P<bare>[^{mark}\r\n]*+))(?P<end>{mark}|{_LINE_END.pattern})"
    )


def _content(found: re.Match[str], line: int, *, lenient: bool) -> str:
    if (quoted := found["quoted"]) is not None:
        return quoted.replace('""', '"')
    if (escaped := found["escaped"]) is not None:
        return re.sub(r'\\(["\\])', r"\1", escaped)
    bare = found["bare"]
    if not lenient and bare.lstrip().startswith('"') and bare.count('"') % 2:
        raise FormatError(
            f"line {line:,}: the quote that opens “{bare.strip()[:40]}” does not close at the end of a cell. "
            "Put the whole cell in quotes and double those inside it; or the file may be cut off."
        )
    return bare


def filled(row: CsvRow) -> list[str]:
    return [text for cell in row.cells if (text := cell.strip())]


def has_gap(above: CsvRow, row: CsvRow) -> bool:
    return row.line > above.line + 1 + sum(cell.count("\n") or cell.count("\r") for cell in above.cells)
