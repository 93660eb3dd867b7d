"""A report as a table, an entry to a row."""

from studio.analysis.report.report import EntryReport, Report
from studio.analysis.report.wording import displacers_in_full
from studio.formats.tables.safe_csv import csv_bytes

_COLUMNS = (
    "entry", "book", "enabled", "turns", "turns_fired", "turns_cut", "tokens", "displaced_by",
    "unmatched_keys", "unmatched_secondary_keys", "seeds", "firing_rate", "fewest_turns", "most_turns",
)  # fmt: skip


def report_csv(report: Report) -> bytes:
    return csv_bytes([_COLUMNS, *(_row(report, entry) for entry in report.entries)])


def _row(report: Report, entry: EntryReport) -> list[str | float | None]:
    rates, row = report.rates, entry.row
    chance = (
        (rates.seeds, round(rates.share(row), 4), rates.least[row], rates.most[row]) if rates else (None,) * 4
    )
    return [
        entry.title,
        entry.book,
        "yes" if entry.is_on else "no",
        len(report.turns),
        entry.fired,
        entry.cut,
        entry.tokens,
        displacers_in_full(entry),
        *(", ".join(keys) for keys in entry.unmatched),
        *chance,
    ]


def is_csv_report(data: bytes) -> bool:
    """False once a spreadsheet has saved it, since the user may have added to it."""
    return data.startswith(csv_bytes([_COLUMNS]))
