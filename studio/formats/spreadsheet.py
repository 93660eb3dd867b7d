"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")


def as_text_cell(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    would_run = text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)
    return f"'{text}" if would_run else text


def csv_bytes(rows: Iterable[Sequence[str | float | None]]) -> bytes:
    """With the byte order mark by which Excel knows UTF-8. Numbers stay numbers."""
    out = io.StringIO()
    # Text is always quoted, or a spreadsheet that splits at semicolons could find a formula inside a cell.
    writer = csv.writer(out, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([as_text_cell(cell) if isinstance(cell, str) else cell for cell in row])
    return out.getvalue().encode("utf-8-sig", errors="replace")
