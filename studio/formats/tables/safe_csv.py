"""CSV that a spreadsheet opens as it was meant."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

_FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
_PADDING = " \t\xa0\u3000\u200b\ufeff"
_TEXT_FORMULA = re.compile(r'="((?:[^"]|"")*+)"')  # how some programs keep 007 from becoming 7
_UNWRITABLE = re.compile("[\0\ud800-\udfff]")


def as_text_cell(text: str) -> str:
    """Puts an apostrophe before what a spreadsheet would run as a formula."""
    return f"'{text}" if _would_run(text) else text


def as_exact_cell(text: str) -> str:
    """Gives text that looks guarded already one more apostrophe, for files that are read again."""
    text = _UNWRITABLE.sub("\ufffd", text)
    return f"'{text}" if _would_run(text.lstrip(f"'{_PADDING}")) or _would_run(text.lstrip("'")) else text


def text_in_cell(cell: str) -> str:
    """Undoes `as_exact_cell`, and drops padding and the system's own kind of line break."""
    text = cell.strip(_PADDING)
    if text.startswith("'") and _would_run(text.lstrip("'")):
        text = text[1:]
    elif text.startswith('="') and (formula := _TEXT_FORMULA.fullmatch(text)):
        text = formula[1].replace('""', '"')
    return re.sub(r"\r*\n|\r", "\n", text) if "\r" in text else text


def _would_run(text: str) -> bool:
    return text.startswith(("\t", "\r")) or text.lstrip().startswith(_FORMULA_STARTS)


def csv_bytes(rows: Iterable[Sequence[str | float | None]], separator: str = ",") -> bytes:
    """Writes CSV with the byte order mark by which Excel knows UTF-8. Numbers stay numbers."""
    out = io.StringIO()
    # Text is always quoted, or a spreadsheet that splits at semicolons could find a formula inside a cell.
    writer = csv.writer(out, delimiter=separator, quoting=csv.QUOTE_NONNUMERIC)
    for row in rows:
        writer.writerow([as_text_cell(cell) if isinstance(cell, str) else cell for cell in row])
    return out.getvalue().encode("utf-8-sig", errors="replace")
