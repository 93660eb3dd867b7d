"""Finds a table in text: its separator, its header row, and where its rows end."""

import re
from contextlib import suppress
from itertools import islice
from typing import NamedTuple

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.tables.cell_values import means_nothing, plain_name, readings_of
from studio.formats.tables.rows import CsvRow, check_length, filled, has_gap, records
from studio.formats.tables.safe_csv import text_in_cell
from studio.formats.tables.several import check_none_beside, rearranged, split_tables
from studio.formats.tables.table import Layout, Table

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'\s*"?sep=(\\t|[^\w"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_HEAD_ROWS, _HEAD_CHARACTERS = 20, 200_000
_RULE = re.compile(r":?[-=_+]{3,}:?")
_TOTAL = re.compile(
    r"(?:(?:grand |sub-?)?totals?|sum|summe|gesamt\w*|totale|totaal|suma|average|count|итого|合计|合計)"
    r"(?: \w+)?[\s:=(]*[\d.,]*(?: \w+)?\)?",
    re.IGNORECASE,
)
_REMARK = re.compile(
    r"[#*©]|//|(?:notes?|sources?|nb)\s*:|(?:generated|exported|printed|created|last updated|end of)\b"
    r"|page \d|\(?\d+ (?:rows?|entries|records?)\b",
    re.IGNORECASE,
)


class _Head(NamedTuple):
    separator: str
    row: CsvRow
    places: dict[str, int]


def read_table(text: str, layout: Layout, notices: NoticeCollector) -> Table | None:
    """Returns None if no row near the top is a header row of this layout."""
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators = declared[1].replace("\\t", "\t") + separators
    head = _find_head(text[:_HEAD_CHARACTERS], separators, layout)
    if head is None:
        return None
    check_length(text, head.separator)
    # Blanked, as a title may hold a stray quote; the lines keep their numbers.
    *above, rest = re.split(r"\r*\n|\r", text, maxsplit=head.row.line - 1) if head.row.line > 1 else [text]
    header, *rows = (row for row in records("\n" * len(above) + rest, head.separator) if filled(row))
    for number, line in enumerate(above, 1):
        if (title := line.strip(f'{_SEPARATORS} "')) and not _DECLARED.match(f"{line}\n"):
            notices.info("Lines above the header row were ignored.", f"line {number}: {title[:40]}")
    check_none_beside(header, layout)
    tables, rows = split_tables(header, rows, layout, notices), []
    for own_header, *own_rows in tables:
        body = _body(own_rows, own_header, head.separator, notices)
        for row in body:
            _check_width(row, own_header, head.separator)
        rows += rearranged(body, own_header, head.row, layout) if own_header is not header else body
    return Table(_headers(head, rows, layout), head.places, rows, head.separator, notices)


def _find_head(text: str, separators: str, layout: Layout) -> _Head | None:
    heads = []
    for separator in dict.fromkeys(separators):
        with suppress(FormatError):  # too wide with this separator
            rows = filter(filled, records(text, separator, lenient=True))
            for row in islice(rows, _HEAD_ROWS):
                places = layout.places_in(row.cells)
                if layout.is_enough(places) and all(map(_could_be_header, row.cells)):
                    heads.append(_Head(separator, row, places))
    best = max(heads, key=lambda head: (len(head.places), -head.row.line), default=None)
    # A header row further up, with rows of its own, starts an earlier table.
    earlier = (h for h in heads if best and h.separator == best.separator and h.row.line < best.row.line - 1)
    return next(earlier, best)


def _could_be_header(cell: str) -> bool:
    """Prose and code that happen to list the words are cut inside their brackets."""
    return cell.count("(") == cell.count(")") and cell.count("{") == cell.count("}")


def _body(rows: list[CsvRow], header: CsvRow, separator: str, notices: NoticeCollector) -> list[CsvRow]:
    end = _end_of(rows, header)
    body = []
    for index, row in enumerate(rows):
        texts = filled(row)
        if all(map(_RULE.fullmatch, texts)):
            continue
        if index >= end or _is_total(texts) or (len(row.cells) == 1 and _REMARK.match(texts[0])):
            shown = " ".join(f"{separator} ".join(texts)[:40].split())
            notices.repair("Totals and notes were left out.", f"line {row.line:,}: {shown}")
        else:
            body.append(row)
    return body


def _end_of(rows: list[CsvRow], header: CsvRow) -> int:
    """Notes are the last rows of one cell, from a telling word or from a sentence after an empty line on."""
    end = len(rows)
    for index in reversed(range(len(rows))):
        texts = filled(rows[index])
        is_lone = len(texts) == 1
        is_remark = bool(_REMARK.match(texts[0])) and (is_lone or len(rows[index].cells) < len(header.cells))
        if not (is_lone or is_remark or _is_total(texts)):
            break
        is_sentence = len(texts[0][:200].split()) > 3 or texts[0].endswith((".", ":"))
        stands_apart = index > 0 and has_gap(rows[index - 1], rows[index])
        if (
            _is_total(texts)
            or (is_remark and end == index + 1)
            or (stands_apart and (is_remark or is_sentence))
        ):
            end = index
    return end


def _is_total(texts: list[str]) -> bool:
    if not _TOTAL.fullmatch(texts[0][:60]) or (len(texts) == 1 and not re.search(r"[\d:]", texts[0])):
        return False
    return all(readings_of(cell) or means_nothing(cell) or cell.startswith("=") for cell in texts[1:])


def _check_width(row: CsvRow, header: CsvRow, separator: str) -> None:
    if extra := next((cell.strip() for cell in row.cells[len(header.cells) :] if cell.strip()), None):
        mark = "a tab" if separator == "\t" else f"“{separator}”"
        raise FormatError(
            f"line {row.line:,} has more cells than the header row, from “{extra[:40]}” on. "
            f"Put quotes around any cell that has {mark}, or give the last column a header."
        )


def _headers(head: _Head, rows: list[CsvRow], layout: Layout) -> list[str]:
    taken = {layout.name_in(head.row.cells[place]): place for place in head.places.values()}
    headers: dict[str, None] = {}
    for place, cell in enumerate(head.row.cells):
        header = text_in_cell(cell)
        twin = taken.get(layout.name_in(cell), place)
        is_repeated = twin != place and plain_name(cell) == plain_name(head.row.cells[twin])
        if is_repeated and any(row.cells[place:][:1] not in ([], [""], row.cells[twin:][:1]) for row in rows):
            raise FormatError(f"line {head.row.line}: two columns are called “{header}”. Rename one of them.")
        while not header or header in headers:
            header = f"{header or 'Column'} {place + 1}"
        headers[header] = None
    return list(headers)
