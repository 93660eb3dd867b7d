"""A table that has been found, the columns by which its kind is known, and the values in its cells."""

import re
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.tables.cell_values import TICKS, means_nothing, plain_name, readings_of, truth_in
from studio.formats.tables.rows import CsvRow
from studio.formats.tables.safe_csv import text_in_cell

_ASIDE = re.compile(r"\s*[(\[][^()\[\]]*[)\]]\s*\*?$|^(?:extensions|data)\.")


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
        """Reads a header without its remark: “Keys (comma-separated)” is “keys”."""
        return plain_name(_ASIDE.sub("", header[:200]))

    def knows(self, header: str) -> bool:
        return 0 < len(header) <= 80 and self.name_in(header) in self._all_names

    @cached_property
    def _all_names(self) -> set[str]:
        return {name for names in self._names.values() for name in names}

    @cached_property
    def _names(self) -> dict[str, list[str]]:
        return {column: list(filter(None, map(plain_name, names))) for column, names in self.columns.items()}


@dataclass
class Table:
    headers: list[str]  # as the file spells them, with a name for each column that had none
    places: dict[str, int]  # of the wanted columns that it has, by the caller's names
    rows: list[CsvRow]
    separator: str
    notices: NoticeCollector
    _decimal_marks: dict[int, set[str]] = field(default_factory=dict)
    _ticked: dict[int, bool] = field(default_factory=dict)

    def cell(self, row: CsvRow, name: str) -> "Cell":
        """Returns a row's cell, which is empty if the table has no such column."""
        place = self.places.get(name, -1)
        return Cell(self, row.line, place, _text_at(row, place))

    def column(self, name: str) -> Iterator["Cell"]:
        return (self.cell(row, name) for row in self.rows)

    def other_cells(self, row: CsvRow) -> dict[str, str]:
        """Returns the filled cells in columns that nobody asked for, by header."""
        if len(self.places) == len(self.headers):
            return {}
        known = set(self.places.values())
        others = (place for place, cell in enumerate(row.cells) if cell and place not in known)
        return {self.headers[place]: text for place in others if (text := _text_at(row, place))}

    def decimal_marks(self, place: int) -> set[str]:
        """Returns the decimal marks that the column's unmistakable numbers use."""
        if place not in self._decimal_marks:
            readings = (readings_of(_text_at(row, place)) for row in self.rows)
            self._decimal_marks[place] = {mark for each in readings if len(each) == 1 for mark in each}
        return self._decimal_marks[place]

    def is_ticked(self, place: int) -> bool:
        """Tells whether the column has ticks and nothing else, so that an empty cell means no."""
        if place not in self._ticked:
            marks = {_text_at(row, place).casefold() for row in self.rows} - {""}
            self._ticked[place] = bool(marks) and marks <= TICKS
        return self._ticked[place]


class Cell(NamedTuple):
    table: Table
    line: int
    place: int
    text: str

    def truth(self) -> bool | None:
        """Returns yes or no, or None if the cell says nothing."""
        if means_nothing(self.text):
            return False if self.table.is_ticked(self.place) else None
        if (truth := truth_in(self.text)) is None:
            raise self.fault("is neither yes nor no", "Write yes or no")
        return truth

    def number(self) -> float | None:
        """Returns the number, or None if the cell says nothing."""
        if means_nothing(self.text):
            return None
        readings = readings_of(self.text)
        if not readings:
            raise self.fault("is not a number", "Write a number, or leave the cell empty")
        if len(set(readings.values())) == 1:
            return next(iter(readings.values()))
        marks = self.table.decimal_marks(self.place)
        if len(marks) == 1:
            return readings[next(iter(marks))]
        if not marks and self.table.separator == ",":
            header = self.table.headers[self.place]
            self.table.notices.info(f"In “{header}”, a comma was read as thousands and a point as decimals.")
            return readings["."]
        small, large = sorted(readings.values(), key=abs)
        raise self.fault(f"could be {large} or {small}", f"Write {large} or {small:.4f}")

    def fault(self, what: str, fix: str) -> FormatError:
        shown = " ".join(self.text[:60].split())
        return FormatError(
            f"line {self.line:,}: “{shown}” under “{self.table.headers[self.place]}” {what}. {fix}."
        )


def _text_at(row: CsvRow, place: int) -> str:
    return text_in_cell(row.cells[place]) if 0 <= place < len(row.cells) else ""
