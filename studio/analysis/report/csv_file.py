"""A report as a table, an entry to a row."""

from studio.analysis.report.report import EntryReport, Report
from studio.analysis.report.wording import MOST_SENTENCES, by_key, displacers_in_full
from studio.formats.tables.safe_csv import csv_bytes

_FIRST_COLUMNS = (
    "entry", "book", "enabled", "turns", "turns_fired", "turns_cut", "tokens", "displaced_by",
    "unmatched_keys", "unmatched_secondary_keys", "seeds", "firing_rate", "fewest_turns", "most_turns",
)  # fmt: skip
_COLUMNS = (
    *_FIRST_COLUMNS, "order", "turns_cut_when_named", "turns_as_filler",
    "key_hits", "key_tokens_direct", "key_tokens_by_recursion", "key_sentences",
)  # fmt: skip


def report_csv(report: Report) -> bytes:
    rows = [_row(report, entry) for entry in report.entries]
    for each in report.layers:
        cells: list[str | float | None] = [
            each.label,
            "(story layer)",
            "yes",
            len(report.turns),
            each.filled,
            each.cut,
            each.tokens,
        ]
        rows.append([*cells, *[None] * (len(_COLUMNS) - len(cells))])
    return csv_bytes([_COLUMNS, *rows])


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
        entry.order,
        entry.cut_when_named,
        entry.as_filler,
        by_key(entry, lambda key: key.hits),
        by_key(entry, lambda key: key.direct),
        by_key(entry, lambda key: key.by_recursion),
        by_key(entry, lambda key: " | ".join(each.sentence for each in key.quotes[:MOST_SENTENCES])),
    ]


def is_csv_report(data: bytes) -> bool:
    """False once a spreadsheet has saved it, since the user may have added to it. Older ones are narrower."""
    return data.startswith((csv_bytes([_COLUMNS]), csv_bytes([_FIRST_COLUMNS])))
