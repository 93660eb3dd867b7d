"""Finds a table in text: its separator, its header row, and where its rows end."""

import re
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from studio.formats.codec import Unreadable
from studio.formats.notes import Notes
from studio.formats.tables.records import Record, check_length, records
from studio.formats.tables.safe_csv import text_in_cell
from studio.formats.tables.spellings import means_nothing, plain_name, readings_of
from studio.formats.tables.table import Table

_SEPARATORS = ",;\t|"
_DECLARED = re.compile(r'\s*"?sep=(\\t|[^\w"\r\n])"?[,;\t ]*(?=[\r\n])', re.IGNORECASE)
_HEAD_ROWS, _HEAD_CHARACTERS = 20, 200_000
_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*\*?$|^(?:extensions|data)\.")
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


@dataclass(frozen=True)
class Layout:
    """What a kind of table looks like."""

    # Each column's headers, the surest first. Where two columns want one header, the earlier gets it.
    columns: Mapping[str, Sequence[str]]
    is_enough: Callable[[Collection[str]], bool]  # whether a row with these columns is the header row

    def places_in(self, cells: Sequence[str]) -> dict[str, int]:
        free: dict[str, int] = {}
        for place, cell in enumerate(cells):
            free.setdefault(self.name_in(cell), place)
        places = {}
        for column, names in self._names.items():
            if found := next((name for name in names if name in free), None):
                places[column] = free.pop(found)
        return places

    def name_in(self, header: str) -> str:
        """“Keys (comma-separated)” is “keys”."""
        return plain_name(_ASIDE.sub("", header[:200]))

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {column: list(filter(None, map(plain_name, names))) for column, names in self.columns.items()}


class _Head(NamedTuple):
    separator: str
    row: Record
    places: dict[str, int]


def read_table(text: str, layout: Layout, notes: Notes) -> Table | None:
    """None if no row near the top is a header row of this layout."""
    separators = _SEPARATORS
    if declared := _DECLARED.match(text):
        separators = declared[1].replace("\\t", "\t") + separators
    head = _find_head(text[:_HEAD_CHARACTERS], separators, layout)
    if head is None:
        return None
    check_length(text, head.separator)
    # Blanked, as a title may hold a stray quote; the lines keep their numbers.
    *above, rest = re.split(r"\r*\n|\r", text, maxsplit=head.row.line - 1) if head.row.line > 1 else [text]
    header, *rows = (row for row in records("\n" * len(above) + rest, head.separator) if _filled(row))
    for number, line in enumerate(above, 1):
        if (title := line.strip(f'{_SEPARATORS} "')) and not _DECLARED.match(f"{line}\n"):
            notes.info("Lines above the header row were passed over.", f"line {number}: {title[:40]}")
    rows = _body(rows, header, head.separator, notes)
    for row in rows:
        _check_width(row, header, head.separator)
    return Table(_headers(head, rows, layout), head.places, rows, head.separator, notes)


def _find_head(text: str, separators: str, layout: Layout) -> _Head | None:
    heads = []
    for separator in dict.fromkeys(separators):
        with suppress(Unreadable):  # too wide with this separator
            filled = filter(_filled, records(text, separator, lenient=True))
            for row in islice(filled, _HEAD_ROWS):
                places = layout.places_in(row.cells)
                if layout.is_enough(places) and all(map(_could_be_header, row.cells)):
                    heads.append(_Head(separator, row, places))
    return max(heads, key=lambda head: (len(head.places), -head.row.line), default=None)


def _could_be_header(cell: str) -> bool:
    """Prose and code that happen to list the words are cut inside their brackets."""
    return cell.count("(") == cell.count(")") and cell.count("{") == cell.count("}")


def _filled(row: Record) -> list[str]:
    return [text for cell in row.cells if (text := cell.strip())]


def _body(rows: list[Record], header: Record, separator: str, notes: Notes) -> list[Record]:
    titles = _filled(header)
    end = _end_of(rows, header)
    body = []
    for index, row in enumerate(rows):
        filled = _filled(row)
        if filled == titles or all(map(_RULE.fullmatch, filled)):
            continue
        if index >= end or _is_total(filled) or (len(row.cells) == 1 and _REMARK.match(filled[0])):
            shown = " ".join(f"{separator} ".join(filled)[:40].split())
            notes.repair("Totals and notes were left out.", f"line {row.line:,}: {shown}")
        else:
            body.append(row)
    return body


def _end_of(rows: list[Record], header: Record) -> int:
    """Notes are the last rows of one cell, from a telling word or from a sentence after an empty line on."""
    end = len(rows)
    for index in reversed(range(len(rows))):
        filled = _filled(rows[index])
        is_lone = len(filled) == 1
        is_remark = bool(_REMARK.match(filled[0])) and (is_lone or len(rows[index].cells) < len(header.cells))
        if not (is_lone or is_remark or _is_total(filled)):
            break
        is_sentence = len(filled[0][:200].split()) > 3 or filled[0].endswith((".", ":"))
        stands_apart = index > 0 and _has_gap(rows[index - 1], rows[index])
        if (
            _is_total(filled)
            or (is_remark and end == index + 1)
            or (stands_apart and (is_remark or is_sentence))
        ):
            end = index
    return end


def _has_gap(above: Record, row: Record) -> bool:
    return row.line > above.line + 1 + sum(cell.count("\n") or cell.count("\r") for cell in above.cells)


def _is_total(filled: list[str]) -> bool:
    if not _TOTAL.fullmatch(filled[0][:60]) or (len(filled) == 1 and not re.search(r"[\d:]", filled[0])):
        return False
    return all(readings_of(cell) or means_nothing(cell) or cell.startswith("=") for cell in filled[1:])


def _check_width(row: Record, header: Record, separator: str) -> None:
    if extra := next((cell.strip() for cell in row.cells[len(header.cells) :] if cell.strip()), None):
        mark = "a tab" if separator == "\t" else f"“{separator}”"
        raise Unreadable(
            f"line {row.line:,} has more cells than the header row, from “{extra[:40]}” on. "
            f"Put quotes around any cell that holds {mark}, or give the last column a header."
        )


def _headers(head: _Head, rows: list[Record], layout: Layout) -> list[str]:
    taken = {layout.name_in(head.row.cells[place]): place for place in head.places.values()}
    headers: dict[str, None] = {}
    for place, cell in enumerate(head.row.cells):
        header = text_in_cell(cell)
        twin = taken.get(layout.name_in(cell), place)
        is_repeated = twin != place and plain_name(cell) == plain_name(head.row.cells[twin])
        if is_repeated and any(row.cells[place:][:1] not in ([], [""], row.cells[twin:][:1]) for row in rows):
            raise Unreadable(f"line {head.row.line}: two columns are called “{header}”. Rename one of them.")
        while not header or header in headers:
            header = f"{header or 'Column'} {place + 1}"
        headers[header] = None
    return list(headers)
