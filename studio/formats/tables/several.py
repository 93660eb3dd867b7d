"""Finds further tables in a sheet. One below with the same columns is joined; any other is refused."""

from studio.formats.codec import FormatError, NoticeCollector
from studio.formats.tables.cell_values import plain_name, readings_of, truth_in
from studio.formats.tables.rows import CsvRow, filled, has_gap
from studio.formats.tables.table import Layout

_ADVICE = "Save each table as its own file, or put all rows under one header row."


def check_none_beside(header: CsvRow, layout: Layout) -> None:
    cells = header.cells
    named = [place for place, cell in enumerate(cells) if layout.knows(cell)]
    for place in named[1:200]:
        left, right = layout.places_in(cells[:place]), layout.places_in(cells[place:])
        # Without an empty column between them, “Description” may be a second text of the same entry.
        is_apart = not cells[place - 1].strip() or (left.keys() == right.keys() and len(left) > 2)
        if is_apart and layout.is_enough(left) and layout.is_enough(right):
            raise _beside(header, place)


def split_tables(
    header: CsvRow, rows: list[CsvRow], layout: Layout, notices: NoticeCollector
) -> list[list[CsvRow]]:
    """Returns each table as its header row and then its rows."""
    tables, own = [[header]], layout.places_in(header.cells)
    for row in rows:
        table = tables[-1]
        if not any(map(layout.knows, row.cells)):
            if (
                has_gap(table[-1], row)
                and len(filled(row)) > 2
                and all(map(_is_one_capitalised_word, filled(row)))
            ):
                notices.info(
                    f"Line {row.line:,} may start a second table, but was read as an entry. {_ADVICE}"
                )
            table.append(row)
            continue
        titles = _titles_at_end(table)
        if not _is_header(row, table[0], layout, stands_apart=bool(titles) or has_gap(table[-1], row)):
            table.append(row)
            continue
        if layout.places_in(row.cells).keys() != own.keys():
            raise FormatError(f"line {row.line:,} starts a second table with other columns. {_ADVICE}")
        check_none_beside(row, layout)
        titles = titles or int(len(table) > 1 and len(filled(table[-1])) == 1)
        for title in table[len(table) - titles :]:
            notices.info(
                "Lines above the header row were ignored.", f"line {title.line}: {filled(title)[0][:40]}"
            )
        del table[len(table) - titles :]
        tables.append([row])
    return tables


def rearranged(rows: list[CsvRow], header: CsvRow, first: CsvRow, layout: Layout) -> list[CsvRow]:
    """Puts a later table's rows in the first's order of columns, and adds its further columns."""
    if header.cells == first.cells:
        return rows
    wanted = layout.places_in(first.cells)
    moves = {place: wanted[name] for name, place in layout.places_in(header.cells).items()}
    free = {plain_name(cell): at for at, cell in enumerate(first.cells) if at not in wanted.values()}
    for place, cell in enumerate(header.cells):
        if place not in moves:
            moves[place] = free.pop(plain_name(cell), len(first.cells))
            first.cells.extend([cell] * (moves[place] == len(first.cells)))
    moved = []
    for row in rows:
        cells = {moves[place]: cell for place, cell in enumerate(row.cells[: len(moves)])}
        moved.append(CsvRow(row.line, [cells.get(at, "") for at in range(len(first.cells))]))
    return moved


def _titles_at_end(table: list[CsvRow]) -> int:
    """Returns how many rows of one cell end the table, after an empty line."""
    for count in range(1, min(4, len(table))):
        if len(filled(table[-count])) > 1:
            break
        if has_gap(table[-count - 1], table[-count]):
            return count
    return 0


def _is_header(row: CsvRow, above: CsvRow, layout: Layout, *, stands_apart: bool) -> bool:
    if not stands_apart and sum(map(layout.knows, row.cells)) < 2:
        return False
    places, texts = layout.places_in(row.cells), filled(row)
    is_labels = len(texts) > 1 and all(layout.knows(text) or _is_label(text) for text in texts)
    if is_labels and not stands_apart and len({text.casefold() for text in texts}) < len(texts):
        return False  # an entry whose key is its title
    if layout.is_enough(places):
        if not is_labels and set(places.values()).isdisjoint(layout.places_in(above.cells).values()):
            raise _beside(row, min(places.values()))
        return is_labels or texts == filled(above)
    is_titled = stands_apart and not any(text[0].islower() or truth_in(text) is not None for text in texts)
    return is_labels and (is_titled or 2 * len(places) > len(texts))


def _is_one_capitalised_word(text: str) -> bool:
    return text.isalpha() and text.istitle()


def _is_label(text: str) -> bool:
    return len(text) < 40 and len(text.split()) <= 3 and text[-1] not in ".!。" and not readings_of(text)


def _beside(row: CsvRow, place: int) -> FormatError:
    return FormatError(
        f"line {row.line:,}: a second table starts in column {place + 1}, beside the first. {_ADVICE}"
    )
